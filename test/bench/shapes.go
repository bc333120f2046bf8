package main

import (
	"slices"

	"example.com/eurekad/test/bench/load"
)

// shape is a fleet or a kind of client, in which one thing grows.
type shape struct {
	name    string
	grows   string
	size    func(*bench) int
	fleet   func(b *bench, size int) fleet
	options []option
	probes  []probe // in order; those that change the fleet come last
}

// probe is some work in a shape. It returns what that cost, and how many units it was.
type probe struct {
	name, unit string
	run        func(g *group, name string, size int) (s sample, units int)
}

// cliff is the growth in the cost of a unit, at ten times the size, that caches and noise cannot explain.
const cliff = 2

var allShapes = []shape{
	{name: "ten instances", grows: "instances", size: fixed(10), fleet: grown,
		probes: []probe{heartbeats, lists("delta", delta), lists("full list", fullList()), requests("register", register)}},
	{name: "one application", grows: "instances", size: scaled(10_000), fleet: inApps(func(int) int { return 1 }), probes: everyCall},
	{name: "an application each", grows: "instances", size: scaled(10_000), fleet: inApps(func(size int) int { return size }), probes: everyCall},
	{name: "usual fleet", grows: "instances", size: scaled(10_000), fleet: grown, probes: []probe{
		firstRegistration, heartbeats, requests("delta", delta), lists("full list", fullList()),
		lists("full list without gzip, JSON", fullList(asPlain)), lists("full list without gzip, XML", fullList(asPlain, asXML)),
		lists("full list, compact", fullList(asCompact)), newConnections,
		{"Raft snapshot under load", "instance", snapshotUnderLoad},
		{"redeployed inside one delta window", "request", redeploy},
	}},
	{name: "half of the fleet expiring", grows: "instances", size: scaled(10_000), fleet: grown,
		probes: []probe{{"expiry; p99 is how late the last one went", "instance", expireHalf}}},
	{name: "large metadata", grows: "bytes each", size: fixed(2000), fleet: padded, probes: []probe{
		perKilobyte(firstRegistration), heartbeats, perKilobyte(lists("delta", delta)), perKilobyte(lists("full list", fullList())),
	}},
	{name: "idle connections", grows: "connections", size: scaled(1000), fleet: usual,
		probes: []probe{{"heartbeats beside them", "request", besideIdleConnections}}},
	{name: "slow readers of the full list", grows: "readers", size: fixed(20), fleet: usual,
		probes: []probe{{"the real mix beside them", "request", besideSlowReaders}}},
	{name: "HTTPS with passwords", grows: "instances", size: scaled(10_000), fleet: grown, options: []option{withTLS, withPassword},
		probes: []probe{firstRegistration, heartbeats, requests("delta", delta), lists("full list", fullList()), newConnections}},
}

var (
	everyCall = []probe{
		firstRegistration, heartbeats, lists("application", readApplication), lists("VIP", readVIP), lists("full list", fullList()),
		{"cancel", "request", func(g *group, name string, _ int) (sample, int) { return inRequests(g.cancelAll(name)) }},
	}
	firstRegistration = probe{fillRow, "request", func(g *group, _ string, _ int) (sample, int) { return inRequests(g.filled) }}
	heartbeats        = requests("heartbeat", heartbeat)
	newConnections    = probe{"heartbeat on a new connection", "request", func(g *group, name string, _ int) (sample, int) {
		// The count keeps the closed connections within the machine's ports.
		return inRequests(g.amidChanges(name, heartbeat, load.Plan{Reconnect: true, Count: 10_000}))
	}}
)

func fixed(size int) func(*bench) int  { return func(*bench) int { return size } }
func scaled(size int) func(*bench) int { return func(b *bench) int { return b.scaled(size) } }

func grown(_ *bench, size int) fleet { return newFleet(size) }
func usual(b *bench, _ int) fleet    { return newFleet(b.scaled(10_000)) }

func inApps(apps func(size int) int) func(*bench, int) fleet {
	return func(_ *bench, size int) fleet {
		f := newFleet(size)
		f.apps = apps(size)
		return f
	}
}

func padded(b *bench, size int) fleet {
	f := newFleet(b.scaled(2000))
	f.padding = size
	return f
}

func inRequests(s sample) (sample, int) { return s, s.Requests() }

// requests is a probe whose cost should not depend on the size.
func requests(name string, w func(*group) work) probe {
	return probe{name, "request", func(g *group, name string, _ int) (sample, int) {
		return inRequests(g.amidChanges(name, w, load.Plan{}))
	}}
}

// lists is a probe whose cost may grow with the reply. It has few connections, as a reply may be 100 MB.
func lists(name string, w func(*group) work) probe {
	return probe{name, "instance listed", func(g *group, name string, _ int) (sample, int) {
		s := g.amidChanges(name, w, load.Plan{Connections: 8})
		return s, s.Requests() * w(g).listed
	}}
}

func perKilobyte(p probe) probe {
	return probe{p.name, "kB of metadata", func(g *group, name string, size int) (sample, int) {
		s, instances := p.run(g, name, size)
		return s, instances * size / 1000
	}}
}

// amidChanges is a brief row while ten instances change a second.
func (g *group) amidChanges(name string, w func(*group) work, plan load.Plan) sample {
	stop, err := g.churn(10)
	if err != nil {
		return failure(err)
	}
	defer stop()
	return g.briefly(name, w(g), plan)
}

func failure(err error) (s sample) {
	s.Fail(err)
	return s
}

func (b *bench) shapes() error {
	t := newTable("Shape", "Work", "Sizes", "Unit", "CPU µs/unit", "at 10×", "Growth", "Goal", "p99", "at 10×", "Memory", "at 10×", "Errors")
	defer b.print(t)
	for _, sh := range allShapes {
		sh.probes = slices.DeleteFunc(slices.Clone(sh.probes), func(p probe) bool { return !b.wants(sh.row(p)) })
		if len(sh.probes) == 0 {
			continue
		}
		size := sh.size(b)
		small, large := b.runShape(sh, size), b.runShape(sh, 10*size)
		for i, p := range sh.probes {
			s, l := small[i], large[i]
			growth := l.cost / s.cost
			t.add(sh.name, p.name, number(float64(size))+" and "+number(float64(10*size))+" "+sh.grows, p.unit,
				number(s.cost), number(l.cost), times(growth), atMost(growth, cliff, times),
				latency(s.Percentile(99)), latency(l.Percentile(99)), mebibytes(s.memory), mebibytes(l.memory),
				b.note(sh.row(p), s.Result)+", "+b.note(sh.row(p)+" at 10×", l.Result))
		}
	}
	return nil
}

func (sh shape) row(p probe) string { return sh.name + ": " + p.name }

type unitCost struct {
	sample
	cost float64
}

// runShape returns a cost for each probe.
func (b *bench) runShape(sh shape, size int) (costs []unitCost) {
	b.progress("%s: %d %s", sh.name, size, sh.grows)
	g, err := b.startOurs(1, sh.fleet(b, size), sh.options...)
	if err != nil {
		return slices.Repeat([]unitCost{{sample: failure(err)}}, len(sh.probes))
	}
	defer g.close()
	for _, p := range sh.probes {
		s, units := p.run(g, sh.row(p), size)
		costs = append(costs, unitCost{s, s.cpuPer(units)})
	}
	return costs
}
