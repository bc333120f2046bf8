package cluster

import (
	"cmp"
	"context"
	"errors"
	"net"
	"slices"
	"sync/atomic"
	"time"

	"github.com/hashicorp/raft"
)

// suspicion is a follower's own evidence that its leader is gone.
type suspicion struct {
	raised chan struct{}             // a link from the leader has broken
	goneAt atomic.Pointer[time.Time] // when a call to the leader last found it gone
}

func (n *Node) leaderLinkBroken(peer string) {
	if peer == n.view.Load().leader {
		signal(n.suspicion.raised)
	}
}

// suspects reports whether this node believes that there is no leader.
func (n *Node) suspects(r *raft.Raft) bool {
	heard, goneAt := r.LastContact(), n.suspicion.goneAt.Load()
	return r.State() != raft.Leader && (time.Since(heard) >= n.config.ElectionTimeout || goneAt != nil && goneAt.After(heard))
}

// hastenElections starts an election as soon as a majority suspects the leader. Raft's randomised timers would take up
// to three time-outs, even for a leader whose port refuses connections. One node's suspicion does nothing, and
// a false alarm on a majority costs one ordinary election.
func (n *Node) hastenElections(ctx context.Context) {
	const minPoll, maxPoll = 5 * time.Millisecond, 100 * time.Millisecond
	r, timer, poll := n.raft.Load(), time.NewTimer(0), minPoll
	for {
		select {
		case <-ctx.Done():
			return
		case <-n.suspicion.raised:
			n.probeLeader(ctx)
		case <-timer.C:
		}
		switch {
		case r.State() == raft.Leader:
			timer.Reset(n.config.ElectionTimeout)
		case !n.suspects(r):
			poll = minPoll
			timer.Reset(n.config.ElectionTimeout - time.Since(r.LastContact()))
		default:
			if r.State() == raft.Follower && n.shouldStand(ctx) && r.State() == raft.Follower && n.suspects(r) {
				self := raft.ServerID(n.config.ID)
				request := raft.TimeoutNowRequest{RPCHeader: raft.RPCHeader{ProtocolVersion: raft.ProtocolVersionMax, ID: []byte(self)}}
				_ = n.transport.TimeoutNow(self, raft.ServerAddress(self), &request, new(raft.TimeoutNowResponse)) // Raft's timers remain.
			}
			timer.Reset(poll)
			poll = min(poll*5/4, maxPoll)
		}
	}
}

// probeLeader calls the leader. Silence proves nothing; a refusal does, as does its own word that it does not lead.
func (n *Node) probeLeader(ctx context.Context) {
	leader := n.view.Load().leader
	if leader == "" || leader == n.config.ID {
		return
	}
	ctx, cancel := context.WithTimeout(ctx, n.config.ElectionTimeout/4)
	defer cancel()
	answer := n.statusOf(ctx, leader)
	if failure, ok := errors.AsType[net.Error](answer.err); ok && failure.Timeout() || answer.Leader.ID != "" {
		return
	}
	if now := time.Now(); n.view.Load().leader == leader {
		n.suspicion.goneAt.Store(&now)
	}
}

// shouldStand reports whether a majority of voters suspects the leader, and this node is the one of them to stand:
// it has the best log, and of equal logs the first id.
func (n *Node) shouldStand(ctx context.Context) bool {
	voters := n.voters()
	if !slices.Contains(voters, n.config.ID) {
		return false
	}
	own, needed := n.peerStatus(), len(voters)/2
	if own.Term <= 1 {
		needed = len(voters) - 1 // A first leader would turn a founder that is a moment late into a newcomer.
	}
	// The suspect is not asked, since it may be frozen.
	leader := n.view.Load().leader
	others := slices.DeleteFunc(voters, func(id string) bool { return id == n.config.ID || id == leader })
	ctx, cancel := context.WithTimeout(ctx, n.config.ElectionTimeout/4)
	defer cancel()
	for _, peer := range n.askStatus(ctx, others) {
		switch {
		case peer.err != nil, peer.Cluster == "":
		case !peer.Suspects:
			return false
		case cmp.Or(cmp.Compare(peer.LastTerm, own.LastTerm), cmp.Compare(peer.LastIndex, own.LastIndex), cmp.Compare(n.config.ID, peer.id)) > 0:
			return false
		default:
			needed--
		}
	}
	return needed <= 0
}
