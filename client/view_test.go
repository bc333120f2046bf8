package client

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"example.com/eurekad/eureka"
	"example.com/eurekad/test/harness"
)

// Whatever changes arrive, and however, the indexes say what a scan would, the reported changes lead to the same
// state, and an older view stays as it was.
func TestViewsAgreeWithAScan(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	pick := func(from ...string) string { return from[random.IntN(len(from))] }
	zones := regionZones{"east": nil, "west": {"odd"}}
	empty := (&Discovery{config: DiscoveryConfig{RemoteRegions: zones}}).empty()
	view, model, told := empty, map[eureka.Key]eureka.Instance{}, map[eureka.Key]eureka.Instance{}
	for range 400 {
		var delta, all []eureka.Instance
		for range random.IntN(6) {
			in := harness.Instance(pick("a", "b", "é"), pick("1", "2", "3", "4"))
			in.Status, in.VIPAddress, in.SecureVIPAddress = eureka.Status(1+random.IntN(2)), pick("", "x", "x, X,y"), pick("", "y")
			in.Metadata = in.Metadata.With("zone", pick("", "homea", "easta", "ODD"))
			if model[in.Key()] = in; random.IntN(3) == 0 {
				in.Action = eureka.Deleted
				delete(model, in.Key())
			}
			delta = append(delta, in)
		}
		for _, in := range model {
			all = append(all, in)
		}
		old, before, d := view, describe(view), newDraft(view, zones)
		var changes []Change
		if random.IntN(5) == 0 {
			view, changes = d.replace(empty, applications(all...))
		} else {
			d.applyDelta(applications(delta...))
			view, changes = d.finish()
		}
		for _, change := range changes {
			if told[change.Instance.Key()] = *change.Instance; change.Gone() {
				delete(told, change.Instance.Key())
			}
		}
		expect(t, told, fmt.Sprint(model))
		expect(t, harness.ByKey(listOf(view.everywhere()...)), fmt.Sprint(model))
		expect(t, hashOf(view.everywhere()), applications(all...).Hash)
		expect(t, describe(old), before)
		expect(t, describe(view), scan(all))
	}
}

var regionOfZone = map[string]string{"easta": "east", "ODD": "west"}

func everyLookup(find func(region, kind, name string) []*eureka.Instance) string {
	var b strings.Builder
	for _, region := range []string{"", "east", "west"} {
		for _, lookup := range strings.Fields("app:a app:B app:é vip:x vip:Y svip:y id:1 id:4") {
			kind, name, _ := strings.Cut(lookup, ":")
			fmt.Fprint(&b, "\n", region, " ", lookup)
			for _, in := range slices.SortedFunc(slices.Values(find(region, kind, name)), compareKeys) {
				fmt.Fprint(&b, " ", in.Key(), in.Status)
			}
		}
	}
	return b.String()
}

func describe(local *View) string {
	return everyLookup(func(region, kind, name string) []*eureka.Instance {
		v := local.Region(region)
		return map[string][]*eureka.Instance{"app": v.App(name), "vip": v.VIP(name), "svip": v.SecureVIP(name), "id": v.ByID(name)}[kind]
	})
}

func scan(all []eureka.Instance) string {
	return everyLookup(func(region, kind, name string) (found []*eureka.Instance) {
		for _, in := range all {
			text := map[string]string{"app": in.App, "vip": in.VIPAddress, "svip": in.SecureVIPAddress, "id": in.ID}[kind]
			if regionOfZone[in.Zone()] == region && (kind == "id" || in.Status == eureka.Up) &&
				strings.Contains(strings.ToUpper(text), strings.ToUpper(name)) {
				found = append(found, &in)
			}
		}
		return found
	})
}

func fleet(size, apps int) (*Discovery, []eureka.Instance) {
	instances := make([]eureka.Instance, size)
	for i := range instances {
		instances[i] = NewInstance(fmt.Sprint("orders-", i%apps), fmt.Sprint("host-", i), 8080)
	}
	d := &Discovery{}
	view, _ := newDraft(d.empty(), nil).replace(d.empty(), applications(instances...))
	d.view.Store(view)
	return d, instances
}

func TestLookupsAllocateNothing(t *testing.T) {
	d, instances := fleet(100, 10)
	long, found := strings.Repeat("é", 400), 0
	allocations := testing.AllocsPerRun(10, func() {
		v := d.View().Region("")
		found = len(v.App("orders-1")) + len(v.VIP("ORDERS-1")) + len(v.SecureVIP("Orders-1")) + len(v.Service(long)) +
			len(v.ByID(v.Instance(instances[0].Key()).ID))
	})
	expect(t, []any{allocations, found}, "[0 31]")
}

func TestInstancesAreShuffled(t *testing.T) {
	first := map[string]bool{}
	for range 20 {
		d, _ := fleet(20, 1)
		first[d.View().App("orders-0")[0].ID] = true
	}
	expect(t, len(first) > 1, "true")
}

func BenchmarkLookup(b *testing.B) {
	d, _ := fleet(10_000, 100)
	b.ReportAllocs()
	for b.Loop() {
		d.View().App("orders-7")
	}
}

func BenchmarkOneChange(b *testing.B) {
	for _, shape := range [][2]int{{100, 10}, {10_000, 100}, {10_000, 1}, {10_000, 10_000}, {200_000, 2000}} {
		b.Run(fmt.Sprintf("instances=%d/apps=%d", shape[0], shape[1]), func(b *testing.B) {
			d, instances := fleet(shape[0], shape[1])
			for b.Loop() {
				draft := d.draft()
				draft.apply(Change{Kind: eureka.EventChanged, Instance: &instances[0]})
				draft.finish()
			}
		})
	}
}
