// Package bridge makes a cluster one more peer of running Eureka servers, so that both show one registry.
//
// Eureka's batches come in at any node (inbound.go). The leader sends on what our own clients do (outbound.go), and
// never what came through the bridge. Neither direction is reliable, so the leader also compares the two sides
// (reconcile.go), and judges each difference by what happened to the instance last (ledger.go, verdict.go).
//
// Call New, and attach Extension to the same server.
package bridge

import (
	"context"
	"log/slog"
	"sync"
	"sync/atomic"
	"time"

	"example.com/eurekad/fsm"
	"example.com/eurekad/server"
)

// What the leases of Eureka's instances are renewed through. No node can have either as its id.
const (
	viaBatch = "(bridge)"
	viaPoll  = "(bridge, polled)" // Eureka did not tell us; we asked
)

// Carries reports whether a lease that was renewed through via is that of an instance on Eureka's side.
func Carries(via string) bool { return via == viaBatch || via == viaPoll }

// Config is the bridge's settings.
type Config struct {
	Peers []*Peer
	// Interval is the time between two comparisons with a peer's full list.
	Interval time.Duration
}

// Bridge is one node's part of the bridge.
type Bridge struct {
	config Config
	server *server.Server
	log    *slog.Logger
	ledger ledger
	term   atomic.Pointer[term] // nil unless this node leads
}

// term is what a leader holds in memory only.
type term struct {
	links              []*link
	received, repaired atomic.Uint64
}

// New returns the bridge of a node that is not yet running.
func New(s *server.Server, config Config) *Bridge {
	b := &Bridge{config: config, server: s, log: s.Config().Cluster.Log}
	b.ledger.rebuild(s.State())
	return b
}

const extensionName = "bridge"

// Extension returns what the server must attach.
func (b *Bridge) Extension() server.Extension {
	return server.Extension{
		Name: extensionName, Lead: b.lead, Changed: b.changed, Renewed: b.renewed, Unreachable: b.unreachable,
		Replaced: func() { b.ledger.rebuild(b.server.State()) },
		Report:   func() any { return b.status() },
	}
}

func (b *Bridge) newTerm() *term {
	t := new(term)
	for _, peer := range b.config.Peers {
		t.links = append(t.links, newLink(b, t, peer))
	}
	return t
}

// lead starts with empty queues. What the last leader had not sent, the first comparison finds.
func (b *Bridge) lead(ctx context.Context) {
	t := b.newTerm()
	b.term.Store(t)
	defer b.term.CompareAndSwap(t, nil)
	var tasks sync.WaitGroup
	for _, l := range t.links {
		tasks.Go(func() { l.send(ctx) })
		tasks.Go(func() { l.reconcile(ctx) })
		tasks.Go(func() { l.pollSilent(ctx) })
	}
	tasks.Wait()
}

func (b *Bridge) changed(changes []fsm.Change) {
	b.ledger.record(changes)
	t := b.term.Load()
	if t == nil {
		return
	}
	for i := range changes {
		t.pass(changes[i].Record, changes[i].By.Via, newsOf(&changes[i]))
	}
}

func (b *Bridge) renewed(record *fsm.Record, via string) {
	if t := b.term.Load(); t != nil {
		t.pass(record, via, renewed)
	}
}

// pass queues news for every peer, unless it came from one: they have told each other.
func (t *term) pass(record *fsm.Record, via string, n news) {
	if via == viaBatch {
		t.received.Add(1)
	}
	if Carries(via) || n == 0 {
		return
	}
	for _, l := range t.links {
		l.queue.add(record.Key(), n)
	}
}

// unreachable holds Eureka's instances while any peer is down: those that renewed there need time to find another.
func (b *Bridge) unreachable() []string {
	down := []string{viaBatch, viaPoll}
	t := b.term.Load()
	if t == nil {
		return down
	}
	for _, l := range t.links {
		if !l.reachable() {
			return down
		}
	}
	return nil
}
