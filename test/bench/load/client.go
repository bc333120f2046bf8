package load

import (
	"bufio"
	"bytes"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"time"

	"example.com/eurekad/eureka"
)

// patience bounds one exchange, so that a run always ends.
const patience = time.Minute

// connection is one connection to a target.
type connection struct {
	net.Conn
	reader *bufio.Reader
}

func (t *Target) dial() (*connection, error) {
	conn, err := (&net.Dialer{Timeout: patience, KeepAlive: -1}).Dial("tcp", t.Address)
	if err != nil {
		return nil, err
	}
	if t.TLS != nil {
		conn = tls.Client(conn, t.TLS)
	}
	return &connection{conn, bufio.NewReader(conn)}, nil
}

// Open sends a request on a connection of its own, and leaves the reply's body for the caller to read at its own pace.
func (t *Target) Open(request Request) (conn net.Conn, body io.Reader, err error) {
	c, err := t.dial()
	if err != nil {
		return nil, nil, err
	}
	reply, err := c.send(request) //nolint:bodyclose // The caller closes the connection.
	if err != nil {
		c.Close()
		return nil, nil, err
	}
	return c, reply.Body, nil
}

// send sends a request, and reads and checks the head of its reply.
func (c *connection) send(request Request) (*http.Response, error) {
	if err := c.SetDeadline(time.Now().Add(patience)); err != nil {
		return nil, err
	}
	if _, err := c.Write(request.Bytes); err != nil {
		return nil, err
	}
	reply, err := http.ReadResponse(c.reader, nil)
	switch {
	case err != nil:
		return nil, err
	case reply.StatusCode != request.Status:
		body, _ := io.ReadAll(io.LimitReader(reply.Body, 200)) // It only adds to the message.
		return nil, fmt.Errorf("got %d %q %s, want %d", reply.StatusCode, body, reply.Header.Get(eureka.ErrorHeader), request.Status)
	case request.Gzip && reply.Header.Get("Content-Encoding") != "gzip":
		return nil, errors.New("the reply is not compressed")
	}
	return reply, nil
}

// client is one connection's worth of a run.
type client struct {
	targets []*Target
	home    int

	target *Target
	conn   *connection
	sink   [128 << 10]byte
}

// do returns the size of the reply's body.
func (c *client) do(request Request) (size int, err error) {
	for i := range c.targets {
		target := c.targets[(c.home+i)%len(c.targets)]
		if target.Down.Load() {
			continue
		}
		if size, err = c.exchange(target, request); err == nil {
			return size, nil
		}
		c.close()
		if !target.Down.Load() {
			line, _, _ := bytes.Cut(request.Bytes, []byte(" HTTP/"))
			return size, fmt.Errorf("%s: %w", line, err)
		}
	}
	return 0, errors.New("every server is down")
}

func (c *client) exchange(target *Target, request Request) (size int, err error) {
	if c.target != target {
		c.close()
		if c.conn, err = target.dial(); err != nil {
			return 0, err
		}
		c.target = target
	}
	reply, err := c.conn.send(request)
	if err != nil {
		return 0, err
	}
	defer reply.Body.Close()
	for n := 0; err == nil; size += n {
		n, err = reply.Body.Read(c.sink[:])
	}
	if reply.Close {
		c.close()
	}
	switch {
	case !errors.Is(err, io.EOF):
		return size, err
	case size < request.MinBody:
		return size, fmt.Errorf("the reply has %d bytes, want at least %d", size, request.MinBody)
	}
	return size, nil
}

func (c *client) close() {
	if c.conn != nil {
		c.conn.Close()
	}
	c.target, c.conn = nil, nil
}
