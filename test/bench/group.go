package main

import (
	"context"
	"fmt"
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

// fill registers the fleet.
func (g *group) fill() error {
	g.progress("%s: registering %s instances", g.name, number(float64(g.fleet.size)))
	g.filled = g.measure("fill", func() load.Result { return g.send(load.Plan{Source: g.fleet.joins(), Count: g.fleet.size}) })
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
	ctx, cancel := context.WithCancel(context.Background())
	done := make(chan struct{})
	go func() {
		defer close(done)
		result := load.Plan{Source: source, Connections: len(g.servers), Rate: float64(rate)}.Run(ctx, g.targets())
		g.note(g.name+": background changes", result)
	}()
	return func() { cancel(); <-done }, nil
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

// saturate is a row at full speed, for the usual time.
func (g *group) saturate(name string, w work) sample {
	duration := g.lasting(briefRow)
	return g.row(name, w, load.Plan{Duration: duration}, duration/4)
}
