package cluster

import (
	"context"
	"crypto/tls"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"sync"
	"time"

	"example.com/eurekad/pack"
	"example.com/eurekad/socket"
)

// networkTimeout bounds a dial, a handshake and one of Raft's calls.
const networkTimeout = 2500 * time.Millisecond

var errOtherCluster = errors.New("the peer belongs to another cluster")

// hello opens every connection, in both directions. It is JSON so that every version can read it.
type hello struct {
	Format  int    `json:"format"`
	Cluster string `json:"cluster"` // "" until the node has joined one
	Address string `json:"address"` // where the node says that it is
	Raft    bool   `json:"raft"`    // the connection is for Raft, not for calls
}

// accepts returns why two nodes cannot talk. Both ends reach the same verdict, so each can log the cause.
func (ours hello) accepts(theirs hello) error {
	if err := pack.CheckFormat(theirs.Format); err != nil {
		return fmt.Errorf("the peer's messages are %w", err)
	}
	joined := ours.Cluster != "" && theirs.Cluster != ""
	switch {
	case joined && ours.Cluster != theirs.Cluster:
		return fmt.Errorf("%w; if it should join this one, empty its data directory", errOtherCluster)
	case !joined && (ours.Raft || theirs.Raft):
		return errNotJoined
	}
	return nil
}

// network is the cluster port: connections to and from peers that hold the key, for Raft and for calls.
type network struct {
	id, address string
	credentials *credentials
	listener    net.Listener // nil on a lone node
	book        *addressBook

	mu      sync.Mutex
	cluster string
}

func newNetwork(config *Config, book *addressBook) (*network, error) {
	n := &network{id: config.ID, address: config.address(config.ID), book: book}
	if config.lone() {
		return n, nil
	}
	var err error
	if n.credentials, err = newCredentials(config.ID, config.Keys); err != nil {
		return nil, err
	}
	listen := config.Listen
	if listen == "" {
		listen = n.address
	}
	if n.listener, err = net.Listen("tcp", listen); err != nil {
		return nil, fmt.Errorf("cannot listen for peers: %w; stop what uses the port, or set --cluster-addr to a free address of this machine", err)
	}
	return n, nil
}

// join lets Raft's connections in and out. Until then the node can neither vote nor acknowledge.
func (n *network) join(cluster string) {
	n.mu.Lock()
	defer n.mu.Unlock()
	n.cluster = cluster
}

func (n *network) hello(raft bool) hello {
	n.mu.Lock()
	defer n.mu.Unlock()
	return hello{pack.Format, n.cluster, n.address, raft}
}

// link is a connection that has passed the handshake.
type link struct {
	net.Conn
	peer         string
	ours, theirs hello
}

// dial connects to a peer at the first of its addresses where it answers.
func (n *network) dial(ctx context.Context, peer string, raft bool) (l *link, err error) {
	if n.listener == nil {
		return nil, errLone
	}
	err = fmt.Errorf("no address is known for %q", peer)
	for _, address := range n.book.candidates(peer) {
		l, failure := n.dialAddress(ctx, peer, address, raft)
		if failure == nil {
			return l, nil
		}
		n.book.failed(peer, address)
		if err = failure; ctx.Err() != nil || errors.Is(err, errOtherCluster) {
			break
		}
	}
	return nil, err
}

func (n *network) dialAddress(ctx context.Context, peer, address string, raft bool) (*link, error) {
	ctx, cancel := context.WithTimeout(ctx, networkTimeout)
	defer cancel()
	conn, err := new(net.Dialer).DialContext(ctx, "tcp", address)
	if err != nil {
		return nil, err
	}
	return n.greet(ctx, tls.Client(socket.Wrap(conn), n.credentials.tlsConfig(n.id, peer)), raft)
}

// accept is dial's other end.
func (n *network) accept(ctx context.Context, conn net.Conn) (*link, error) {
	ctx, cancel := context.WithTimeout(ctx, networkTimeout)
	defer cancel()
	return n.greet(ctx, tls.Server(socket.Wrap(conn), n.credentials.tlsConfig(n.id, "")), false)
}

func (n *network) greet(ctx context.Context, conn *tls.Conn, raft bool) (*link, error) {
	keep := context.AfterFunc(ctx, func() { conn.NetConn().Close() })
	l := &link{Conn: abruptConn{conn}, ours: n.hello(raft)}
	err := exchange(conn, l.ours, &l.theirs)
	if !keep() {
		return nil, ctx.Err()
	}
	if err == nil {
		err = l.ours.accepts(l.theirs)
	}
	if err != nil {
		l.Close()
		return nil, err
	}
	l.peer, _ = n.credentials.verify(conn.ConnectionState()) // The handshake has checked it.
	n.book.claim(l.peer, l.theirs.Address)
	return l, nil
}

// exchange reads no byte past the peer's hello, since Raft's own may follow.
func exchange(conn net.Conn, ours hello, theirs *hello) error {
	const size = 1024
	text, err := json.Marshal(ours)
	if err != nil {
		return err
	}
	padded := fmt.Appendf(nil, "%-*s", size, text)
	if _, err := conn.Write(padded); err != nil {
		return err
	}
	if _, err := io.ReadFull(conn, padded[:size]); err != nil {
		return err
	}
	return json.Unmarshal(padded[:size], theirs)
}

// abruptConn closes without TLS's farewell, which can block on a frozen peer.
type abruptConn struct{ *tls.Conn }

func (c abruptConn) Close() error { return c.NetConn().Close() }
