package cluster

import (
	"context"
	"fmt"
	"sync"
	"time"

	"github.com/hashicorp/raft"

	"example.com/eurekad/pack"
)

// view is who leads, as far as this node knows. Its context ends when that changes.
type view struct {
	leader string
	term   uint64
	ctx    context.Context
	end    context.CancelFunc
	ready  chan struct{} // closed when this node leads, and has applied every earlier term

	began    time.Time
	ledUntil time.Time // when this node last led, or else when it started
}

func newView(ctx context.Context, leader string, term uint64) *view {
	ctx, end := context.WithCancel(ctx)
	return &view{leader, term, ctx, end, make(chan struct{}), time.Now(), time.Now()}
}

// followLeaders keeps the view up to date, and runs this node's terms as leader, one after the other.
func (n *Node) followLeaders(ctx context.Context) {
	r, changed := n.raft.Load(), make(chan raft.Observation, 1)
	r.RegisterObserver(raft.NewObserver(changed, false, func(o *raft.Observation) bool {
		_, ok := o.Data.(raft.LeaderObservation)
		return ok
	}))
	var leading sync.WaitGroup
	defer leading.Wait()
	for {
		_, leader := r.LeaderWithID()
		if old, term := n.view.Load(), r.CurrentTerm(); old.leader != string(leader) || old.term != term {
			v := newView(ctx, string(leader), term)
			if old.leader != n.config.ID {
				v.ledUntil = old.ledUntil
			}
			n.view.Store(v)
			old.end()
			leading.Wait()
			if v.leader != "" {
				n.config.Log.Info("leader elected", "leader", v.leader, "term", v.term)
			} else if old.leader != "" {
				n.config.Log.Warn("leader lost", "leader", old.leader, "term", old.term)
			}
			if v.leader == n.config.ID {
				leading.Go(func() { n.lead(v) })
			} else if v.leader != "" {
				leading.Go(func() { n.checkIn(v) })
			}
		}
		select {
		case <-changed:
		case <-ctx.Done():
			return
		}
	}
}

func (n *Node) lead(v *view) {
	// An entry of no commands is the barrier: once it is applied, so is everything that any leader committed.
	if _, err := n.propose(v, nil); err != nil {
		return
	}
	n.noteState()
	work := n.machine.Promote(v.term)
	close(v.ready)
	var tending sync.WaitGroup
	defer tending.Wait()
	tending.Go(func() { n.tendMembers(v) })
	tending.Go(func() { n.resignIfDeaf(v) })
	work(v.ctx)
}

// awaitLead returns nil if this node leads in the view, once it is ready to.
func (n *Node) awaitLead(v *view) error {
	if v.leader == n.config.ID {
		select {
		case <-v.ready:
			return nil
		case <-v.ctx.Done():
		}
	}
	return errNotLeader
}

// Propose commits a leader's own commands, which must be safe to repeat. It fails only when the term is over.
func (n *Node) Propose(term uint64, commands ...[]byte) ([]byte, error) {
	if v := n.view.Load(); v.leader == n.config.ID && v.term == term {
		return n.propose(v, commands)
	}
	return nil, errNotLeader
}

func (n *Node) propose(v *view, commands [][]byte) ([]byte, error) {
	data := pack.Append(nil, (&entry{commands: commands}).layout)
	for {
		if reply, err := n.commit(v, data); err == nil {
			return reply.data, nil
		} else if !sleep(v.ctx, retryDelay) {
			return nil, err
		}
	}
}

// commit returns the index and results of an entry. After an error the entry may or may not take effect.
func (n *Node) commit(v *view, data []byte) (message, error) {
	var future raft.ApplyFuture
	start := time.Now()
	err := await(v.ctx, func() raft.Future {
		future = n.raft.Load().Apply(data, Patience)
		return future
	})
	if err != nil {
		return message{}, err
	}
	// An entry takes the term in which Raft dequeues it, and this node may have been elected again by then.
	outcome := future.Response().(outcome)
	if outcome.term != v.term {
		return message{}, errNotLeader
	}
	if n.config.OnCommit != nil {
		n.config.OnCommit(time.Since(start))
	}
	return message{index: future.Index(), data: outcome.results}, nil
}

