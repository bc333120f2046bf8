package cluster

import (
	"errors"
	"io"
	"math/rand/v2"
	"slices"
	"sync"
	"time"

	"github.com/hashicorp/raft"
)

// transport is Raft's TCP transport with its defects worked around. It embeds the concrete type, because
// embedding the interface would turn pre-vote off.
type transport struct {
	*raft.NetworkTransport
	node *Node

	mu        sync.Mutex
	followers map[raft.ServerID]*follower
}

// follower is what a peer has acknowledged to this node as its leader.
type follower struct {
	probe   raft.AppendEntriesRequest // an append of nothing after its last entry, with the commit index that it knows
	pushing bool
}

// appendRetry is how soon a follower that is back hears from its leader. Raft alone backs off to ten seconds.
const appendRetry = 50 * time.Millisecond

// maxPool is how many idle connections Raft keeps to a peer.
const maxPool = 4

var errDiskStalled = errors.New("this leader's disk is stalled")

func newTransport(n *Node) *transport {
	return &transport{node: n, followers: map[raft.ServerID]*follower{},
		NetworkTransport: raft.NewNetworkTransportWithConfig(&raft.NetworkTransportConfig{
			Stream: n.stream, ServerAddressProvider: n.stream, Logger: raftLogger(n.config.Log),
			Timeout: max(networkTimeout, 2*n.config.ElectionTimeout), MaxPool: maxPool,
			MaxRPCsInFlight: 1, // A pipeline can wedge for good.
		})}
}

// SetHeartbeatHandler does nothing: heartbeats that are handled off Raft's main loop can make logs diverge.
func (*transport) SetHeartbeatHandler(func(raft.RPC)) {}

func (t *transport) AppendEntries(id raft.ServerID, target raft.ServerAddress, request *raft.AppendEntriesRequest, reply *raft.AppendEntriesResponse) error {
	lastIndex, lastTerm := request.PrevLogEntry, request.PrevLogTerm
	if n := len(request.Entries); n > 0 {
		lastIndex, lastTerm = request.Entries[n-1].Index, request.Entries[n-1].Term
	}
	// A follower would commit whatever it has up to that index, even entries that this append has not confirmed.
	request.LeaderCommitIndex = min(request.LeaderCommitIndex, lastIndex)

	heartbeat := lastIndex == 0
	err := t.send(id, target, request, reply)
	for err != nil && !heartbeat && sleep(t.node.stream.ctx, appendRetry) && t.replicates(id, request.Term) {
		err = t.send(id, target, request, reply)
	}
	if err == nil && reply.Success && !heartbeat {
		probe := *request
		probe.Entries, probe.PrevLogEntry, probe.PrevLogTerm = nil, lastIndex, lastTerm
		t.acknowledged(id, probe)
	}
	return err
}

func (t *transport) send(id raft.ServerID, target raft.ServerAddress, request *raft.AppendEntriesRequest, reply *raft.AppendEntriesResponse) error {
	// Raft sends heartbeats apart from its main loop, so a leader with a hung disk would lead for ever.
	if t.node.store.stalledFor() > t.node.config.ElectionTimeout/2 {
		return errDiskStalled
	}
	err := t.redial(func() error { return t.NetworkTransport.AppendEntries(id, target, request, reply) })
	if err == nil {
		t.node.peers.heard(string(id))
	}
	return err
}

// redial repeats a call that failed on an idle connection from before the peer's restart. Raft asks for a vote
// only once, so such a connection would cost a whole election.
func (t *transport) redial(call func() error) error {
	for start, tries := time.Now(), 0; ; tries++ {
		if err := call(); err == nil || errors.Is(err, errNoConnection) || tries == maxPool || time.Since(start) > t.node.config.ElectionTimeout {
			return err
		}
	}
}

func (t *transport) RequestVote(id raft.ServerID, target raft.ServerAddress, request *raft.RequestVoteRequest, reply *raft.RequestVoteResponse) error {
	return t.redial(func() error { return t.NetworkTransport.RequestVote(id, target, request, reply) })
}

