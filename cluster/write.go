package cluster

import (
	"context"
	"time"

	"example.com/eurekad/pack"
)

// Write commits commands, in order and in one entry, and returns the result of each. It returns when this node's own
// state shows them, or at the deadline if they are committed and this node lags.
func (n *Node) Write(commands ...[]byte) ([]byte, error) {
	if n.Stranded() {
		return nil, errStranded
	}
	deadline := time.Now().Add(Patience)
	results, index, err := n.writes.do(commands, deadline)
	if err == nil {
		n.replica.applied.await(index, deadline)
	}
	return results, err
}

func (n *Node) sendWrites(ctx context.Context) {
	sequence := uint64(0)
	n.writes.run(ctx, n.view.Load, func(b *batch) (message, error) {
		sequence++
		e := entry{n.origin, sequence, b.items}
		request := message{kind: uint8(callWrite), data: pack.Append(nil, e.layout)}
		return n.callLeader(ctx, b.deadline, func() message { return request })
	})
}
