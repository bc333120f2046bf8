package cluster

import (
	"context"
	"fmt"
	"net/http"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"example.com/eurekad/eureka"
	"example.com/eurekad/test/harness"
)

// fleetLease leaves a busy machine several seconds to deliver a heartbeat.
const fleetLease = 6 * time.Second

// member is an instance that sends heartbeats, to each node in turn, unless it is silent. It never registers again.
type member struct {
	key    eureka.Key
	silent atomic.Bool
}

type fleet []*member

func startFleet(t *testing.T, c *harness.Cluster, size int) (f fleet) {
	t.Helper()
	var beating sync.WaitGroup
	t.Cleanup(beating.Wait)
	for i := range size {
		in := harness.Instance(fmt.Sprint("app", i%3), fmt.Sprint("member", i))
		in.Lease = eureka.Lease{RenewalInterval: 1, Duration: int32(fleetLease / time.Second)}
		register(t, c.Nodes[i%len(c.Nodes)], in)
		m := &member{key: in.Key()}
		f = append(f, m)
		beating.Go(func() { m.beat(t.Context(), c.Nodes) })
	}
	return f
}

func (m *member) beat(ctx context.Context, nodes []*harness.Node) {
	for i := 0; ctx.Err() == nil; i++ {
		time.Sleep(400 * time.Millisecond)
		if !m.silent.Load() {
			nodes[i%len(nodes)].API().Renew(m.key)
		}
	}
}

func (f fleet) silence() { f.setSilent(true) }

func (f fleet) resume() { f.setSilent(false) }

func (f fleet) setSilent(silent bool) {
	for _, m := range f {
		m.silent.Store(silent)
	}
}

// listedBy counts the members that a node lists.
func (f fleet) listedBy(t *testing.T, n *harness.Node) (count int) {
	t.Helper()
	all := list(t, n, "apps")
	for _, m := range f {
		if _, found := all[m.key]; found {
			count++
		}
	}
	return count
}

// staysListed fails unless every node lists every member, throughout a span and after it.
func (f fleet) staysListed(t *testing.T, c *harness.Cluster, span time.Duration) {
	t.Helper()
	for start, last := time.Now(), false; !last; time.Sleep(250 * time.Millisecond) {
		last = time.Since(start) >= span
		for _, n := range c.Nodes {
			if listed := f.listedBy(t, n); listed != len(f) {
				t.Fatalf("after %v, %s lists %d of %d", time.Since(start), n.ID, listed, len(f))
			}
		}
	}
}

// awaitEviction waits until no node lists any member, and checks that their heartbeats would be told so.
func (f fleet) awaitEviction(t *testing.T, c *harness.Cluster) {
	t.Helper()
	for _, n := range c.Nodes {
		harness.Eventually(t, func() error {
			if listed := f.listedBy(t, n); listed > 0 {
				return fmt.Errorf("%s still lists %d of %d", n.ID, listed, len(f))
			}
			return nil
		})
		harness.Check(t, answered(t, func() harness.Reply { return n.API().Renew(f[0].key) }).Want(http.StatusNotFound))
	}
}

// survivesOutage keeps the fleet silent for a while after the cluster's return, as real clients are between two
// heartbeats, and then expects that nobody is evicted.
func (f fleet) survivesOutage(t *testing.T, c *harness.Cluster) {
	t.Helper()
	f.silence()
	harness.Check(t, c.Start())
	time.Sleep(time.Second)
	f.resume()
	f.staysListed(t, c, fleetLease)
}
