package cluster

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"sync"
	"time"
)

// acceptPeers serves the cluster port until ctx ends.
func (n *Node) acceptPeers(ctx context.Context) {
	var handlers sync.WaitGroup
	defer handlers.Wait()
	context.AfterFunc(ctx, func() { n.network.listener.Close() })
	for {
		conn, err := n.network.listener.Accept()
		if errors.Is(err, net.ErrClosed) {
			return
		} else if err != nil {
			sleep(ctx, retryDelay) // out of file descriptors, most likely
			continue
		}
		handlers.Go(func() {
			// Refusals are not logged here: anything may knock, and this node's own pings name a member's trouble.
			if l, err := n.network.accept(ctx, conn); err == nil && l.theirs.Raft {
				n.stream.offer(&raftLink{link: l, broken: n.leaderLinkBroken})
			} else if err == nil {
				n.serveCalls(ctx, newCallLink(l))
			}
		})
	}
}

func (n *Node) serveCalls(ctx context.Context, l *callLink) {
	defer l.Close()
	defer context.AfterFunc(ctx, func() { l.Close() })()
	for {
		request, err := l.receive()
		if err != nil {
			return
		}
		reply, err := n.serve(ctx, l.peer, request)
		if err != nil {
			reply = errorMessage(err)
		}
		if l.w.Write(reply.layout) != nil {
			return
		}
	}
}

// serve answers a call from a peer, or from this node itself.
func (n *Node) serve(ctx context.Context, from string, request message) (message, error) {
	r, v := n.raft.Load(), n.view.Load()
	switch kind := method(request.kind); {
	case kind == callStatus:
		return jsonMessage(0, n.peerStatus()), nil
	case r == nil:
		return message{}, errNotJoined
	case kind == callCheckIn:
		n.peers.checkedIn(from)
		return message{}, nil
	case kind == callTerm:
		return message{index: r.CurrentTerm()}, nil
	}

	if err := n.awaitLead(v); err != nil {
		return message{}, err
	}
	switch method(request.kind) {
	case callWrite:
		return n.commit(v, request.data)
	case callRead:
		return n.serveRead(v, from, request)
	case callMembers:
		var change MemberChange
		if err := json.Unmarshal(request.data, &change); err != nil {
			return message{}, err
		}
		return message{}, n.changeMembers(v, change)
	case callMachine:
		data, err := n.machine.Serve(ctx, request.data)
		return message{data: data}, err
	}
	return message{}, fmt.Errorf("%w: no method %d", ErrRefused, request.kind)
}

// call is serve at any node.
func (n *Node) call(ctx context.Context, peer string, request message) (message, error) {
	if peer == n.config.ID {
		return n.serve(ctx, peer, request)
	}
	return n.caller.call(ctx, peer, request)
}

// retryDelay is the pause before a call is made again to a leader that has not changed.
const retryDelay = 20 * time.Millisecond

// callLeader repeats a call until a leader answers it, moving on at once when the leader changes.
// Request is called for each try.
func (n *Node) callLeader(ctx context.Context, deadline time.Time, request func() message) (message, error) {
	last := errors.New("there is no leader")
	for time.Now().Before(deadline) && ctx.Err() == nil {
		v := n.view.Load()
		try, cancel := context.WithDeadline(v.ctx, deadline)
		if v.leader == "" {
			<-try.Done()
		} else if reply, err := n.call(try, v.leader, request()); err == nil || errors.Is(err, ErrRefused) || errors.Is(err, ErrNoSuchMember) {
			cancel()
			return reply, err
		} else {
			last = err
			sleep(try, retryDelay)
		}
		cancel()
		if v.ctx.Err() != nil && n.view.Load() == v {
			break // The node is stopping.
		}
	}
	return message{}, fmt.Errorf("%w: %s", ErrNoQuorum, last.Error())
}

// sleep reports whether it slept for all of d.
func sleep(ctx context.Context, d time.Duration) bool {
	timer := time.NewTimer(d)
	defer timer.Stop()
	select {
	case <-timer.C:
		return true
	case <-ctx.Done():
		return false
	}
}
