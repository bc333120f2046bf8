package main

import (
	"errors"
	"net/http"
	"time"

	"example.com/eurekad/test/bench/load"
	"example.com/eurekad/test/harness"
)

// cancelAll empties the registry.
func (g *group) cancelAll(name string) sample {
	s := g.once(name, g.fleet.each(http.MethodDelete, ""), g.fleet.size)
	s.Fail(g.verify(readList(fleet{}, "apps", 0, 0)))
	return s
}

// redeploy replaces each instance with a new one, while a client fetches the growing delta four times a second.
func redeploy(g *group, name string, size int) (sample, int) {
	old := g.fleet
	g.fleet.release++
	everything := readList(g.fleet, "apps/delta", 2*size, 0)
	end := g.background(load.Plan{Source: readList(g.fleet, "apps/delta", 0, 0).source, Connections: 1, Rate: 4})
	s := g.once(name, load.Alternate(g.fleet.joins(), old.each(http.MethodDelete, "")), 2*size)
	s.Fail(errors.Join(end().FirstError, g.verify(everything), g.verify(fullList()(g))))
	return inRequests(s)
}

// expireHalf lets half of the fleet renew together and fall silent. Its one latency is from the end of the last lease
// until that instance is gone.
func expireHalf(g *group, name string, size int) (sample, int) {
	doomed := g.fleet
	doomed.size = size / 2
	// The lease must outlast the registering, which takes about half as long as the whole fleet's did.
	lease := (3*time.Second + g.filled.Elapsed).Round(time.Second)
	doomed.lease.RenewalInterval, doomed.lease.Duration = 1, int32(lease.Seconds())
	renewals := doomed.heartbeats()
	if err := g.sendAll(doomed.changes(doomed.size), doomed.size); err != nil {
		return failure(err), 1
	}
	first := time.Now()
	if err := g.sendAll(renewals, doomed.size); err != nil {
		return failure(err), 1
	}
	lastEnd := time.Now().Add(lease)
	time.Sleep(time.Until(first.Add(lease)))

	g.fleet.size -= doomed.size
	s := g.measure(name, func() load.Result {
		time.Sleep(time.Until(lastEnd))
		return load.Repeat(1, func(int) (int, error) { return 0, g.awaitGone(doomed) })
	})
	s.Fail(g.verify(fullList()(g)))
	return s, doomed.size
}

// awaitGone waits for the last few instances of f to go, any of which may have renewed last.
func (g *group) awaitGone(f fleet) error {
	next := max(0, f.size-g.connections)
	return harness.Poll(harness.Patience, func() error {
		for ; next < f.size; next++ {
			if err := g.servers[0].api.Read(f.member(next).Key).Want(http.StatusNotFound); err != nil {
				return err
			}
		}
		return nil
	})
}

// snapshotUnderLoad takes snapshots beside 1,000 heartbeats and changes a second, whose latencies it returns.
func snapshotUnderLoad(g *group, name string, size int) (sample, int) {
	const snapshots = 5
	g.progress("%s: %s", g.name, name)
	beats := g.fleet.heartbeats()
	source := load.Alternate(g.fleet.changes(size), beats, beats, beats)
	s := g.measure(name, func() load.Result {
		end := g.background(load.Plan{Source: source, Connections: g.connections, Rate: 1000})
		taken := load.Repeat(snapshots, func(int) (int, error) {
			time.Sleep(10 * time.Millisecond) // Raft declines a snapshot when nothing has changed.
			return runToEnd(g.command(0, "snapshot"))
		})
		result := end()
		result.Fail(taken.FirstError)
		return result
	})
	return s, snapshots * size
}
