package cluster

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"io"
	"math"
	"net"
	"slices"
	"strconv"
	"sync"
	"time"

	"github.com/hashicorp/raft"
)

// pingInterval is how often every node asks every member for its status.
const pingInterval = time.Second

// peerStatus is a node's answer to callStatus.
type peerStatus struct {
	Cluster  string // "" until it has joined
	Address  string
	Peers    []Peer `json:",omitempty"` // its --peers, until there has been a leader
	Term     uint64
	Leader   Peer
	Applied  uint64
	HasState bool

	Suspects            bool // that there is no leader; then the end of its log follows
	LastTerm, LastIndex uint64
}

func (n *Node) peerStatus() peerStatus {
	s := peerStatus{Cluster: n.network.hello(false).Cluster, Address: n.network.address, Applied: n.replica.applied.get(), HasState: n.HasState()}
	// Raft has not started while the node is joining, but a term may be on its disk.
	if r := n.raft.Load(); r == nil {
		s.Term, _ = n.store.GetUint64([]byte("CurrentTerm"))
	} else if s.Term, s.Suspects = r.CurrentTerm(), n.suspects(r); s.Suspects {
		s.LastTerm, s.LastIndex = lastEntry(r)
	}
	if s.Term <= 1 {
		s.Peers = n.config.Peers
	}
	if leader, found := n.member(n.view.Load().leader); found {
		s.Leader = leader.Peer
	}
	return s
}

func lastEntry(r *raft.Raft) (term, index uint64) {
	stats := r.Stats() // The only way to read these.
	number := func(name string) uint64 {
		value, _ := strconv.ParseUint(stats[name], 10, 64)
		return value
	}
	return max(number("last_log_term"), number("last_snapshot_term")), r.LastIndex()
}

type statusAnswer struct {
	id string
	peerStatus
	err error
}

func (n *Node) statusOf(ctx context.Context, id string) statusAnswer {
	ctx, cancel := context.WithTimeout(ctx, n.config.ElectionTimeout)
	defer cancel()
	answer := statusAnswer{id: id}
	reply, err := n.call(ctx, id, message{kind: uint8(callStatus)})
	if answer.err = err; err == nil {
		answer.err = json.Unmarshal(reply.data, &answer.peerStatus)
	}
	return answer
}

// askStatus asks several nodes at once.
func (n *Node) askStatus(ctx context.Context, ids []string) []statusAnswer {
	answers := make([]statusAnswer, len(ids))
	var calls sync.WaitGroup
	for i, id := range ids {
		calls.Go(func() { answers[i] = n.statusOf(ctx, id) })
	}
	calls.Wait()
	return answers
}

// pingPeers keeps what this node knows of the other members fresh, and logs when one stops or starts answering.
func (n *Node) pingPeers(ctx context.Context) {
	troubles := map[string]string{}
	for tick := time.Tick(pingInterval); ; {
		n.suggestAddresses()
		everyone := n.ids(func(raft.Server) bool { return true })
		for _, answer := range n.askStatus(ctx, everyone) {
			if answer.err == nil && answer.Cluster == "" {
				answer.err = errNotJoined
			}
			n.peers.pinged(answer)
			switch trouble := troubleOf(answer.err); {
			case ctx.Err() != nil, trouble == troubles[answer.id], trouble != "" && time.Since(n.started) < pingInterval:
			case trouble != "":
				troubles[answer.id] = trouble
				n.config.Log.Warn("member unreachable", "member", answer.id, "error", answer.err)
			default:
				delete(troubles, answer.id)
				n.config.Log.Info("member reachable", "member", answer.id)
			}
		}
		select {
		case <-tick:
		case <-ctx.Done():
			return
		}
	}
}

// troubleOf tells apart the causes that are worth a line each. The network's are one, as their texts keep changing.
func troubleOf(err error) string {
	switch _, network := errors.AsType[net.Error](err); {
	case err == nil:
		return ""
	case network, errors.Is(err, io.EOF):
		return "network"
	}
	return err.Error()
}

func (n *Node) suggestAddresses() {
	for _, server := range n.servers() {
		n.network.book.suggest(memberOf(server).Peer)
	}
}

// peers is what this node has heard from the others.
type peers struct {
	mu  sync.Mutex
	all map[string]*peer
}

type peer struct {
	heardAt     time.Time // by a ping or by Raft
	pingFailed  bool      // and nothing has been heard since
	checkedInAt time.Time
	status      peerStatus
	roundTrip   time.Duration
}

func newPeers() *peers { return &peers{all: map[string]*peer{}} }

func (p *peers) edit(id string, edit func(*peer)) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.all[id] == nil {
		p.all[id] = new(peer)
	}
	edit(p.all[id])
}

func (p *peers) get(id string) (known peer) {
	p.edit(id, func(p *peer) { known = *p })
	return known
}

func (p *peers) heard(id string) {
	p.edit(id, func(p *peer) { p.heardAt, p.pingFailed = time.Now(), false })
}

func (p *peers) checkedIn(id string) {
	p.edit(id, func(p *peer) { p.checkedInAt = time.Now() })
}

func (p *peers) pinged(answer statusAnswer) {
	p.edit(answer.id, func(p *peer) {
		if p.pingFailed = answer.err != nil; !p.pingFailed {
			p.heardAt, p.status = time.Now(), answer.peerStatus
		}
	})
}

func (p *peers) silence(id string) time.Duration {
	if at := p.get(id).heardAt; !at.IsZero() {
		return time.Since(at)
	}
	return math.MaxInt64
}

func (p *peers) answered(id string, roundTrip time.Duration) {
	p.edit(id, func(p *peer) { p.roundTrip = roundTrip })
}

func (p *peers) quickestFirst(ids []string) []string {
	slices.SortFunc(ids, func(a, b string) int { return cmp.Compare(p.get(a).roundTrip, p.get(b).roundTrip) })
	return ids
}
