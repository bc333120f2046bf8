package cluster

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/hashicorp/raft"
)

// MemberAction is what to do with a member.
type MemberAction string

// The actions.
const (
	AddVoter   MemberAction = "add"         // add it without a vote, which it gets once it has caught up
	AddReplica MemberAction = "add-replica" // add it as a read replica, which never votes
	Remove     MemberAction = "remove"
	Lead       MemberAction = "lead" // hand leadership to it, or with no id to any voter

	admit MemberAction = "admit" // a node with an empty disk asks for this
)

// MemberChange is one change. Only the adding actions need an address.
type MemberChange struct {
	Action MemberAction `json:"action"`
	Peer
}

// ChangeMembers has the leader make a change. One that would lose the quorum is ErrRefused.
func (n *Node) ChangeMembers(ctx context.Context, change MemberChange) error {
	if n.Stranded() {
		return errStranded
	}
	if change.Action == admit {
		return fmt.Errorf("%w: only a node can ask to be admitted", ErrRefused)
	}
	if change.Action == Lead && change.ID == "" { // Chosen once, or every new leader would pass it on.
		if change.ID = n.otherVoter(); change.ID == "" {
			return fmt.Errorf("%w: no other voter is reachable", ErrRefused)
		}
	}
	request := jsonMessage(callMembers, change)
	_, err := n.callLeader(ctx, time.Now().Add(2*Patience), func() message { return request })
	return err
}

func (n *Node) otherVoter() string {
	for _, id := range n.voters() {
		if id != n.view.Load().leader && n.reachable(id) {
			return id
		}
	}
	return ""
}

func (n *Node) changeMembers(v *view, change MemberChange) error {
	n.membersMu.Lock()
	defer n.membersMu.Unlock()
	if err := n.confirm(v, ""); err != nil {
		return err
	}
	m, known := n.member(change.ID)
	switch {
	case change.Action == admit:
		return n.admit(v, change.Peer)
	case change.Action == AddVoter, change.Action == AddReplica:
		return n.add(v, Member{Peer: change.Peer, Replica: change.Action == AddReplica})
	case !known:
		return fmt.Errorf("%w: %q", ErrNoSuchMember, change.ID)
	case change.Action == Remove:
		return n.remove(v, m)
	case change.Action != Lead:
		return fmt.Errorf("%w: %q is not an action", ErrRefused, change.Action)
	case m.ID == n.config.ID:
		return nil
	case !m.Voter || !n.reachable(m.ID):
		return fmt.Errorf("%w: %s is not a reachable voter", ErrRefused, m.ID)
	}
	return n.passOn(v, m.ID)
}

// passOn transfers leadership, and has the caller repeat its request at the new leader.
func (n *Node) passOn(v *view, to string) error {
	if err := n.transfer(v, to); err != nil {
		return err
	}
	return errNotLeader
}

func (n *Node) add(v *view, m Member) error {
	if n.config.lone() {
		return fmt.Errorf("%w: %w; restart it with --peers naming itself, and --cluster-key-file", ErrRefused, errLone)
	}
	if err := m.check(); err != nil {
		return fmt.Errorf("%w: %w", ErrRefused, err)
	}
	for _, server := range n.servers() {
		switch other := memberOf(server); {
		case other.ID == m.ID && other.Voter && m.Replica:
			return fmt.Errorf("%w: %s is a voter; remove it first", ErrRefused, m.ID)
		case other.ID != m.ID && other.Address == m.Address:
			return fmt.Errorf("%w: %s is the address of %s", ErrRefused, m.Address, other.ID)
		}
	}
	n.network.book.suggest(m.Peer)
	// For a member that has a vote, this changes only the address.
	return n.reconfigure(v, "member added", m, func(r *raft.Raft) raft.Future {
		return r.AddNonvoter(raft.ServerID(m.ID), m.raftAddress(), 0, Patience)
	})
}

