package main

import (
	"context"
	"fmt"
	"sync/atomic"
	"time"

	"example.com/eurekad/test/bench/load"
	"example.com/eurekad/test/harness"
)

// group is the running servers of one registry, ours or stock, and the fleet that is registered with them.
type group struct {
	*bench
	name     string
	servers  []*server
	cluster  *harness.Cluster // nil for stock
	patience time.Duration    // how long a reply may stay out of date

	fleet    fleet
	changing int // how many instances the churn goes round, and so the entries in the delta

	overridesSent atomic.Int64

	startUp, restart time.Duration
	filled           sample
}

// server is one process of a group.
type server struct {
	load.Target
	process   *harness.Process
	api       harness.API
	compilers []int // the ids of a JVM's compiler threads
}

func (g *group) close() {
	for _, s := range g.servers {
		s.process.Kill()
	}
}

func (g *group) targets() (targets []*load.Target) {
	for _, s := range g.servers {
		targets = append(targets, &s.Target)
	}
	return targets
}

// send runs a plan on every server, over the usual number of connections unless the plan has its own.
func (g *group) send(plan load.Plan) load.Result {
	if plan.Connections == 0 {
		plan.Connections = g.connections
	}
	return plan.Run(context.Background(), g.targets())
}

// sendAll sends count requests, and wants no error.
func (g *group) sendAll(source load.Source, count int) error {
	return g.send(load.Plan{Source: source, Count: count}).FirstError
}

const fillRow = "first registration"

// fill registers the fleet.
func (g *group) fill() error {
	g.filled = g.once(fillRow, g.fleet.joins(), g.fleet.size)
	return g.filled.FirstError
}

// churn changes rate instances a second, until stop is called. It goes round a fixed set, changed once before it
// returns. A delta lists an instance once, so it then has that many entries however long the run and the window are.
func (g *group) churn(rate int) (stop func(), err error) {
	g.changing = min(g.fleet.size, rate*int(g.window.Seconds()))
	source := g.fleet.changes(g.changing)
	if err := g.sendAll(source, g.changing); err != nil {
		return nil, err
	}
	end := g.background(load.Plan{Source: source, Connections: len(g.servers), Rate: float64(rate)})
	return func() { g.note(g.name+": background changes", end()) }, nil
}

// background runs a plan until end is called.
func (g *group) background(plan load.Plan) (end func() load.Result) {
	ctx, cancel := context.WithCancel(context.Background())
	done := make(chan load.Result, 1)
	go func() { done <- plan.Run(ctx, g.targets()) }()
	return func() load.Result {
		cancel()
		return <-done
	}
}

// verify runs a work's check on every server that is up.
func (g *group) verify(w work) error {
	for _, s := range g.servers {
		if w.check == nil || s.Down.Load() {
			continue
		}
		for deadline := time.Now().Add(g.patience); ; time.Sleep(time.Second) {
			err := w.check(s.api)
			if err == nil {
				break
			}
			if time.Now().After(deadline) {
				return fmt.Errorf("wrong reply: %w", err)
			}
		}
	}
	return nil
}

// row times a work: a lead-in that is not counted, a check, the plan, and a check again.
func (g *group) row(name string, w work, plan load.Plan, leadIn time.Duration) sample {
	g.progress("%s: %s", g.name, name)
	plan.Source = w.source
	warm := plan
	warm.Duration = leadIn
	g.send(warm)
	wrong := g.verify(w)
	g.settle()
	if g.cluster == nil {
		avoidCacheRefresh(plan.Duration)
	}
	s := g.measure(name, func() load.Result { return g.send(plan) })
	if wrong == nil {
		wrong = g.verify(w)
	}
	s.Fail(wrong)
	return s
}

// briefly is a row at full speed that has no rival, so that a short one will do.
func (g *group) briefly(name string, w work, plan load.Plan) sample {
	plan.Duration = g.lasting(briefRow * 3 / 4)
	return g.row(name, w, plan, plan.Duration/5)
}

// once times count requests that cannot be repeated.
func (g *group) once(name string, source load.Source, count int) sample {
	g.progress("%s: %s", g.name, name)
	return g.measure(name, func() load.Result { return g.send(load.Plan{Source: source, Count: count}) })
}
