package cluster

import (
	"context"
	"fmt"
	"time"

	"example.com/eurekad/pack"
)

var errLagging = fmt.Errorf("%w: this node has not caught up with the leader", ErrNoQuorum)

// Sync returns nil once this node's state shows every write that any node acknowledged before the call.
func (n *Node) Sync() error {
	deadline := time.Now().Add(Patience)
	_, index, err := n.read(nil, deadline)
	if err != nil {
		return err
	}
	if !n.replica.applied.await(index, deadline) {
		return errLagging
	}
	n.noteState()
	return nil
}

// noteState is called when the node has caught up with a leader.
func (n *Node) noteState() {
	if !n.hasState.Load() {
		n.replica.mu.Lock()
		defer n.replica.mu.Unlock()
		n.bookmark.write(n.replica.applied.get())
		n.hasState.Store(true)
	}
}

// Ask puts questions to the Machine of a confirmed leader, and returns a byte for each. Nothing is logged.
func (n *Node) Ask(questions ...[]byte) ([]byte, error) {
	answers, _, err := n.read(questions, time.Now().Add(Patience))
	return answers, err
}

func (n *Node) read(questions [][]byte, deadline time.Time) ([]byte, uint64, error) {
	// The only voter needs nobody's word, so there is nothing to share in a batch.
	if v := n.view.Load(); v.isReady() && n.onlyVoter() {
		if reply, err := n.answer(v, n.config.ID, questions); err == nil {
			return reply.data, reply.index, nil
		}
	}
	if n.Stranded() {
		return nil, 0, errStranded
	}
	return n.reads.do(questions, deadline)
}

func (v *view) isReady() bool {
	select {
	case <-v.ready:
		return true
	default:
		return false
	}
}

func (n *Node) sendReads(ctx context.Context) {
	n.reads.run(ctx, n.view.Load, func(b *batch) (message, error) {
		data := pack.Append(nil, func(c *pack.Codec) { pack.Slice(c, &b.items, c.Bytes) })
		return n.callLeader(ctx, b.deadline, func() message {
			// The term is read after the requests arrived, so it is this node's share of their confirmation.
			return message{kind: uint8(callRead), index: n.raft.Load().CurrentTerm(), data: data}
		})
	})
}

func (n *Node) serveRead(v *view, from string, request message) (message, error) {
	var questions [][]byte
	if err := pack.Read(request.data, func(c *pack.Codec) { pack.Slice(c, &questions, c.Bytes) }); err != nil {
		return message{}, err
	}
	witness := ""
	if request.index <= v.term {
		witness = from
	}
	if err := n.confirm(v, witness); err != nil {
		return message{}, err
	}
	return n.answer(v, from, questions)
}

// answer is for a confirmed leader.
func (n *Node) answer(v *view, from string, questions [][]byte) (reply message, err error) {
	if reply.index = n.raft.Load().CommitIndex(); len(questions) == 0 {
		return reply, nil
	}
	// A follower may already show what this leader has committed and not yet applied.
	if n.replica.applied.get() < reply.index && !n.replica.applied.await(reply.index, time.Now().Add(Patience)) {
		return reply, errLagging
	}
	reply.data, err = n.machine.Answer(v.term, from, questions)
	return reply, err
}

// Stranded reports whether the node has been without a leader for longer than an election takes.
func (n *Node) Stranded() bool {
	r, v := n.raft.Load(), n.view.Load()
	if v.leader == n.config.ID { // Raft cannot learn that it has been replaced while it waits for the disk.
		return n.store.stalledFor() > max(Patience, 2*n.config.ElectionTimeout)
	}
	return time.Since(v.ledUntil) > Patience && (r == nil || time.Since(r.LastContact()) > Patience)
}
