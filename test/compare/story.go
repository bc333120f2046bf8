package main

import (
	"context"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"example.com/eurekad/test/harness"
)

const nodeCount = 3

// cluster is three nodes of eurekad or of Eureka, by number.
type cluster interface {
	api(node int) harness.API
	// start starts the nodes that are not running, and waits until they serve.
	start(selfPreservation bool) error
	leader() (int, error)
	kill(node int)
	isolate(node int)
	heal()
	close()
}

// act is one part of the story. Its fault and the wait after it are measured. The mending that follows is not.
type act struct {
	name       string
	intervals  int                      // how long it lasts after its fault
	fault      func(r *run, leader int) // nil to start the nodes that are down
	preserving bool                     // the nodes are restarted first, with self-preservation
	unmended   bool                     // the next act begins from its fault
}

// Ten intervals outlast a lease even as Eureka counts it: doubled, and then a sweep and a cache.
var story = []act{
	{name: "healthy", intervals: 5, fault: func(*run, int) {}},
	{name: "leader killed", intervals: 5, fault: func(r *run, leader int) { r.kill(leader) }},
	{name: "one node cut off", intervals: 10, fault: func(r *run, leader int) { r.cluster.isolate(next(leader)) }},
	{name: "quorum lost", intervals: 10, unmended: true, fault: func(r *run, leader int) { r.kill(leader, next(leader)) }},
	{name: "recovery", intervals: 5},
	{name: "mass silence", intervals: 10, fault: silence},
	{name: "mass silence, self-preservation", intervals: 10, preserving: true, fault: silence},
}

func next(node int) int { return (node + 1) % nodeCount }

func silence(r *run, _ int) { r.silent.Store(true) }

// run is one cluster's way through the story.
type run struct {
	name       string
	cluster    cluster
	interval   time.Duration
	preserving bool
	down       [nodeCount]atomic.Bool
	silent     atomic.Bool // half of the fleet, though alive
	spans      []span      // by act
	journal
}

type span struct{ from, to time.Time }

func newRun(name string, c cluster, interval time.Duration) *run {
	return &run{name: name, cluster: c, interval: interval}
}

func (r *run) kill(nodes ...int) {
	for _, node := range nodes {
		r.down[node].Store(true)
	}
	for _, node := range nodes {
		r.cluster.kill(node)
	}
}

func (r *run) start() error {
	err := r.cluster.start(r.preserving)
	for node := range r.down {
		r.down[node].Store(false)
	}
	return err
}

func (r *run) play(ctx context.Context, acts []act) error {
	defer r.cluster.close()
	progress("%-9s  starting three nodes", r.name)
	if err := r.start(); err != nil {
		return err
	}
	var clients sync.WaitGroup
	defer clients.Wait()
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	for i := range fleetSize {
		clients.Go(func() { r.live(ctx, i) })
	}
	clients.Go(func() { r.probe(ctx) })
	if !r.settle(ctx, harness.Patience+r.interval) {
		return fmt.Errorf("%s: the nodes never listed the whole fleet", r.name)
	}
	for i, a := range acts {
		progress("%-9s  %d/%d %s", r.name, i+1, len(acts), a.name)
		if err := r.playAct(ctx, a); err != nil {
			return fmt.Errorf("%s, %s: %w", r.name, a.name, err)
		}
	}
	return nil
}

func (r *run) playAct(ctx context.Context, a act) error {
	if a.preserving != r.preserving {
		r.kill(0, 1, 2)
		r.preserving = a.preserving
		if err := r.start(); err != nil {
			return err
		}
		r.settle(ctx, 10*r.interval)
	}
	from, err := r.begin(a)
	if err != nil {
		return err
	}
	sleep(ctx, time.Duration(a.intervals)*r.interval)
	if r.spans = append(r.spans, span{from, time.Now()}); a.unmended || ctx.Err() != nil {
		return ctx.Err()
	}
	r.silent.Store(false)
	r.cluster.heal()
	err = r.start()
	r.settle(ctx, 10*r.interval)
	return err
}

// begin brings about an act's fault, and returns when it did.
func (r *run) begin(a act) (time.Time, error) {
	if now := time.Now(); a.fault == nil {
		return now, r.start()
	}
	leader, err := r.cluster.leader()
	if err != nil {
		return time.Time{}, err
	}
	err = r.doom(len(r.spans))
	now := time.Now()
	a.fault(r, leader)
	return now, err
}

// settle reports whether every node came to list all the living and none of the dead.
func (r *run) settle(ctx context.Context, limit time.Duration) bool {
	for since := time.Now(); time.Since(since) < limit && sleep(ctx, probeInterval); {
		if r.rightEverywhere(since, 2*r.interval) {
			return true
		}
	}
	return false
}

func sleep(ctx context.Context, d time.Duration) bool {
	select {
	case <-time.After(d):
		return true
	case <-ctx.Done():
		return false
	}
}
