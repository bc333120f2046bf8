package main

import (
	"errors"
	"io"
	"net"
	"sync"
	"time"

	"example.com/eurekad/test/bench/load"
)

// lingerers are connections that stay open beside a row.
type lingerers struct {
	conns   []net.Conn
	readers sync.WaitGroup
}

// open sends a request on a new connection, and hands the reply's body to read, which must end when reading fails.
func (l *lingerers) open(s *server, request load.Request, read func(body io.Reader)) error {
	conn, body, err := s.Open(request)
	if err == nil {
		l.conns = append(l.conns, conn)
		l.readers.Go(func() { read(body) })
	}
	return err
}

func (l *lingerers) close() {
	for _, conn := range l.conns {
		conn.Close()
	}
	l.readers.Wait()
}

// besideIdleConnections times heartbeats while count connections, which have each sent one, stay silent.
func besideIdleConnections(g *group, name string, count int) (sample, int) {
	var idle lingerers
	defer idle.close()
	source := g.fleet.heartbeats()
	for n := range count {
		if err := idle.open(g.servers[0], source(n, nil), func(io.Reader) {}); err != nil {
			return inRequests(failure(err))
		}
	}
	return inRequests(g.amidChanges(name, heartbeat, load.Plan{}))
}

// besideSlowReaders times the real mix at full speed while count clients read the plain full list at 40 kB a second.
// Each began after a change, so that no two hold the same list.
func besideSlowReaders(g *group, name string, count int) (sample, int) {
	var slow lingerers
	defer slow.close()
	list, changes := fullList(asPlain)(g).source(0, nil), g.fleet.changes(10*int(g.window.Seconds()))
	for n := range count {
		change := load.Plan{Source: always(changes(n, nil)), Count: 1, Connections: 1}
		if err := errors.Join(g.send(change).FirstError, slow.open(g.servers[0], list, trickle)); err != nil {
			return inRequests(failure(err))
		}
	}
	return inRequests(g.amidChanges(name, realMix, load.Plan{}))
}

func trickle(body io.Reader) {
	for block := make([]byte, 4000); ; time.Sleep(100 * time.Millisecond) {
		if _, err := io.ReadFull(body, block); err != nil {
			return
		}
	}
}
