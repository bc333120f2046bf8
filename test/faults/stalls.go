package main

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"slices"
	"sync"
	"syscall"
	"text/tabwriter"
	"time"

	"example.com/eurekad/test/harness"
)

// loss is a way to lose the leader, with the stall that is promised for it.
type loss struct {
	name    string
	promise time.Duration
	inflict func(*harness.Network, *harness.Node)
}

var losses = []loss{
	{"SIGTERM", 150 * time.Millisecond, func(_ *harness.Network, n *harness.Node) { n.Signal(syscall.SIGTERM) }},
	{"kill -9", 250 * time.Millisecond, func(_ *harness.Network, n *harness.Node) { n.Kill() }},
	{"frozen", 1500 * time.Millisecond, func(_ *harness.Network, n *harness.Node) { n.Freeze() }},
	{"cut off", 1500 * time.Millisecond, (*harness.Network).Isolate},
}

// measureStalls prints how long requests to the followers stall when the leader is lost.
func measureStalls(ctx context.Context, dir string, rounds int) error {
	c, network, err := startCluster(dir, "", 3)
	if err != nil {
		return err
	}
	defer network.Close()
	defer c.Close()
	stalls := make([][]time.Duration, len(losses))
	for round := range rounds {
		for i, l := range losses {
			stall, err := measureStall(ctx, c, network, l)
			if err != nil {
				return fmt.Errorf("%s: %w", l.name, err)
			}
			stalls[i] = append(stalls[i], stall)
		}
		fmt.Fprintf(os.Stderr, "round %d of %d\n", round+1, rounds)
	}
	w := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)
	fmt.Fprintln(w, "LEADER\tMEDIAN STALL\tLONGEST\tPROMISED")
	for i, l := range losses {
		fmt.Fprintf(w, "%s\t%.3f s\t%.3f s\t%.2f s\n", l.name, median(stalls[i]).Seconds(), slices.Max(stalls[i]).Seconds(), l.promise.Seconds())
	}
	return w.Flush()
}

// measureStall returns the time of the slowest request, of a writer and a reader on each follower that never rest.
func measureStall(ctx context.Context, c *harness.Cluster, network *harness.Network, l loss) (slowest time.Duration, err error) {
	leader, err := c.Leader()
	if err != nil {
		return 0, err
	}
	var mu sync.Mutex
	var clients sync.WaitGroup
	running, stop := context.WithCancel(ctx)
	for _, n := range c.Others(leader) {
		read := func(n *harness.Node) error { _, err := n.API().Registry(); return err }
		for _, request := range []func(*harness.Node) error{emptyWrite, read} {
			clients.Go(func() {
				for sleep(running, time.Millisecond) {
					start := time.Now()
					failure := request(n)
					mu.Lock()
					slowest, err = max(slowest, time.Since(start)), errors.Join(err, failure)
					mu.Unlock()
				}
			})
		}
	}
	time.Sleep(200*time.Millisecond + rand.N(200*time.Millisecond)) // out of step with the nodes' timers
	l.inflict(network, leader)
	time.Sleep(500 * time.Millisecond)
	stop()
	clients.Wait()

	leader.Kill()
	network.Heal()
	return slowest, errors.Join(err, ctx.Err(), c.Start())
}
