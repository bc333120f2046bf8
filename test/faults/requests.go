package main

import (
	"fmt"
	"net/http"
	"strconv"
	"sync"
	"time"

	"example.com/eurekad/eureka"
	"example.com/eurekad/test/harness"
)

// duty is what a node owes its clients.
type duty int

const (
	mustAnswer duty = iota
	mayFail
	mustRefuse // it cannot reach a quorum
)

// spell is a node's duty for a time. A request is judged by it only if it began and ended within that time.
type spell struct{ duty }

// expect sets the duty of some nodes.
func (t *trial) expect(d duty, nodes ...*harness.Node) {
	for _, n := range nodes {
		t.duties[n].Store(&spell{d})
	}
}

func answered(r harness.Reply) bool {
	return r.Err == nil && (r.Status < http.StatusMultipleChoices || r.Status == http.StatusNotFound)
}

// ask makes a request, and judges the reply by the node's duty and by the revisions that earlier replies showed.
func (t *trial) ask(n *harness.Node, request func(harness.API) harness.Reply) harness.Reply {
	during, floor, start := t.duties[n].Load(), t.answers.revision(), time.Now()
	reply := request(n.API())
	took, steady := time.Since(start).Round(time.Millisecond), t.duties[n].Load() == during
	if !answered(reply) {
		if steady && during.duty == mustAnswer || reply.Err == nil && reply.Status != http.StatusServiceUnavailable {
			t.check(availability, fmt.Errorf("%s, after %v: %w", n.ID, took, reply.Want(http.StatusOK)))
		}
		return reply
	}
	if steady && during.duty == mustRefuse {
		t.check(refusal, fmt.Errorf("%s has no quorum: %w", n.ID, reply.Want(http.StatusServiceUnavailable)))
	}
	revision, err := strconv.ParseUint(reply.Header.Get(eureka.RevisionHeader), 10, 64)
	if err == nil && revision < floor {
		t.check(linearizability, fmt.Errorf("%s showed revision %d after %d had been read", n.ID, revision, floor))
	}
	t.answers.note(revision)
	return reply
}

// answers is what the replies so far say of the cluster.
type answers struct {
	mu      sync.Mutex
	count   int
	newest  uint64
	last    time.Time
	serving servingTime
}

// servingTime brackets how long the cluster has had a leader that serves. A client can tell that only by its answers.
type servingTime struct{ atLeast, atMost time.Duration }

func (a *answers) note(revision uint64) {
	a.mu.Lock()
	defer a.mu.Unlock()
	gap := time.Since(a.last)
	if gap < 100*time.Millisecond {
		a.serving.atLeast += gap
	}
	a.serving.atMost += min(gap, time.Second) // A leader takes up to so long to see that it has lost its majority.
	a.count, a.newest, a.last = a.count+1, max(a.newest, revision), time.Now()
}

func (a *answers) revision() uint64 {
	a.mu.Lock()
	defer a.mu.Unlock()
	return a.newest
}

func (a *answers) served() servingTime {
	a.mu.Lock()
	defer a.mu.Unlock()
	return a.serving
}
