package cluster

import (
	"context"
	"encoding/json"
	"errors"
	"slices"
	"sync"

	"example.com/eurekad/pack"
)

// method names a call between nodes. Every call is safe to repeat.
type method uint8

const (
	callStatus  method = iota // any node: how are you?
	callTerm                  // any node: what is your term?
	callCheckIn               // the leader: this follower can reach you
	callWrite                 // the leader: commit this entry
	callRead                  // the leader: confirm that you lead, and answer these questions
	callMembers               // the leader: change the members
	callMachine               // the leader: hand this to the state machine's owner
)

// message is a request or a reply.
type message struct {
	kind  uint8  // the method, or the place of an error in callErrors
	index uint64 // a term or a place in the log
	data  []byte
}

func (m *message) layout(c *pack.Codec) {
	pack.Int(c, &m.kind)
	pack.Int(c, &m.index)
	c.Bytes(&m.data)
}

// callErrors is the errors that keep their identity across a call. The first two stand for none, and any other.
var callErrors = []error{nil, nil, ErrRefused, ErrNoSuchMember}

type remoteError struct {
	text string
	is   error
}

func (e remoteError) Error() string { return e.text }
func (e remoteError) Unwrap() error { return e.is }

func errorMessage(err error) message {
	kind := slices.IndexFunc(callErrors, func(known error) bool { return known != nil && errors.Is(err, known) })
	return message{kind: uint8(max(kind, 1)), data: []byte(err.Error())}
}

// callLink carries one call at a time.
type callLink struct {
	*link
	r *pack.FrameReader
	w *pack.FrameWriter
}

func newCallLink(l *link) *callLink {
	return &callLink{l, pack.NewFrameReader(l), pack.NewFrameWriter(l)}
}

func (l *callLink) receive() (m message, err error) {
	err = l.r.Read(m.layout)
	m.data = slices.Clone(m.data)
	return m, err
}

// caller makes calls over connections that it keeps open.
type caller struct {
	network *network

	mu     sync.Mutex
	idle   map[string][]*callLink
	closed bool
}

// maxIdleLinks covers the two lanes, a confirmation and a status.
const maxIdleLinks = 4

func (c *caller) call(ctx context.Context, peer string, request message) (message, error) {
	for {
		l := c.take(peer)
		fresh := l == nil
		if fresh {
			dialled, err := c.network.dial(ctx, peer, false)
			if err != nil {
				return message{}, err
			}
			l = newCallLink(dialled)
		}
		reply, err := c.exchange(ctx, l, request)
		switch {
		case err == nil && reply.kind != 0:
			return message{}, remoteError{string(reply.data), callErrors[min(int(reply.kind), len(callErrors)-1)]}
		case err == nil, fresh, ctx.Err() != nil:
			return reply, err
		}
		// The link was left from before the peer's restart.
	}
}

func (c *caller) exchange(ctx context.Context, l *callLink, request message) (reply message, err error) {
	keep := context.AfterFunc(ctx, func() { l.Close() })
	if err = l.w.Write(request.layout); err == nil {
		reply, err = l.receive()
	}
	switch open := keep(); {
	case !open:
		c.forget(l.peer) // The idle links are as likely to hang, each for a whole time-out.
		if err != nil {
			err = ctx.Err()
		}
	case err != nil || !c.keep(l):
		l.Close()
	}
	return reply, err
}

func (c *caller) take(peer string) *callLink {
	c.mu.Lock()
	defer c.mu.Unlock()
	links := c.idle[peer]
	if len(links) == 0 {
		return nil
	}
	c.idle[peer] = links[:len(links)-1]
	return links[len(links)-1]
}

// keep drops a link on which either end had no cluster yet, so that identities are checked once there are some.
func (c *caller) keep(l *callLink) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.closed || len(c.idle[l.peer]) == maxIdleLinks || l.ours.Cluster == "" || l.theirs.Cluster == "" {
		return false
	}
	c.idle[l.peer] = append(c.idle[l.peer], l)
	return true
}

func (c *caller) forget(peer string) {
	for l := c.take(peer); l != nil; l = c.take(peer) {
		l.Close()
	}
}

func (c *caller) close() {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, links := range c.idle {
		for _, l := range links {
			l.Close()
		}
	}
	c.idle, c.closed = nil, true
}

// jsonMessage is for the calls that are rare.
func jsonMessage(kind method, value any) message {
	data, _ := json.Marshal(value) // Only plain structs are passed.
	return message{kind: uint8(kind), data: data}
}
