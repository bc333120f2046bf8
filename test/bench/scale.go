package main

import (
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"slices"
	"time"

	"example.com/eurekad/eureka"
	"example.com/eurekad/test/bench/load"
)

// hundredThousand runs three periods of the fleet's real mix: healthy, with the leader killed, and with it restarted.
// Together they outlast the default lease, so an instance whose heartbeats were lost would be evicted.
func (b *bench) hundredThousand() error {
	f := newFleet(b.scaled(100_000))
	f.lease.Duration = eureka.DefaultLeaseDuration
	g, err := b.startOurs(3, f)
	if err != nil {
		return err
	}
	defer g.close()
	stop, err := g.churn(15)
	if err != nil {
		return err
	}
	defer stop()
	leader, err := g.cluster.Leader()
	if err != nil {
		return err
	}
	mix, period := realMix(g), b.lasting(30*time.Second)
	if err := g.verify(mix); err != nil {
		return err
	}

	var (
		rows                     = newTable("Period", sampleColumns, "Slowest", "Goal for p99")
		restart                  time.Duration
		failed, mostMemory, sent = 0, 0.0, 0
	)
	rows.add(fillRow, b.cells(fillRow, g.filled))
	for _, phase := range []struct {
		name  string
		event func() error
	}{
		{"healthy", func() error { return nil }},
		{"leader killed", func() error {
			g.servers[slices.Index(g.cluster.Nodes, leader)].Down.Store(true)
			leader.Kill()
			return nil
		}},
		{"killed node restarted", func() (err error) {
			restart, err = g.startNodes()
			return err
		}},
	} {
		g.progress("%s", phase.name)
		s := g.measure(phase.name, func() load.Result {
			source := func(n int, scratch []byte) load.Request { return mix.source(sent+n, scratch) }
			done := make(chan load.Result)
			go func() { done <- g.send(load.Plan{Source: source, Rate: f.realRate(), Duration: period}) }()
			time.Sleep(period / 10)
			err := phase.event()
			result := <-done
			result.Fail(err)
			return result
		})
		_, peak := g.memory()
		failed, mostMemory, sent = failed+s.Errors, max(mostMemory, peak), sent+s.Requests()
		rows.add(phase.name, b.cells(phase.name, s), latency(s.Percentile(100)), atMost(s.Percentile(99).Seconds(), 0.05, seconds))
	}
	left, err := countListed(g.servers[0].api.Get("apps"))

	b.printf("%s instances, %s requests a second, 15 changes a second, %d entries in the delta, %d connections.\n",
		number(float64(f.size)), number(f.realRate()), g.changing, b.connections)
	b.printf("A request to the killed node goes on to the next, as a client's would; any other failure is an error.\n\n")
	b.print(rows)
	goals := newTable("", "Measured", "Goal")
	goals.addLimit("failed requests", float64(failed), 0, number)
	goals.addLimit("instances evicted", float64(f.size-left), 0, number)
	goals.addLimit("killed node ready again, under load", restart.Seconds(), 3, seconds)
	goals.add("all three ready after a restart together", latency(g.restart))
	goals.addLimit("memory of a node at its peak, under the real mix", mostMemory, 600<<20, mebibytes)
	b.print(goals)
	return errors.Join(err, g.verify(mix))
}

// million runs on default settings throughout, so the whole fleet is in the delta's window.
func (b *bench) million() error {
	f := newFleet(b.scaled(1_000_000))
	g, err := b.startEmpty(1, f)
	if err != nil {
		return err
	}
	defer g.close()
	if err := g.fill(); err != nil {
		return err
	}
	rows, goals := newTable("Request", sampleColumns), newTable("", "Measured", "Goal")
	defer b.print(goals)
	defer b.print(rows)
	b.printf("%s instances in %s applications, %d connections.\n\n", number(float64(f.size)), number(float64(f.apps)), b.connections)
	rows.add(fillRow, b.cells(fillRow, g.filled))
	goals.addLimit("all registered", g.filled.Elapsed.Seconds(), 300, seconds)

	heartbeats := heartbeat(g)
	if name := "heartbeat, at full speed"; b.wants(name) {
		s := g.row(name, heartbeats, load.Plan{Duration: b.lasting(10 * time.Second)}, time.Second)
		rows.add(name, b.cells(name, s))
		goals.add("heartbeats a second", number(s.Rate()), atLeast(s.Rate(), 33_000, number))
	}
	if name := "heartbeat, from each instance in 30 s"; b.wants(name) {
		plan := load.Plan{Rate: float64(f.size) / 30, Duration: b.lasting(30 * time.Second)}
		rows.add(name, b.cells(name, g.row(name, heartbeats, plan, time.Millisecond)))
	}
	_, peak := g.memory()
	goals.addLimit("memory at its peak, so far", peak, 3<<30, mebibytes)

	list := fullList()(g).source
	if name := "full list, gzip, JSON"; b.wants(name) {
		for _, name := range []string{name + ": the first", name + ": the second"} {
			rows.add(name, b.cells(name, g.once(name, list, 1)))
		}
		_, peak = g.memory()
		goals.addLimit("memory at its peak, with the full list", peak, 3<<30, mebibytes)
		if err := g.checkHugeList(list(0, nil)); err != nil {
			return err
		}
	}
	if name := "ready again after kill -9"; b.wants(name) {
		g.close()
		took, err := g.startNodes()
		if err != nil {
			return err
		}
		goals.add(name, latency(took))
		return g.verify(readInstance(g))
	}
	return nil
}

// checkHugeList counts the instances of a full list as it streams by, for one that is too large to decode.
func (g *group) checkHugeList(request load.Request) error {
	conn, reply, err := g.servers[0].Open(request)
	if err != nil {
		return err
	}
	defer conn.Close()
	plain, err := gzip.NewReader(reply)
	if err != nil {
		return err
	}
	count, mark, block := 0, []byte(`"instanceId"`), make([]byte, 1<<20)
	overlap := len(mark) - 1
	for n := 0; err == nil; {
		copy(block, block[n:n+overlap])
		n, err = plain.Read(block[overlap:])
		count += bytes.Count(block[:overlap+n], mark)
	}
	if !errors.Is(err, io.EOF) || count != g.fleet.size {
		return fmt.Errorf("the full list ended (%w) after %d instances, want %d", err, count, g.fleet.size)
	}
	return nil
}
