package dashboard

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"

	"example.com/eurekad/eureka"
	"example.com/eurekad/fsm"
)

func record(app, id int, status eureka.Status) *fsm.Record {
	ip := fmt.Sprintf("127.0.%d.%d", id/250%250, id%250)
	return &fsm.Record{Instance: eureka.Instance{
		App: fmt.Sprint("APP-", app), ID: fmt.Sprintf("Host-%06d", id), HostName: "localhost", IPAddr: ip, Port: eureka.Port{Number: 8080}, Status: status,
		Metadata: eureka.NewMetadata(map[string]string{"zone": fmt.Sprint("z", id%3), "management.port": "8081", "version": "2.14.1", "git.commit": "9f3c2ab"}),
	}}
}

func plainApps(records []*fsm.Record, f appFilter) (rows []appRow) {
	byApp := map[string][]*fsm.Record{}
	for _, r := range records {
		byApp[r.App] = append(byApp[r.App], r)
	}
	for name, records := range byApp {
		whole := summarize(records)[0]
		a := application{name, whole.counts, []*run{&whole}}
		if row := a.row(); strings.Contains(name, f.text) && (f.health == "" || f.health == row.Health) {
			rows = append(rows, row)
		}
	}
	slices.SortFunc(rows, func(a, b appRow) int {
		return cmp.Or(slices.Index(healths[:], a.Health)-slices.Index(healths[:], b.Health), strings.Compare(a.Name, b.Name))
	})
	return rows
}

func cut[T any](all []T, w window) []T {
	return append([]T{}, all[min(w.offset, len(all)):min(w.offset+w.limit, len(all))]...)
}

// Whatever was remembered from before some writes, a list is what a plain pass over the registry gives.
func TestListsMatchAPlainPass(t *testing.T) {
	random, roster := rand.New(rand.NewPCG(7, 7)), fsm.NewRoster(fsm.ByKey)
	var apps catalog
	var found searches
	for round := range 200 {
		for range 40 {
			id := random.IntN(3000)
			r := record(id%2*id%400, id, []eureka.Status{eureka.Up, eureka.Up, eureka.Up, eureka.Down, eureka.Starting}[random.IntN(5)])
			if roster.Put(r); random.IntN(4) == 0 {
				roster.Remove(r)
			}
		}
		pages, w := roster.Pages(), window{random.IntN(3) * random.IntN(200), 1 + random.IntN(200)}
		records := slices.Collect(pages.All())

		f := appFilter{text: []string{"", "-1"}[random.IntN(2)], health: append(healths[:], "", "")[random.IntN(5)]}
		want := plainApps(records, f)
		if got := apps.list(pages, f, w); got.Total != len(want) || !reflect.DeepEqual(got.Apps, cut(want, w)) {
			t.Fatalf("round %d, %+v %+v: got %d applications, %v, want %d, %v", round, f, w, got.Total, got.Apps, len(want), cut(want, w))
		}

		q, status := query{zone: []string{"", "z1"}[random.IntN(2)], text: fmt.Sprintf("host-00%02d", random.IntN(10))[:6+random.IntN(4)]}, new(eureka.Down)
		if random.IntN(2) == 0 {
			status = nil
		}
		var rows []instanceRow
		for _, r := range records {
			if strings.HasPrefix(strings.ToLower(r.ID), q.text) && (q.zone == "" || q.zone == r.Zone()) && (status == nil || *status == r.Status) {
				rows = append(rows, rowOf(r))
			}
		}
		if got := listInstances(found.find(q).over(pages, q.match), status, w); got.Total != len(rows) || !slices.Equal(got.Instances, cut(rows, w)) {
			t.Fatalf("round %d, %+v %+v: got %d instances, %v, want %d, %v", round, q, w, got.Total, got.Instances, len(rows), cut(rows, w))
		}
	}
	if len(found.recent) != maxSearches {
		t.Errorf("%d searches are remembered, want %d", len(found.recent), maxSearches)
	}
}

func TestAnApplicationsRow(t *testing.T) {
	roster := fsm.NewRoster(fsm.ByKey)
	for id, status := range []eureka.Status{eureka.Up, eureka.Down, eureka.Up, eureka.Starting} {
		roster.Put(record(1, id, status))
	}
	got := new(catalog).list(roster.Pages(), appFilter{name: "APP-1"}, window{limit: 1}).Apps
	want := []appRow{{"APP-1", "degraded", counts{eureka.Up: 2, eureka.Down: 1, eureka.Starting: 1}, []zone{{"z0", 1, 2}, {"z1", 0, 1}, {"z2", 1, 1}}, 0}}
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v, want %+v", got, want)
	}
}

func TestWhatASearchFinds(t *testing.T) {
	r := record(7, 251, eureka.Up)
	r.VIPAddress, r.Metadata = "shop.internal", r.Metadata.With("Größe", "ÜBER")
	for text, want := range map[string]bool{
		"app-7": true, "HOST-000251": true, "127.0.1.1:8080": true, "localhost": true, "shop.int": true, "version=2.14": true, "größe=über": true,
		"  9f3c   zone=z2 ": true, "9f3c zone=z1": false, "app-7host": false, "2.15": false,
	} {
		if got := len(query{text: text}.match([]*fsm.Record{r}).records) == 1; got != want {
			t.Errorf("%q: found is %t, want %t", text, got, want)
		}
	}
}

// BenchmarkLists times each list the first time, and again after one write.
func BenchmarkLists(b *testing.B) {
	for _, shape := range []struct{ instances, apps int }{{100, 10}, {100_000, 1}, {100_000, 1000}, {100_000, 100_000}} {
		roster := fsm.NewRoster(fsm.ByKey)
		for id := range shape.instances {
			roster.Put(record(id%shape.apps, id, eureka.Up))
		}
		q, w := query{text: "version=2.14"}, window{limit: defaultRows}
		for _, first := range []bool{true, false} {
			bench := func(name string, list func(*catalog, *searches)) {
				b.Run(fmt.Sprintf("%s/instances=%d/apps=%d/first=%t", name, shape.instances, shape.apps, first), func(b *testing.B) {
					apps, found := new(catalog), new(searches)
					list(apps, found)
					for b.Loop() {
						if roster.Put(record(0, 0, eureka.Down)); first {
							apps, found = new(catalog), new(searches)
						}
						list(apps, found)
					}
				})
			}
			bench("apps", func(apps *catalog, _ *searches) { apps.list(roster.Pages(), appFilter{}, w) })
			bench("search", func(_ *catalog, found *searches) { listInstances(found.find(q).over(roster.Pages(), q.match), nil, w) })
		}
	}
}
