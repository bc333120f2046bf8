package main

import (
	"cmp"
	"fmt"
	"slices"
	"sync"
	"time"

	"example.com/eurekad/test/bench/load"
)

// comparison is a row that both registries run.
type comparison struct {
	name string
	work func(*group) work
	goal float64 // stock's CPU over ours, on one node each
	kind kind
}

type kind int

const (
	plainRow      kind = iota
	compressedRow      // the sizes of the replies are compared too
	writeRow
)

const (
	mixRow      = "real mix at its real rate"
	registerRow = "register"
	idleRow     = "idle"

	clusterGoal = 4   // stock's CPU over ours, on three nodes each
	sizeGoal    = 1.2 // our compressed reply over stock's
	memoryGoal  = 6   // stock's memory over ours
)

// comparisons are in the order in which they run. The real mix comes before the rows that add to stock's cache,
// and writes come last because they put the whole fleet in the delta.
var comparisons = []comparison{
	{"heartbeat", heartbeat, 4, plainRow},
	{"delta, gzip", delta, 2.5, compressedRow},
	{"full list, gzip, JSON", fullList(), 2.5, compressedRow},
	{mixRow, realMix, 2, plainRow},
	{"instance", readInstance, 2.5, plainRow},
	{"full list, gzip, XML", fullList(asXML), 2.5, compressedRow},
	{"application", readApplication, 2.5, plainRow},
	{"VIP", readVIP, 2.5, plainRow},
	{registerRow, register, 2, writeRow},
	{"register, XML", registerInXML, 2, writeRow},
	{"metadata", metadata, 2, writeRow},
	{"override", override, 2, writeRow},
}

// rounds is how often the sides take turns at a row at full speed. A shared machine's speed drifts within a minute.
const rounds = 3

// side is what one registry did in a comparison.
type side struct {
	*group
	stopChurn  func()
	rows       map[string]sample
	idle, peak float64
}

func (b *bench) compare(nodes int) error {
	f := newFleet(b.scaled(10_000))
	starts := []func() (*group, error){func() (*group, error) { return b.startOurs(nodes, f) }}
	if !b.noStock {
		starts = append(starts, func() (*group, error) { return b.startStock(nodes, f) })
	}
	var sides []*side
	for _, start := range starts {
		g, err := start()
		if err != nil {
			return err
		}
		defer g.close()
		stop, err := g.churn(10)
		if err != nil {
			return err
		}
		s := &side{group: g, stopChurn: sync.OnceFunc(stop), rows: map[string]sample{}}
		defer s.stopChurn()
		if sides = append(sides, s); g.cluster == nil {
			g.warmUp()
		}
	}
	b.runRows(sides)
	b.printf("%s instances in %s applications, ten changes a second, %d entries in the delta, %d connections.\n",
		number(float64(f.size)), number(float64(f.apps)), sides[0].changing, b.connections)
	b.printf("CPU is summed over the nodes, without the JVM's compiler threads. Memory is that of the largest node.\n\n")
	b.printRows(sides)
	b.printFootprint(sides)
	return nil
}

func (b *bench) runRows(sides []*side) {
	for _, c := range comparisons {
		for _, s := range sides {
			if c.name == registerRow {
				if s.stopChurn(); b.wants(idleRow) {
					s.idle = s.idleCPU()
				}
			}
		}
		if b.wants(c.name) {
			takeTurns(c, sides)
		}
	}
	for _, s := range sides {
		_, s.peak = s.memory()
	}
}

// takeTurns keeps the round with the median ratio, and the errors of all.
func takeTurns(c comparison, sides []*side) {
	all := make([][]sample, rounds)
	if c.name == mixRow || len(sides) == 1 {
		all = all[:1]
	}
	for round := range all {
		for _, s := range sides {
			plan, leadIn := s.planFor(c, round)
			all[round] = append(all[round], s.row(c.name, c.work(s.group), plan, leadIn))
		}
	}
	ratio := func(round []sample) float64 { return round[len(round)-1].cpuPerRequest() / round[0].cpuPerRequest() }
	slices.SortFunc(all, func(a, b []sample) int { return cmp.Compare(ratio(a), ratio(b)) })
	for i, s := range sides {
		kept := all[len(all)/2][i]
		kept.Errors = 0
		for _, round := range all {
			kept.Errors, kept.FirstError = kept.Errors+round[i].Errors, cmp.Or(kept.FirstError, round[i].FirstError)
		}
		s.rows[c.name] = kept
	}
}

func (g *group) planFor(c comparison, round int) (plan load.Plan, leadIn time.Duration) {
	plan.Duration = g.lasting(briefRow)
	leadIn = plan.Duration / 4
	switch {
	case c.name == mixRow:
		plan.Duration, plan.Rate = g.lasting(cachePeriod), g.fleet.realRate()
	case round > 0 || g.cluster != nil:
	case c.kind == writeRow:
		leadIn = g.warmUpTime / 6 // The warm-up has few writes, since they would fill the delta.
	default:
		leadIn = plan.Duration // The JVM compiles again when the work changes.
	}
	return plan, leadIn
}

// idleCPU returns the cores that the servers use when they hold the fleet and get no requests.
func (g *group) idleCPU() float64 {
	g.progress("%s: %s", g.name, idleRow)
	period := g.lasting(briefRow)
	time.Sleep(period / 3)
	if g.cluster == nil {
		avoidCacheRefresh(period)
	}
	return g.busy(period)
}

func (b *bench) printRows(sides []*side) {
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
		case c.kind == compressedRow:
			ratios.add(c.name, times(cpu), atLeast(cpu, goal, times), times(size), atMost(size, sizeGoal, times))
		default:
			ratios.add(c.name, times(cpu), atLeast(cpu, goal, times))
		}
	}
	b.print(rows)
	b.print(ratios)
}

func (b *bench) printFootprint(sides []*side) {
	ours, lone := sides[0], len(sides[0].servers) == 1
	t := newTable("", "eurekad", "Eureka", "Eureka over ours", "Goal")
	add := func(name string, format func(float64) string, value func(*side) float64, goal func(ours, stock float64) string) {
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

	add("ready after a first start", seconds, func(s *side) float64 { return s.startUp.Seconds() }, below(lone, 0.3, seconds))
	t.add("ready after a restart, with the fleet", seconds(ours.restart.Seconds()))
	if b.wants(mixRow) {
		add("memory after the real mix", mebibytes, func(s *side) float64 { return s.rows[mixRow].memory }, smaller)
	}
	add("memory at its peak", mebibytes, func(s *side) float64 { return s.peak }, smaller)
	if b.wants(idleRow) {
		add("idle CPU, of one core", percent, func(s *side) float64 { return s.idle }, below(!lone, 0.05, percent))
	}
	b.print(t)
}

func percent(share float64) string { return fmt.Sprintf("%.1f%%", share*100) }
