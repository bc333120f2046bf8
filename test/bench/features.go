package main

import (
	"bytes"
	"errors"
	"fmt"
	"net/http"
	"strings"

	"example.com/eurekad/eureka"
	"example.com/eurekad/test/bench/load"
	"example.com/eurekad/test/harness"
)

// feature is a row of an interface that stock lacks, or that the comparison leaves out.
type feature struct {
	name string
	run  func(g *group, name string) sample
}

const localMode = eureka.ConsistencyHeader + ": local"

// allFeatures are in order: reads, then writes, then what replaces or empties the registry.
var allFeatures = []feature{
	{"delta, strict", served(delta)},
	{"delta, local mode", served(func(g *group) work { return readList(g.fleet, "apps/delta", g.changing, 0, localMode) })},
	{"full list, local mode", served(fullList(localMode))},
	{"instance by id", page("/eureka/instances/{id}", "{id}")},
	{"secure VIP", page("/eureka/svips/{vip}", "{id}")},
	{"full list with ?regions=", acrossRegions("apps")},
	{"delta with ?regions=, while it holds the whole remote region", acrossRegions("apps/delta")},
	{"/readyz", page("/readyz", "")},
	{"/v1/cluster", page("/v1/cluster", `"leader"`)},
	{"/actuator/health", page("/actuator/health", `"UP"`)},
	{"/v1/openapi.json", page("/v1/openapi.json", `"paths"`)},
	{"/v1/events", page("/v1/events", `"kind"`)},
	{"/v1/events of one instance", page("/v1/events?app={app}&id={id}", "{id}")},
	{"/v1/prometheus", page("/v1/prometheus", "__meta_eureka_app_name")},
	{"/metrics", page("/metrics", "eurekad_instances")},
	{"dashboard page", page("/", "<html")},
	{"dashboard: cluster", page("/v1/dashboard/node", `"counts"`)},
	{"dashboard: applications", page("/v1/dashboard/apps", `"zones"`)},
	{"dashboard: search", page("/v1/dashboard/instances?q={vip}", `"address"`)},
	{"dashboard: instance", page("/v1/dashboard/instance?app={app}&id={id}", "{id}")},
	{"eurekad status", command("status")},
	{"eurekad apps", command("apps")},
	{"eurekad instances", command("instances")},
	{"eurekad instances APP", command("instances", "{app}")},
	{"eurekad events", command("events")},
	{"eurekad members", command("members", "list")},
	{"eurekad drain", command("drain", "{app}", "{id}")},
	{"eurekad undrain", command("undrain", "{app}", "{id}")},
	{"eurekad metadata", command("metadata", "{app}", "{id}", "colour=blue")},
	{"eurekad watch, to its first line", daemon("snapshot", "watch")},
	{"eurekad register, start to stop", daemon("msg=registered", "register", "--app=sidecar", "--ip=127.0.0.1", "--port={port}")},
	{"eurekad expiry pause", command("expiry", "pause")},
	{"eurekad expiry resume", command("expiry", "resume")},
	{"eurekad members lead", command("members", "lead")},
	{"eurekad snapshot", command("snapshot")},
	{"eurekad backup", command("backup", "{file}")},
	{"eurekad members add, until the new node is ready, and remove", addAndRemoveMember},
	{"eurekad recover", recoverCommand},
	{"eurekad migrate config", migrateConfigCommand},
	{"override", everyInstance(http.MethodPut, "/status?value=OUT_OF_SERVICE", eureka.OutOfService)},
	{"delete override", everyInstance(http.MethodDelete, "/status", eureka.Up)},
	{"eurekad deregister", deregisterCommand},
	{"eurekad restore", restoreCommand},
	{"cancel", (*group).cancelAll},
}

