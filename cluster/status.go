package cluster

import (
	"slices"
	"strings"

	"github.com/hashicorp/raft"
)

// Status is the cluster as one node knows it.
type Status struct {
	Node    string   `json:"node"`
	Leader  string   `json:"leader"` // "" for none
	Term    uint64   `json:"term"`
	Index   uint64   `json:"index"` // the last entry that this node has applied
	Members []Member `json:"members"`
}

// Member is one node of the cluster.
type Member struct {
	Peer
	Voter     bool   `json:"voter"`
	Replica   bool   `json:"replica,omitempty"` // it is meant never to vote
	Reachable bool   `json:"reachable"`
	Index     uint64 `json:"index"` // the last entry that it had applied when it was last asked, about a second ago
	Lag       uint64 `json:"lag"`   // how many entries it was behind then
}

// replicaMark follows a read replica's address in Raft's configuration, so that the two change together.
const replicaMark = "/replica"

func memberOf(server raft.Server) Member {
	address, replica := strings.CutSuffix(string(server.Address), replicaMark)
	return Member{Peer: Peer{string(server.ID), address}, Voter: server.Suffrage == raft.Voter, Replica: replica}
}

func (m Member) raftAddress() raft.ServerAddress {
	if m.Replica {
		return raft.ServerAddress(m.Address + replicaMark)
	}
	return raft.ServerAddress(m.Address)
}

// servers returns Raft's latest configuration, which must not be changed.
func (n *Node) servers() []raft.Server {
	if r := n.raft.Load(); r != nil {
		return r.GetConfiguration().Configuration().Servers
	}
	return nil
}

func (n *Node) member(id string) (Member, bool) {
	servers := n.servers()
	if i := slices.IndexFunc(servers, func(s raft.Server) bool { return string(s.ID) == id }); i >= 0 {
		return memberOf(servers[i]), true
	}
	return Member{}, false
}

func (n *Node) ids(keep func(raft.Server) bool) (ids []string) {
	for _, server := range n.servers() {
		if keep(server) {
			ids = append(ids, string(server.ID))
		}
	}
	return ids
}

func (n *Node) voters() []string {
	return n.ids(func(s raft.Server) bool { return s.Suffrage == raft.Voter })
}

func (n *Node) onlyVoter() bool {
	return n.config.lone() || !slices.ContainsFunc(n.servers(), func(s raft.Server) bool {
		return s.Suffrage == raft.Voter && string(s.ID) != n.config.ID
	})
}

// reachable goes by Raft's heartbeats on a leader, and by pings elsewhere.
func (n *Node) reachable(id string) bool {
	limit := n.config.ElectionTimeout
	if n.view.Load().leader != n.config.ID {
		limit += pingInterval
	}
	return id == n.config.ID || n.peers.silence(id) < limit && !n.peers.get(id).pingFailed
}

// Status returns what this node knows, without asking any other.
func (n *Node) Status() Status {
	v := n.view.Load()
	s := Status{Node: n.config.ID, Leader: v.leader, Index: n.replica.applied.get(), Members: []Member{}}
	servers := n.firstVoters().Servers
	r := n.raft.Load()
	if r != nil {
		servers, s.Term = n.servers(), r.CurrentTerm()
		if n.suspects(r) || n.Stranded() {
			s.Leader = ""
		}
	}
	// Indexes from one round of pings are compared, or a busy cluster would seem to lag by a second's writes.
	newest := uint64(0)
	for _, server := range servers {
		m := memberOf(server)
		m.Voter, m.Reachable, m.Index = m.Voter && r != nil, n.reachable(m.ID), n.peers.get(m.ID).status.Applied
		s.Members, newest = append(s.Members, m), max(newest, m.Index)
	}
	for i := range s.Members {
		s.Members[i].Lag = newest - s.Members[i].Index
	}
	slices.SortFunc(s.Members, func(a, b Member) int { return strings.Compare(a.ID, b.ID) })
	return s
}

// Identity returns the cluster's random name, or "" before the node has joined it.
func (n *Node) Identity() string { return n.network.hello(false).Cluster }
