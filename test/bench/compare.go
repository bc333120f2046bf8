package main

import (
	"fmt"
	"sync"
	"time"

	"example.com/eurekad/test/bench/load"
)

// comparison is a row that both registries run.
type comparison struct {
	name       string
	work       func(*group) work
	goal       float64 // stock's CPU over ours, on one node each
	compressed bool
}

const (
	mixRow      = "real mix at its real rate"
	registerRow = "register"
	idleRow     = "idle"

	clusterGoal = 4   // stock's CPU over ours, on three nodes each
	sizeGoal    = 1.2 // our compressed reply over stock's
	memoryGoal  = 6   // stock's memory over ours
)

// comparisons are in the order in which they run. The real mix comes before the rows that add to stock's cache,
// and register comes last because it puts the whole fleet in the delta.
var comparisons = []comparison{
	{"heartbeat", heartbeat, 4, false},
	{"delta, gzip", delta, 2.5, true},
	{"full list, gzip, JSON", fullList(), 2.5, true},
	{mixRow, realMix, 2, false},
	{"instance", readInstance, 2.5, false},
	{"full list, gzip, XML", fullList(asXML), 2.5, true},
	{"application", readApplication, 2.5, false},
	{"VIP", readVIP, 2.5, false},
	{registerRow, register, 2, false},
}

// side is what one registry did in a comparison.
type side struct {
	*group
	rows       map[string]sample
	idle, peak float64
}

func (b *bench) compare(nodes int) error {
	f := newFleet(b.scaled(10_000))
	starts := []func() (*group, error){func() (*group, error) { return b.startOurs(nodes, f) }}
	if !b.noStock {
		starts = append(starts, func() (*group, error) { return b.startStock(nodes, f) })
	}
	var sides []side
	for _, start := range starts {
		g, err := start()
		if err != nil {
			return err
		}
		s, err := runSide(g)
		if err != nil {
			return err
		}
		sides = append(sides, s)
	}
	b.printf("%s instances in %s applications, ten changes a second, %d entries in the delta, %d connections.\n",
		number(float64(f.size)), number(float64(f.apps)), sides[0].changing, b.connections)
	b.printf("CPU is summed over the nodes, without the JVM's compiler threads. Memory is that of the largest node.\n\n")
	b.printRows(sides)
	b.printFootprint(sides)
	return nil
}

func runSide(g *group) (side, error) {
	defer g.close()
	s := side{group: g, rows: map[string]sample{}}
	stop, err := g.churn(10)
	if err != nil {
		return s, err
	}
	stop = sync.OnceFunc(stop)
	defer stop()
	if g.cluster == nil {
		g.warmUp()
	}
	for _, c := range comparisons {
		if c.name == registerRow {
			stop()
			if g.wants(idleRow) {
				s.idle = g.idle()
			}
		}
		if g.wants(c.name) {
			plan, leadIn := g.planFor(c)
			s.rows[c.name] = g.row(c.name, c.work(g), plan, leadIn)
		}
	}
	_, s.peak = g.memory()
	return s, nil
}

func (g *group) planFor(c comparison) (plan load.Plan, leadIn time.Duration) {
	plan.Duration = g.lasting(briefRow)
	leadIn = plan.Duration / 4
	switch {
	case c.name == mixRow:
		plan.Duration, plan.Rate = g.lasting(cachePeriod), g.fleet.realRate()
	case c.name == registerRow && g.cluster == nil:
		leadIn = g.warmUpTime / 6 // The warm-up has few registrations, since they would fill the delta.
	case g.cluster == nil:
		leadIn = plan.Duration / 2 // The JVM compiles again when the work changes.
	}
	return plan, leadIn
}

// idle returns the cores that the servers use when they hold the fleet and get no requests.
func (g *group) idle() float64 {
	g.progress("%s: %s", g.name, idleRow)
	period := g.lasting(briefRow)
	time.Sleep(period / 3)
	if g.cluster == nil {
		avoidCacheRefresh(period)
	}
	return g.busy(period)
}

func (b *bench) printRows(sides []side) {
	rows := newTable("Request", "Server", sampleColumns)
	ratios := newTable("Request", "Eureka's CPU over ours", "Goal", "Our reply over Eureka's", "Goal")
	for _, c := range comparisons {
		if !b.wants(c.name) {
			continue
		}
		for _, s := range sides {
			rows.add(c.name, s.name, b.cells(s.name+": "+c.name, s.rows[c.name]))
		}
		if len(sides) == 1 {
			continue
		}
		ours, stock, goal := sides[0].rows[c.name], sides[1].rows[c.name], c.goal
		if len(sides[0].servers) > 1 {
			goal = clusterGoal
		}
		cpu, size := stock.cpuPerRequest()/ours.cpuPerRequest(), ours.replyBytes()/stock.replyBytes()
		switch {
		case ours.Errors+stock.Errors > 0:
			ratios.add(c.name, "**INVALID: errors**")
		case c.compressed:
			ratios.add(c.name, times(cpu), atLeast(cpu, goal, times), times(size), atMost(size, sizeGoal, times))
		default:
			ratios.add(c.name, times(cpu), atLeast(cpu, goal, times))
		}
	}
	b.print(rows)
	b.print(ratios)
}

func (b *bench) printFootprint(sides []side) {
	ours, lone := sides[0], len(sides[0].servers) == 1
	t := newTable("", "eurekad", "Eureka", "Eureka over ours", "Goal")
	add := func(name string, format func(float64) string, value func(side) float64, goal func(ours, stock float64) string) {
		cells := []string{name, format(value(ours)), "", "", ""}
		stock := 0.0
		if len(sides) > 1 {
			stock = value(sides[1])
			cells[2], cells[3] = format(stock), times(stock/value(ours))
		}
		cells[4] = goal(value(ours), stock)
		t.add(cells)
	}
	below := func(applies bool, limit float64, format func(float64) string) func(_, _ float64) string {
		return func(ours, _ float64) string { return onlyIf(applies, atMost(ours, limit, format)) }
	}
	smaller := func(ours, stock float64) string { return onlyIf(stock > 0, atLeast(stock/ours, memoryGoal, times)) }

	add("ready after a first start", seconds, func(s side) float64 { return s.startUp.Seconds() }, below(lone, 0.3, seconds))
	t.add("ready after a restart, with the fleet", seconds(ours.restart.Seconds()))
	if b.wants(mixRow) {
		add("memory after the real mix", mebibytes, func(s side) float64 { return s.rows[mixRow].memory }, smaller)
	}
	add("memory at its peak", mebibytes, func(s side) float64 { return s.peak }, smaller)
	if b.wants(idleRow) {
		add("idle CPU, of one core", percent, func(s side) float64 { return s.idle }, below(!lone, 0.05, percent))
	}
	b.print(t)
}

func percent(share float64) string { return fmt.Sprintf("%.1f%%", share*100) }