// admit lets in a node with an empty disk, if it is a member or among this leader's --peers. It has no vote afterwards.
func (n *Node) admit(v *view, peer Peer) error {
	m, known := n.member(peer.ID)
	switch {
	case !known && n.config.address(peer.ID) == "":
		return fmt.Errorf("%w: it is not a member; run `eurekad members add %s=%s`", ErrRefused, peer.ID, peer.Address)
	case !known:
		return n.add(v, Member{Peer: peer})
	case peer.ID == n.config.ID:
		return fmt.Errorf("%w: %s is the id of the leader", ErrRefused, peer.ID)
	}
	if err := n.checkQuorumWithout(m); err != nil {
		return err
	}
	// Also for one that has no vote: the change that took it away may not be committed yet, and this waits for it.
	return n.reconfigure(v, "member has an empty disk, and no vote until it has caught up", m, func(r *raft.Raft) raft.Future {
		return r.DemoteVoter(raft.ServerID(m.ID), 0, Patience)
	})
}

func (n *Node) remove(v *view, m Member) error {
	if err := n.checkQuorumWithout(m); err != nil {
		return err
	}
	if m.ID == n.config.ID {
		return n.passOn(v, n.successor())
	}
	return n.reconfigure(v, "member removed", m, func(r *raft.Raft) raft.Future {
		return r.RemoveServer(raft.ServerID(m.ID), 0, Patience)
	})
}

// checkQuorumWithout asks the voters now: one that died a moment ago still looks reachable.
func (n *Node) checkQuorumWithout(m Member) error {
	rest, alive := slices.DeleteFunc(n.voters(), func(id string) bool { return id == m.ID }), 0
	if len(rest) == 0 {
		return fmt.Errorf("%w: %s is the only voter", ErrRefused, m.ID)
	}
	for _, answer := range n.askStatus(n.view.Load().ctx, rest) {
		if answer.err == nil && answer.Cluster != "" {
			alive++
		}
	}
	if alive <= len(rest)/2 {
		return fmt.Errorf("%w: without %s the cluster would lose its quorum, with %d of %d voters reachable", ErrRefused, m.ID, alive, len(rest))
	}
	return nil
}

func (n *Node) reconfigure(v *view, what string, m Member, change func(*raft.Raft) raft.Future) error {
	err := await(v.ctx, func() raft.Future { return change(n.raft.Load()) })
	if err == nil {
		n.config.Log.Info(what, "member", m.ID, "address", m.Address)
	}
	return err
}

// tendMembers gives the vote to members that have caught up, and notes the new address of those that have moved.
func (n *Node) tendMembers(v *view) {
	warned := 0
	for delay := time.Duration(0); sleep(v.ctx, delay); {
		delay = pingInterval
		settled := true
		for _, server := range n.servers() {
			m := memberOf(server)
			waiting, claimed := !m.Voter && !m.Replica, n.peers.get(m.ID).status.Address
			if n.reachable(m.ID) && (waiting || claimed != "" && claimed != m.Address) {
				n.tend(v, m.ID)
			}
			if waiting {
				delay, settled = 5*retryDelay, false
			}
		}
		if voters := len(n.voters()); settled && voters != warned {
			if warned = voters; voters%2 == 0 {
				n.config.Log.Warn(EvenVotersWarning(voters))
			}
		}
	}
}

// EvenVotersWarning says what is wrong with an even number of voters.
func EvenVotersWarning(voters int) string {
	return fmt.Sprintf("%d voters is an even number, and survives no more failures than %d would: add or remove one", voters, voters-1)
}

// tend goes by a status that is asked for under the lock, since an older one may be from before the member was wiped.
func (n *Node) tend(v *view, id string) {
	n.membersMu.Lock()
	defer n.membersMu.Unlock()
	committed := n.raft.Load().CommitIndex()
	m, known := n.member(id)
	status := n.statusOf(v.ctx, id)
	if !known || status.err != nil || status.Cluster == "" {
		return
	}
	var err error
	if m.Address != status.Address {
		m.Address = status.Address
		err = n.reconfigure(v, "member moved", m, func(r *raft.Raft) raft.Future {
			return r.AddNonvoter(raft.ServerID(id), m.raftAddress(), 0, Patience)
		})
	} else if !m.Voter && !m.Replica && status.HasState && status.Applied+caughtUpWithin >= committed {
		err = n.reconfigure(v, "member has caught up, and votes", m, func(r *raft.Raft) raft.Future {
			return r.AddVoter(raft.ServerID(id), m.raftAddress(), 0, Patience)
		})
	}
	if err != nil && v.ctx.Err() == nil {
		n.config.Log.Warn("could not update a member", "member", id, "error", err)
	}
}

// caughtUpWithin is how many entries a member may trail by and get its vote. Under load it is never level.
const caughtUpWithin = 64
