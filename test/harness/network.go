package harness

import (
	"bytes"
	"context"
	"crypto/tls"
	"errors"
	"io"
	"net"
	"strings"
	"sync"
)

// Network is a loopback proxy before each node's cluster port, with which to partition a cluster without root.
// It tells who dials by the name in the TLS hello. Clients' HTTP does not pass through it.
//
// A connection that has lost bytes stays silent after Heal, until one end gives it up, as TCP does once it has backed off.
// A connection to a dead node is reset at once.
type Network struct {
	nodes []*Node
	ctx   context.Context
	stop  context.CancelFunc

	mu      sync.Mutex
	faults  map[route]linkFault
	changed chan struct{}
}

// route is the connections that one node dials to another.
type route struct{ from, to string }

type linkFault int

const (
	sound linkFault = iota
	cut
	repliesLost
	delayed
)

// Proxy makes the nodes dial each other through a new Network. Call it before they first start.
func (c *Cluster) Proxy() (*Network, error) {
	w := &Network{nodes: c.Nodes, faults: map[route]linkFault{}, changed: make(chan struct{})}
	w.ctx, w.stop = context.WithCancel(context.Background())
	var peers []string
	for _, n := range c.Nodes {
		listener, err := net.Listen("tcp", "127.0.0.1:0")
		if err != nil {
			w.Close()
			return nil, err
		}
		context.AfterFunc(w.ctx, func() { listener.Close() })
		peers = append(peers, n.ID+"="+listener.Addr().String())
		go func(id, address string) {
			for conn, err := listener.Accept(); err == nil; conn, err = listener.Accept() {
				go w.relay(conn.(*net.TCPConn), id, address)
			}
		}(n.ID, n.ClusterAddr)
	}
	for _, n := range c.Nodes {
		n.Peers = strings.Join(peers, ",")
	}
	return w, nil
}

// Close stops the proxies and ends their connections.
func (w *Network) Close() { w.stop() }

// Cut swallows every byte of the connections that from dials to to. Those that to dials still work.
func (w *Network) Cut(from, to *Node) { w.set(from, to, cut) }

// LoseReplies lets from's requests reach to, and swallows the replies.
func (w *Network) LoseReplies(from, to *Node) { w.set(from, to, repliesLost) }

// Delay is Cut, but the bytes arrive at Heal.
func (w *Network) Delay(from, to *Node) { w.set(from, to, delayed) }

// Isolate cuts a node off from all others, both ways.
func (w *Network) Isolate(n *Node) {
	for _, other := range w.nodes {
		w.Cut(n, other)
		w.Cut(other, n)
	}
}

// Heal ends every fault.
func (w *Network) Heal() { w.change(func() { clear(w.faults) }) }

func (w *Network) set(from, to *Node, fault linkFault) {
	w.change(func() { w.faults[route{from.ID, to.ID}] = fault })
}

func (w *Network) change(edit func()) {
	w.mu.Lock()
	defer w.mu.Unlock()
	edit()
	close(w.changed)
	w.changed = make(chan struct{})
}

// await returns the route's fault, once that is one at which to go on.
func (w *Network) await(r route, goOn func(linkFault) bool) linkFault {
	for {
		w.mu.Lock()
		fault, changed := w.faults[r], w.changed
		w.mu.Unlock()
		if goOn(fault) {
			return fault
		}
		select {
		case <-changed:
		case <-w.ctx.Done():
			return cut
		}
	}
}

func notDelayed(fault linkFault) bool { return fault != delayed }

func (w *Network) relay(dialler *net.TCPConn, to, address string) {
	defer dialler.Close()
	defer context.AfterFunc(w.ctx, func() { dialler.Close() })()
	from, hello := readHello(dialler)
	r := route{from, to}
	if w.await(r, notDelayed) == cut {
		_, _ = io.Copy(io.Discard, dialler)
		return
	}
	target, err := net.Dial("tcp", address)
	if err != nil {
		_ = dialler.SetLinger(0)
		return
	}
	defer target.Close()
	go func() {
		w.pass(r, dialler, target, true)
		dialler.Close()
	}()
	w.pass(r, target, io.MultiReader(hello, dialler), false)
}

// pass copies one direction of a connection until it ends, and its end can get through.
func (w *Network) pass(r route, to io.Writer, from io.Reader, replies bool) {
	passes := func(fault linkFault) bool { return fault == sound || fault == repliesLost && !replies }
	for buffer := make([]byte, 32<<10); ; {
		n, err := from.Read(buffer)
		if err != nil {
			w.await(r, passes)
			return
		}
		if !passes(w.await(r, notDelayed)) {
			to = io.Discard
		}
		_, _ = to.Write(buffer[:n]) // The other direction sees the end.
	}
}

// readHello returns the id of the node that dials, and the bytes that it took to learn it.
func readHello(conn net.Conn) (id string, read io.Reader) {
	var hello bytes.Buffer
	_ = tls.Server(eavesdropper{conn, &hello}, &tls.Config{GetConfigForClient: func(info *tls.ClientHelloInfo) (*tls.Config, error) {
		id = strings.TrimSuffix(info.ServerName, ".eurekad")
		return nil, errors.ErrUnsupported
	}}).Handshake()
	return id, &hello
}

// eavesdropper keeps what it reads, and writes nothing.
type eavesdropper struct {
	net.Conn
	heard io.Writer
}

func (e eavesdropper) Read(p []byte) (int, error) { return io.TeeReader(e.Conn, e.heard).Read(p) }
func (eavesdropper) Write(p []byte) (int, error)  { return len(p), nil }
