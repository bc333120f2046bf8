package cluster

import (
	"context"
	"errors"
	"fmt"
	"net"
	"time"

	"github.com/hashicorp/raft"
)

// stream gives Raft its connections. To Raft's transport a peer's address is its id; the address book does the rest.
type stream struct {
	network  *network
	accepted chan net.Conn
	ctx      context.Context
	stop     context.CancelFunc
}

func newStream(n *network) *stream {
	ctx, stop := context.WithCancel(context.Background())
	return &stream{n, make(chan net.Conn), ctx, stop}
}

// ServerAddr makes a stream a raft.ServerAddressProvider.
func (*stream) ServerAddr(id raft.ServerID) (raft.ServerAddress, error) {
	return raft.ServerAddress(id), nil
}

func (s *stream) offer(conn net.Conn) {
	select {
	case s.accepted <- conn:
	case <-s.ctx.Done():
		conn.Close()
	}
}

func (s *stream) Accept() (net.Conn, error) {
	select {
	case conn := <-s.accepted:
		return conn, nil
	case <-s.ctx.Done():
		return nil, net.ErrClosed
	}
}

var errNoConnection = errors.New("cannot connect")

func (s *stream) Dial(peer raft.ServerAddress, _ time.Duration) (net.Conn, error) {
	if string(peer) == s.network.id { // to start an election at once
		ours, theirs := net.Pipe()
		s.offer(theirs)
		return ours, nil
	}
	l, err := s.network.dial(s.ctx, string(peer), true)
	if err != nil {
		return nil, fmt.Errorf("%w: %w", errNoConnection, err)
	}
	// Raft's shutdown waits for its calls, and one to a frozen peer would hold it up.
	return &dialledLink{l, context.AfterFunc(s.ctx, func() { l.Close() })}, nil
}

func (s *stream) Close() error {
	s.stop()
	return nil
}

func (s *stream) Addr() net.Addr { return &net.UnixAddr{Name: s.network.id} }

type dialledLink struct {
	*link
	release func() bool
}

func (l *dialledLink) Close() error {
	l.release()
	return l.link.Close()
}

// raftLink is an accepted link. Its end is the first sign that a leader has been killed.
type raftLink struct {
	*link
	broken func(peer string)
}

func (l *raftLink) Close() error {
	l.broken(l.peer)
	return l.link.Close()
}
