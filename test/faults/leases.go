package main

import (
	"context"
	"crypto/rand"
	"fmt"
	"net/http"
	"slices"
	"time"

	"example.com/eurekad/eureka"
	"example.com/eurekad/test/harness"
)

var (
	renewalInterval = time.Duration(harness.ShortLease.RenewalInterval) * time.Second
	threeLeases     = 3 * time.Duration(harness.ShortLease.Duration) * time.Second
	// Expiry may take a second, and a lost leader takes with it up to a second of the lease clock.
	deadLimit = threeLeases + 2*time.Second
)

// roamer is a client with several URLs. As Eureka's does, it stays with a node until that one fails it.
type roamer struct {
	t     *trial
	nodes []*harness.Node
}

func (r *roamer) ask(request func(harness.API) harness.Reply) (reply harness.Reply) {
	for range len(r.nodes) {
		if reply = r.t.ask(r.nodes[0], request); answered(reply) {
			break
		}
		r.nodes = slices.Concat(r.nodes[1:], r.nodes[:1])
	}
	return reply
}

// enrol registers a new instance with the shortest lease.
func (r *roamer) enrol(app string) (key eureka.Key, ok bool) {
	in := harness.Instance(app, rand.Text())
	in.Lease = harness.ShortLease
	return in.Key(), answered(r.ask(func(api harness.API) harness.Reply { return api.Register(in) }))
}

// keepAlive runs an instance that renews through these nodes. One that is tied to a single node relies on the hold for
// an unreachable member, and is rightly evicted if that node is away for three leases.
func (t *trial) keepAlive(ctx context.Context, nodes ...*harness.Node) {
	client := roamer{t, nodes}
	var key eureka.Key
	var registered bool
	var heard servingTime
	for start := (time.Time{}); sleep(ctx, renewalInterval-time.Since(start)); {
		start = time.Now()
		sent := t.answers.served()
		if !registered {
			key, registered = client.enrol("alive")
			heard = sent
			continue
		}
		switch client.ask(func(api harness.API) harness.Reply { return api.Renew(key) }).Status {
		case http.StatusOK:
			heard = sent
			t.tally(func(r *report) { r.renewals++ })
		case http.StatusNotFound:
			if silence := t.answers.served().atMost - heard.atMost; silence < threeLeases {
				t.check(liveStay, fmt.Errorf("%s, renewing through %d nodes from %s on, was evicted within %v of serving time",
					key.ID, len(nodes), nodes[0].ID, silence.Round(time.Millisecond)))
			}
			registered = false
		}
	}
}

// abandon registers an instance that never renews, and returns a function that follows it until it is gone.
func (t *trial) abandon() (follow func(context.Context)) {
	client := roamer{t, t.Nodes}
	key, registered := client.enrol("dead")
	born := t.answers.served()
	return func(ctx context.Context) {
		for registered && sleep(ctx, 250*time.Millisecond) {
			age := t.answers.served().atLeast - born.atLeast
			switch client.ask(func(api harness.API) harness.Reply { return api.Read(key) }).Status {
			case http.StatusNotFound:
				t.tally(func(r *report) { r.expired++ })
				return
			case http.StatusOK:
				t.tally(func(r *report) { r.oldestDead = max(r.oldestDead, age) })
				if age > deadLimit {
					t.check(deadGo, fmt.Errorf("%s is still listed after %v of serving time", key.ID, age.Round(time.Millisecond)))
					return
				}
			}
		}
	}
}
