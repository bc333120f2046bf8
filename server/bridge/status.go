package bridge

import (
	"cmp"
	"context"
	"slices"
	"time"

	"example.com/eurekad/eureka"
	"example.com/eurekad/fsm"
	"example.com/eurekad/server"
)

// Status is the leader's account of the bridge. Its counters start again with each leader.
type Status struct {
	Bridged int `json:"bridged"` // instances that renew on Eureka
	Polled  int `json:"polled"`  // those of them that we last heard of by asking, and not in a batch
	Direct  int `json:"direct"`  // instances that renew here

	Received uint64 `json:"received"` // writes and heartbeats from Eureka's batches
	Repaired uint64 `json:"repaired"` // differences that were mended, on either side

	Peers []PeerStatus `json:"peers"`
}

// PeerStatus describes the link to one Eureka server.
type PeerStatus struct {
	URL        string    `json:"url"`
	Reachable  bool      `json:"reachable"`
	Queued     int       `json:"queued"`
	Sent       uint64    `json:"sent"`
	Dropped    uint64    `json:"dropped"`
	Contacted  time.Time `json:"contacted,omitzero"`  // when it last took a batch
	Reconciled time.Time `json:"reconciled,omitzero"` // when the two registries were last compared
	Error      string    `json:"error,omitempty"`
}

// Ask returns the leader's Status, on any node. It is server.ErrNotFound if the leader runs no bridge.
func Ask(ctx context.Context, s *server.Server) (status Status, err error) {
	err = s.Ask(ctx, extensionName, &status)
	return status, err
}

func (b *Bridge) status() Status {
	t := b.term.Load()
	if t == nil { // The term has only just begun.
		t = b.newTerm()
	}
	status := Status{Received: t.received.Load(), Repaired: t.repaired.Load()}
	b.server.State().Leases(func(_ *fsm.Record, _ time.Duration, via string) {
		if via == viaPoll {
			status.Polled++
		}
		if Carries(via) {
			status.Bridged++
		} else {
			status.Direct++
		}
	})
	for _, l := range t.links {
		status.Peers = append(status.Peers, l.status())
	}
	return status
}

func (l *link) status() PeerStatus {
	status := PeerStatus{URL: l.peer.url, Reachable: l.reachable()}
	status.Queued, status.Dropped = l.queue.counts()
	l.mu.Lock()
	defer l.mu.Unlock()
	status.Sent, status.Contacted, status.Reconciled = l.sent, l.contacted, l.reconciled
	if err := cmp.Or(l.sendErr, l.reconcileErr, l.leftOut); err != nil {
		status.Error = err.Error()
	}
	return status
}

// Instance is one that renews on Eureka.
type Instance struct {
	App      string        `json:"app"`
	ID       string        `json:"id"`
	HostName string        `json:"hostName"`
	Status   eureka.Status `json:"status"`
	Renewed  time.Time     `json:"renewed"`
	Polled   bool          `json:"polled"`
	Peer     bool          `json:"peer"` // it is one of the Eureka servers, which register with each other
}

// Instances returns those that renew on Eureka, in the order of their keys.
func (b *Bridge) Instances() []Instance {
	instances := []Instance{}
	b.server.State().Leases(func(r *fsm.Record, _ time.Duration, via string) {
		if Carries(via) {
			isPeer := slices.ContainsFunc(b.config.Peers, func(p *Peer) bool { return p.is(&r.Instance) })
			instances = append(instances, Instance{r.App, r.ID, r.HostName, r.Status, time.UnixMilli(r.Renewed()).UTC(), via == viaPoll, isPeer})
		}
	})
	return instances
}