// hedgeDelay is how long a confirmation waits for the voters that answered last time, before it asks the rest too.
const hedgeDelay = 20 * time.Millisecond

// confirm returns nil if this node still led in the view at some moment after the call began: a majority of voters
// has since said that it knows no later term. Witness, if not "", is a peer whose request has just said so.
//
// Raft's VerifyLeader will not do, as it counts non-voters, and answers to heartbeats that were sent before.
func (n *Node) confirm(v *view, witness string) error {
	voters := n.voters()
	needed, others := len(voters)/2+1, voters[:0]
	for _, id := range voters {
		if id == n.config.ID || id == witness {
			needed--
		} else {
			others = append(others, id)
		}
	}
	if needed > 0 {
		if err := n.gatherTerms(v, n.peers.quickestFirst(others), needed); err != nil {
			return err
		}
	}
	if r := n.raft.Load(); r.State() != raft.Leader || r.CurrentTerm() != v.term {
		return errNotLeader
	}
	return nil
}

func (n *Node) gatherTerms(v *view, voters []string, needed int) error {
	answers, asked := make(chan bool, len(voters)), 0
	askUpTo := func(count int) {
		for ; asked < count; asked++ {
			go func(id string) {
				// It may outlive the round: cancelling it would cost its connection.
				ctx, cancel := context.WithTimeout(v.ctx, n.config.ElectionTimeout)
				defer cancel()
				start := time.Now()
				n.peers.answered(id, time.Hour) // until it does
				reply, err := n.call(ctx, id, message{kind: uint8(callTerm)})
				if err == nil {
					n.peers.answered(id, time.Since(start))
				}
				answers <- err == nil && reply.index <= v.term
			}(voters[asked])
		}
	}
	hedge := time.NewTimer(hedgeDelay)
	defer hedge.Stop()
	askUpTo(needed)
	for agreed, refused := 0, 0; agreed < needed; {
		select {
		case <-hedge.C:
			askUpTo(len(voters))
		case agrees := <-answers:
			if agrees {
				agreed++
			} else if refused++; len(voters)-refused < needed {
				return fmt.Errorf("%w: a majority does not confirm it", errNotLeader)
			} else {
				askUpTo(len(voters))
			}
		}
	}
	return nil
}

// AskLeader hands a request to Serve of the leader's Machine. The leader is not confirmed.
func (n *Node) AskLeader(ctx context.Context, request []byte) ([]byte, error) {
	if n.Stranded() {
		return nil, errStranded
	}
	reply, err := n.callLeader(ctx, time.Now().Add(Patience), func() message { return message{kind: uint8(callMachine), data: request} })
	return reply.data, err
}

// Resign hands leadership to a voter that is known to be alive, if this node leads and there is one.
func (n *Node) Resign() {
	v := n.view.Load()
	if successor := n.successor(); v.leader == n.config.ID && successor != "" {
		if err := n.transfer(v, successor); err != nil {
			n.config.Log.Warn("could not hand over leadership", "to", successor, "error", err)
		}
	}
}

// successor returns the voter that has acknowledged most of the log among those just heard from, or "".
func (n *Node) successor() (best string) {
	bestIndex := uint64(0)
	for _, id := range n.voters() {
		if index := n.transport.acknowledgedBy(id); id != n.config.ID && n.justHeard(id) && index >= bestIndex {
			best, bestIndex = id, index
		}
	}
	return best
}

func (n *Node) transfer(v *view, to string) error {
	err := await(v.ctx, func() raft.Future {
		return n.raft.Load().LeadershipTransferToServer(raft.ServerID(to), raft.ServerAddress(to))
	})
	if v.ctx.Err() != nil {
		return nil
	}
	return err
}