func (b *bench) features() error {
	g, err := b.startOurs(3, newFleet(b.scaled(10_000)))
	if err != nil {
		return err
	}
	defer g.close()
	b.printf("%s instances. CPU is the servers', summed. A command's latency is its whole run, and its bytes are what it printed.\n\n",
		number(float64(g.fleet.size)))

	watches := newTable("From a write on one node to its event on another", "Writes", "CPU µs/event", "p50", "p95", "Slowest", "Memory", "Errors", "Goal")
	for _, w := range []struct {
		watchers, writes, percentile int
		goal                         float64
	}{{1, min(b.scaled(1000), 1000), 95, 0.03}, {b.scaled(10_000), 20, 100, 0.25}} {
		if name := "watchers: " + number(float64(w.watchers)); b.wants(name) {
			s := g.watched(name, w.watchers, w.writes)
			watches.add(name, number(float64(w.writes)), number(s.cpuPer(w.watchers*w.writes)), latency(s.Percentile(50)),
				latency(s.Percentile(95)), latency(s.Percentile(100)), mebibytes(s.memory), b.note(name, s.Result),
				fmt.Sprintf("p%d %s", w.percentile, atMost(s.Percentile(w.percentile).Seconds(), w.goal, seconds)))
		}
	}
	b.print(watches)

	g.printFeatures(allFeatures)
	return nil
}

func (g *group) printFeatures(features []feature) {
	rows := newTable("Feature", sampleColumns)
	for _, f := range features {
		if g.wants(f.name) {
			rows.add(f.name, g.cells(f.name, f.run(g, f.name)))
		}
	}
	g.print(rows)
}

func served(w func(*group) work) func(*group, string) sample {
	return func(g *group, name string) sample { return g.amidChanges(name, w, load.Plan{}) }
}

// page reads a path, whose reply must hold a text. Both may have the placeholders of expand.
func page(path, holds string) func(*group, string) sample {
	return func(g *group, name string) sample {
		path, holds := g.expand(path, 0), g.expand(holds, 0)
		w := work{source: always(g.fleet.request(http.MethodGet, path, acceptJSON+acceptGzip)), check: func(api harness.API) error {
			reply := harness.Do(http.MethodGet, base(api)+path, nil)
			if reply.Status == http.StatusOK && !bytes.Contains(reply.Body, []byte(holds)) {
				return fmt.Errorf("%s lacks %q", path, holds)
			}
			return reply.Want(http.StatusOK)
		}}
		return g.amidChanges(name, func(*group) work { return w }, load.Plan{Connections: 9})
	}
}

// expand fills in the {app}, {id} and {vip} of instance i, a scratch {file}, and a {port} that takes connections.
func (g *group) expand(text string, i int) string {
	m := g.fleet.member(i)
	_, port, _ := strings.Cut(g.servers[0].Address, ":")
	return strings.NewReplacer("{app}", m.App, "{id}", m.ID, "{vip}", m.name, "{file}", g.cluster.Dir+"/scratch", "{port}", port).Replace(text)
}

// everyInstance makes one call for each instance, after which all must have a status.
func everyInstance(method, suffix string, status eureka.Status) func(*group, string) sample {
	return func(g *group, name string) sample {
		s := g.once(name, g.fleet.each(method, suffix), g.fleet.size)
		var counts eureka.Counts
		counts[status] = g.fleet.size
		list, err := g.servers[0].api.Get("apps").List()
		if err == nil && list.Hash != counts.Hash() {
			err = fmt.Errorf("the hash is %s, want %s", list.Hash, counts.Hash())
		}
		s.Fail(err)
		return s
	}
}

// acrossRegions reads a list from a lone node that has a fleet of its own and follows the group as a remote region.
func acrossRegions(path string) func(*group, string) sample {
	return func(remote *group, name string) sample {
		f := remote.fleet
		f.release++
		g, err := remote.startOurs(1, f, withFlags("--remote-region", "far="+string(remote.servers[0].api)))
		if err != nil {
			return failure(err)
		}
		defer g.close()
		g.patience = harness.Patience // The remote region is copied in the background.
		both := f
		both.size *= 2
		merged := readList(both, "apps?regions=far", both.size, 0)
		if err := g.verify(merged); err != nil {
			return failure(errors.Join(errors.New("the regions were not merged"), err))
		}
		return g.amidChanges(name, func(g *group) work {
			if path == "apps" {
				return merged
			}
			return readList(both, path+"?regions=far", g.changing+f.size, 0)
		}, load.Plan{})
	}
}
