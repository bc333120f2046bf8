package dashboard

import (
	"iter"
	"maps"
	"net/http"
	"slices"
	"strings"

	"example.com/eurekad/eureka"
	"example.com/eurekad/fsm"
	"example.com/eurekad/httpapi"
)

// maxZones is how many zones an application's row names.
const maxZones = 12

// catalog lists applications.
type catalog struct{ summaries memo[[]run] }

// run is the instances of one application on one page.
type run struct {
	app    string
	counts counts
	zones  []zone
}

type zone struct {
	Name  string `json:"name"`
	Up    int    `json:"up"`
	Total int    `json:"total"`
}

func summarize(records []*fsm.Record) (runs []run) {
	for _, record := range records {
		if len(runs) == 0 || runs[len(runs)-1].app != record.App {
			runs = append(runs, run{app: record.App})
		}
		r, name := &runs[len(runs)-1], record.Zone()
		r.counts[record.Status]++
		i := slices.IndexFunc(r.zones, func(z zone) bool { return z.Name == name })
		if i < 0 {
			i, r.zones = len(r.zones), append(r.zones, zone{Name: name})
		}
		if r.zones[i].Total++; record.Status == eureka.Up {
			r.zones[i].Up++
		}
	}
	return runs
}

// application is the runs that share a name.
type application struct {
	name   string
	counts counts
	runs   []*run
}

// applications yields each in order of name. It reuses what it yields.
func applications(pages [][]run) iter.Seq[*application] {
	return func(yield func(*application) bool) {
		var a application
		for _, runs := range pages {
			for i := range runs {
				if r := &runs[i]; r.app != a.name {
					if a.name != "" && !yield(&a) {
						return
					}
					a = application{name: r.app, runs: a.runs[:0]}
				}
				a.counts.add(runs[i].counts)
				a.runs = append(a.runs, &runs[i])
			}
		}
		if a.name != "" {
			yield(&a)
		}
	}
}

// healths are in the order of a list, which puts trouble first.
var healths = [...]string{"down", "degraded", "healthy"}

func (a *application) health() int {
	switch a.counts[eureka.Up] {
	case 0:
		return 0
	case eureka.Counts(a.counts).Total():
		return 2
	}
	return 1
}

type appRow struct {
	Name      string `json:"name"`
	Health    string `json:"health"`
	Counts    counts `json:"counts"`
	Zones     []zone `json:"zones"`
	MoreZones int    `json:"moreZones"`
}

func (a *application) row() appRow {
	zones := map[string]zone{}
	for _, r := range a.runs {
		for _, z := range r.zones {
			zones[z.Name] = zone{z.Name, zones[z.Name].Up + z.Up, zones[z.Name].Total + z.Total}
		}
	}
	sorted := slices.SortedFunc(maps.Values(zones), func(a, b zone) int { return strings.Compare(a.Name, b.Name) })
	shown := min(len(sorted), maxZones)
	return appRow{a.name, healths[a.health()], a.counts, sorted[:shown], len(sorted) - shown}
}

type appFilter struct {
	name   string // the whole name
	text   string // a part of it
	health string
}

type appList struct {
	Total   int            `json:"total"`
	Healths map[string]int `json:"healths"` // whatever health was asked for
	Apps    []appRow       `json:"apps"`
}

func (c *catalog) list(pages fsm.Pages, f appFilter, w window) appList {
	all := applications(c.summaries.over(pages, summarize))
	named := func(a *application) bool {
		return (f.name == "" || f.name == a.name) && strings.Contains(a.name, f.text)
	}

	// The first pass counts, which tells the second where each health begins in the list.
	var found, next [len(healths)]int
	for a := range all {
		if named(a) {
			found[a.health()]++
		}
	}
	list := appList{Healths: map[string]int{}}
	wanted := func(health int) bool { return f.health == "" || f.health == healths[health] }
	for health, name := range healths {
		if list.Healths[name], next[health] = found[health], list.Total; wanted(health) {
			list.Total += found[health]
		}
	}
	list.Apps = make([]appRow, max(0, min(w.limit, list.Total-w.offset)))
	for a := range all {
		if health := a.health(); wanted(health) && named(a) {
			if w.holds(next[health]) {
				list.Apps[next[health]-w.offset] = a.row()
			}
			next[health]++
		}
	}
	return list
}

func (c *catalog) get(call *httpapi.Call) error {
	f := appFilter{eureka.AppName(call.Query("app")), eureka.AppName(call.Query("q")), strings.ToLower(call.Query("health"))}
	if f.health != "" && !slices.Contains(healths[:], f.health) {
		return httpapi.Errorf(http.StatusBadRequest, "the health parameter is %.40q, want one of %v", f.health, healths)
	}
	w, err := readWindow(call)
	if err != nil {
		return err
	}
	if err := call.Read(); err != nil {
		return err
	}
	full := call.Server.State().Full()
	call.SetRevision(full.Revision)
	return call.JSON(http.StatusOK, c.list(full.Pages, f, w))
}
