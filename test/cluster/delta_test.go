package cluster

import (
	"context"
	"fmt"
	"math/rand/v2"
	"net/http"
	"sync"
	"testing"
	"time"

	"example.com/eurekad/eureka"
	"example.com/eurekad/test/harness"
)

// deltaClient starts from an empty registry and never fetches in full.
type deltaClient struct {
	mu      sync.Mutex
	cache   instances
	version int64
	fetches int
}

// fetch applies one delta, and checks it as real clients do. A refusal changes nothing.
func (d *deltaClient) fetch(n *harness.Node, format eureka.Format) error {
	d.mu.Lock()
	defer d.mu.Unlock()
	reply := n.API().Get("apps/delta", "Accept: "+format.MediaType())
	if refused(reply) {
		return nil
	}
	delta, err := reply.List()
	if err != nil {
		return err
	}
	if delta.Version < d.version {
		return fmt.Errorf("%s went back from version %d to %d", n.ID, d.version, delta.Version)
	}
	if delta.Version > d.version { // The Python client skips a version that it knows.
		for key, in := range content(delta) {
			if d.cache[key] = in; in.Action == eureka.Deleted {
				delete(d.cache, key)
			}
		}
	}
	d.version = delta.Version
	d.fetches++
	var counts eureka.Counts
	for _, in := range d.cache {
		counts[in.Status]++
	}
	if counts.Hash() != delta.Hash {
		return fmt.Errorf("version %d from %s has the hash %s, and the client counts %s", d.version, n.ID, delta.Hash, counts.Hash())
	}
	return nil
}

func (d *deltaClient) follow(ctx context.Context, t *testing.T, nodes []*harness.Node) {
	for i := 0; ctx.Err() == nil; i++ {
		if err := d.fetch(nodes[i%len(nodes)], eureka.Format(i%2)); err != nil {
			t.Error(err)
			return
		}
		time.Sleep(30 * time.Millisecond)
	}
}

// matches compares the cache with a node's full list, which says more than the hash can.
func (d *deltaClient) matches(t *testing.T, n *harness.Node) error {
	reply := get(t, n, "apps")
	full, err := reply.List()
	harness.Check(t, err)
	harness.Check(t, d.fetch(n, eureka.JSON))
	d.mu.Lock()
	defer d.mu.Unlock()
	if revision := reply.Header.Get(eureka.RevisionHeader); revision != fmt.Sprint(d.version) {
		return fmt.Errorf("%s is at revision %s, and the client at %d", n.ID, revision, d.version) // An expiry came between.
	}
	harness.Check(t, d.cache.equal(content(full)))
	return nil
}

// churn makes random writes to random nodes. Half of the registrations soon expire.
func churn(t *testing.T, random *rand.Rand, nodes []*harness.Node, writes int) {
	for range writes {
		in := harness.Instance(fmt.Sprint("app", random.IntN(5)), fmt.Sprint("id", random.IntN(6)))
		in.Status = eureka.Statuses[random.IntN(len(eureka.Statuses))]
		if random.IntN(2) == 0 {
			in.Lease = harness.ShortLease
		}
		api, kind := nodes[random.IntN(len(nodes))].API(), random.IntN(8)
		var reply harness.Reply
		switch kind {
		case 0:
			reply = api.Cancel(in.Key())
		case 1:
			reply = api.Override(in.Key(), in.Status)
		case 2:
			reply = api.DeleteOverride(in.Key())
		case 3, 4:
			reply = api.SetMetadata(in.Key(), "number", fmt.Sprint(random.Int()))
		default:
			reply = api.Register(in)
		}
		if !refused(reply) && reply.Status != http.StatusNotFound && reply.Status/100 != 2 {
			t.Error(reply.Want(http.StatusOK))
		}
		time.Sleep(10 * time.Millisecond)
	}
}

func TestClientThatOnlyAppliesDeltasStaysExact(t *testing.T) {
	t.Parallel()
	c := harness.Start(t, 3, "--delta-retention", "8s")
	client, random := &deltaClient{cache: instances{}}, rand.New(rand.NewPCG(1, 2))
	var running sync.WaitGroup
	t.Cleanup(running.Wait)
	running.Go(func() { client.follow(t.Context(), t, c.Nodes) })
	compare := func() {
		for _, n := range c.Nodes {
			harness.Eventually(t, func() error { return client.matches(t, n) })
		}
	}

	for _, depose := range []func(*harness.Node){
		func(n *harness.Node) { n.Kill() },
		func(n *harness.Node) { harness.Check(t, n.Stop()) },
		func(n *harness.Node) { n.Kill() },
	} {
		churn(t, random, c.Nodes, 60)
		old, done := leader(t, c), make(chan struct{})
		running.Go(func() {
			defer close(done)
			churn(t, random, c.Nodes, 120)
		})
		depose(old)
		leader(t, c)
		<-done
		harness.Check(t, c.Start())
		compare()
	}

	harness.Eventually(t, func() error { return list(t, c.Nodes[0], "apps/delta").equal(nil) })
	compare()
	client.mu.Lock()
	defer client.mu.Unlock()
	if client.version < 100 || len(client.cache) == 0 {
		t.Errorf("too little happened: %d changes left %d instances", client.version, len(client.cache))
	}
	t.Logf("%d deltas followed %d changes", client.fetches, client.version)
}
