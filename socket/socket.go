// Package socket makes TCP connections cheaper for a server that is mostly idle, as a registry is.
//
// Go wakes a monitor thread around any system call that might block, and at a few hundred requests a second that is
// a third of their cost. A socket's calls never block, so on Linux this package makes them without it. It also lets
// a reply's header and all the parts of its body leave in one call.
package socket

import "net"

// Listener returns a listener whose connections are wrapped.
func Listener(l net.Listener) net.Listener { return listener{l} }

type listener struct{ net.Listener }

func (l listener) Accept() (net.Conn, error) {
	conn, err := l.Listener.Accept()
	return Wrap(conn), err
}

// Holder is a wrapped connection.
type Holder interface {
	// Hold keeps back the next Write, to leave with the Write or ReadFrom after it. Release must follow.
	Hold()
	// Release sends what is still kept back.
	Release() error
}