func (t *transport) TimeoutNow(id raft.ServerID, target raft.ServerAddress, request *raft.TimeoutNowRequest, reply *raft.TimeoutNowResponse) error {
	return t.redial(func() error { return t.NetworkTransport.TimeoutNow(id, target, request, reply) })
}

// InstallSnapshot reports a failure only once the follower answers again, so that Raft's back-off stays short.
func (t *transport) InstallSnapshot(id raft.ServerID, target raft.ServerAddress, request *raft.InstallSnapshotRequest, reply *raft.InstallSnapshotResponse, data io.Reader) error {
	err := t.NetworkTransport.InstallSnapshot(id, target, request, reply, data)
	for failed := time.Now(); err != nil && t.replicates(id, request.Term) && t.node.peers.get(string(id)).heardAt.Before(failed); {
		if !sleep(t.node.stream.ctx, appendRetry) {
			break
		}
	}
	return err
}

func (t *transport) leads(term uint64) bool {
	r := t.node.raft.Load()
	return r != nil && r.State() == raft.Leader && r.CurrentTerm() == term
}

func (t *transport) replicates(id raft.ServerID, term uint64) bool {
	return t.leads(term) && slices.ContainsFunc(t.node.servers(), func(s raft.Server) bool { return s.ID == id })
}

func (t *transport) acknowledged(id raft.ServerID, probe raft.AppendEntriesRequest) {
	t.mu.Lock()
	if f := t.followers[id]; f == nil {
		t.followers[id] = &follower{probe: probe}
	} else {
		f.probe = probe
	}
	t.mu.Unlock()
	t.pushCommit()
}

// pushCommit tells followers of a commit now. Raft would leave it to the next append, up to 100 ms later,
// and their reads and writes would wait as long.
func (t *transport) pushCommit() {
	t.mu.Lock()
	defer t.mu.Unlock()
	for id, f := range t.followers {
		if f.pushing || t.node.raft.Load() == nil {
			continue
		}
		commit := min(t.node.raft.Load().CommitIndex(), f.probe.PrevLogEntry)
		if commit <= f.probe.LeaderCommitIndex || !t.leads(f.probe.Term) {
			continue
		}
		f.probe.LeaderCommitIndex, f.pushing = commit, true
		go func(probe raft.AppendEntriesRequest) {
			_ = t.send(id, raft.ServerAddress(id), &probe, new(raft.AppendEntriesResponse)) // Raft's next append makes up for it.
			t.mu.Lock()
			f.pushing = false
			t.mu.Unlock()
			t.pushCommit()
		}(f.probe)
	}
}

// RequestPreVote goes on asking while the campaign lasts. Raft asks once and then sits out its time-out, although
// the peer may be back, or have given up on the old leader, a moment later.
func (t *transport) RequestPreVote(id raft.ServerID, target raft.ServerAddress, request *raft.RequestPreVoteRequest, reply *raft.RequestPreVoteResponse) error {
	for end := time.Now().Add(t.node.raftTimeout()); ; {
		*reply = raft.RequestPreVoteResponse{}
		err := t.redial(func() error { return t.NetworkTransport.RequestPreVote(id, target, request, reply) })
		if err == nil && (reply.Granted || reply.Term > request.Term) || time.Now().After(end) {
			return err
		}
		// Two candidates that ask in step would split the vote.
		if r := t.node.raft.Load(); !sleep(t.node.stream.ctx, appendRetry+rand.N(4*appendRetry)) || r == nil || r.State() != raft.Candidate {
			return err
		}
	}
}

func (t *transport) acknowledgedBy(id string) uint64 {
	t.mu.Lock()
	defer t.mu.Unlock()
	if f := t.followers[raft.ServerID(id)]; f != nil {
		return f.probe.PrevLogEntry
	}
	return 0
}
