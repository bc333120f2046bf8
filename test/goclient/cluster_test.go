package goclient

import (
	"errors"
	"fmt"
	"sync"
	"testing"
	"time"

	"example.com/eurekad/client"
	"example.com/eurekad/eureka"
	"example.com/eurekad/test/harness"
)

// Each node in turn is killed under the watcher and the writer. Neither polls, so every event must come by the watch.
func TestTheWatchMovesOnWithNoGapAndNoRepeat(t *testing.T) {
	t.Parallel()
	cluster := harness.Start(t, 3)
	var heard record
	watcher, writer := connect(t, client.Config{}, cluster.EurekaURLs()...), connect(t, client.Config{}, cluster.EurekaURLs()...)
	d := discover(t, watcher, client.DiscoveryConfig{Interval: time.Second, OnRefresh: heard.changes})
	await(t, "watch", func() any { return d.State().Source })

	var want []string
	write := func(count int) {
		for range count {
			in := harness.Instance("orders", fmt.Sprint(len(want)))
			in.Lease.Duration = 3600
			harness.Check(t, writer.Register(t.Context(), &in))
			want = append(want, "registered:"+in.ID)
		}
	}
	for _, node := range cluster.Nodes {
		write(10)
		await(t, fmt.Sprint(want), heard.all)
		node.Kill()
		_, err := cluster.Leader() // A write that is retried is applied again, and would be a second event.
		harness.Check(t, err)
		write(10)
		await(t, fmt.Sprint(want), heard.all)
		harness.Check(t, cluster.Start())
	}

	short := harness.Instance("orders", "short")
	short.Lease = harness.ShortLease
	harness.Check(t, writer.Register(t.Context(), &short))
	await(t, fmt.Sprint(append(want, "registered:short", "expired:short")), heard.all)
}

func TestARevisionIsNotCarriedIntoAnotherHistory(t *testing.T) {
	t.Parallel()
	cluster := harness.Start(t, 1)
	node := cluster.Nodes[0]
	register(t, node.URL, harness.Instance("orders", "old"))
	failed, refilled := make(chan struct{}), make(chan struct{})
	release := sync.OnceFunc(func() { close(refilled) })
	defer release()
	hold := sync.OnceFunc(func() { close(failed); <-refilled })
	d := discover(t, connect(t, client.Config{}, node.URL), client.DiscoveryConfig{OnError: func(error) { hold() }})

	harness.Check(t, node.Wipe())
	<-failed
	harness.Check(t, cluster.Start())
	register(t, node.URL, harness.Instance("orders", "a"))
	register(t, node.URL, harness.Instance("orders", "b"))
	release()
	await(t, "[a b]", func() any { return ids(d.View().App("orders")) })
}

func TestAnOutageAndAFrozenNode(t *testing.T) {
	t.Parallel()
	cluster := harness.Start(t, 3)
	c := connect(t, client.Config{Timeout: 3 * time.Second}, cluster.EurekaURLs()...)
	r, d := announce(t, c, harness.Instance("orders", "a")), discover(t, c, client.DiscoveryConfig{})
	orders := func() any { return ids(d.View().App("orders")) }
	await(t, "[a]", orders)

	cluster.Nodes[1].Kill()
	cluster.Nodes[2].Kill()
	await(t, "true true", func() any {
		return fmt.Sprint(errors.Is(d.State().Err, client.ErrUnavailable), errors.Is(r.Err(), client.ErrUnavailable))
	})
	expect(t, orders(), "[a]")
	result := run(t, cluster.Nodes[0].URL, "status")
	result.want(t, 3, "REACHABLE", "n3")
	harness.Check(t, r.SetStatus(eureka.Down))

	harness.Check(t, cluster.Start())
	await(t, "[] watch <nil> <nil>", func() any { return fmt.Sprintf("%v %v %v %v", orders(), d.State().Source, d.State().Err, r.Err()) })

	roots, err := c.Servers(t.Context())
	harness.Check(t, err)
	for _, node := range cluster.Nodes {
		if node.URL == roots[0] {
			node.Freeze()
		}
	}
	harness.Check(t, r.SetStatus(eureka.Up))
	await(t, "UP", statusOf(roots[1], eureka.NewKey("orders", "a")))
	harness.Check(t, harness.Poll(2*harness.Patience, func() error { // The watch first waits for a keep-alive.
		if len(d.View().App("orders")) == 0 {
			return errors.New("the watcher is still on the frozen node")
		}
		return nil
	}))
}
