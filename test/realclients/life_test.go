//go:build realclients

package realclients

import (
	"fmt"
	"maps"
	"net/http"
	"testing"

	"example.com/eurekad/eureka"
	"example.com/eurekad/test/harness"
)

// leaseInHeartbeats is more heartbeats than fit into a service's lease.
const leaseInHeartbeats = 12

// live takes a service through its whole life. Fetch is the exchange by which it keeps up with the registry.
func live(t *testing.T, fetch string, start starter) {
	t.Parallel()
	c := harness.Start(t, 3)
	nodes, api, tap := c.Nodes, c.Nodes[1].API(), newTap(t, c.Nodes)

	// The first neighbour is there from the start, because the Python client fetches in full for each new application.
	first, second := harness.Instance("neighbour", "first"), harness.Instance("neighbour", "second")
	first.Lease.Duration, second.Lease.Duration = 3600, 3600
	second.Port.Number++ // The JavaScript client tells instances apart by host and port.
	harness.Check(t, api.Register(first).Want(http.StatusNoContent))
	want := map[eureka.Key]eureka.Status{first.Key(): eureka.Up}

	s := start(t, tap.urls)
	agree := func(step string) {
		t.Helper()
		t.Log(step)
		for _, n := range nodes {
			harness.Eventually(t, func() error { return lists(n, want) })
		}
		harness.Eventually(t, func() error { return sees(s, want) })
	}
	want[s.key] = eureka.Up
	agree("it registers")
	fullFetches := tap.count(fullFetch)

	harness.Check(t, api.Register(second).Want(http.StatusNoContent))
	want[second.Key()] = eureka.Up
	agree("it sees a registration")

	for _, key := range []eureka.Key{second.Key(), s.key} {
		harness.Check(t, api.Override(key, eureka.OutOfService).Want(http.StatusOK))
		want[key] = eureka.OutOfService
	}
	agree("it sees overrides")
	tap.await(t, leaseInHeartbeats, heartbeat)
	agree("its heartbeats keep its lease, and undo no override")
	if tap.count(forgotten) > 0 {
		t.Errorf("it had to register again: %v", tap)
	}

	harness.Check(t, api.DeleteOverride(s.key).Want(http.StatusOK))
	harness.Check(t, api.Cancel(second.Key()).Want(http.StatusOK))
	want[s.key] = eureka.Up
	delete(want, second.Key())
	agree("it sees an override end, and a cancellation")

	harness.Check(t, api.Cancel(s.key).Want(http.StatusOK))
	agree("it registers again after being deleted")

	dead := tap.killNodeInUse()
	nodes = c.Others(dead)
	harness.Eventually(t, func() error { return nodes[0].API().Override(first.Key(), eureka.Down).Want(http.StatusOK) })
	want[first.Key()] = eureka.Down
	tap.await(t, 2, heartbeat)
	agree("it moves to another node")

	if tap.count(fetch) == 0 || fetch == deltaFetch && tap.count(fullFetch) != fullFetches {
		t.Errorf("want it to follow by %s, after %d full fetches; got %v", fetch, fullFetches, tap)
	}

	tap.revive(t, dead) // Fargo picks a node at random for each call, and does not try a second.
	harness.Check(t, s.Stop())
	delete(want, s.key)
	if tap.count(cancellation) == 0 {
		t.Errorf("it did not deregister: %v", tap)
	}
	for _, n := range c.Nodes {
		harness.Check(t, lists(n, want))
	}
	t.Log(tap)
}

func lists(n *harness.Node, want map[eureka.Key]eureka.Status) error {
	got, err := n.API().Registry()
	if err == nil && !maps.EqualFunc(got, want, func(in eureka.Instance, s eureka.Status) bool { return in.Status == s }) {
		return fmt.Errorf("%s lists %v, want %v", n.ID, got, want)
	}
	return err
}

func sees(s service, want map[eureka.Key]eureka.Status) error {
	got, err := harness.Seen(s.url)
	if err == nil && !maps.Equal(got, want) {
		return fmt.Errorf("the client sees %v, want %v", got, want)
	}
	return err
}
