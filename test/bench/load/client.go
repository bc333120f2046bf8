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

// Conn is one connection to a target.
type Conn struct {
	net.Conn
	reader *bufio.Reader
}

// Dial connects to the target.
func (t *Target) Dial() (*Conn, error) {
	conn, err := (&net.Dialer{Timeout: patience, KeepAlive: -1}).Dial("tcp", t.Address)
	if err != nil {
		return nil, err
	}
	if t.TLS != nil {
		conn = tls.Client(conn, t.TLS)
	}
	return &Conn{conn, bufio.NewReader(conn)}, nil
}

// Send sends a request, and reads and checks the head of its reply. The caller reads the body.
func (c *Conn) Send(request Request) (*http.Response, error) {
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
	conn   *Conn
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
		if c.conn, err = target.Dial(); err != nil {
			return 0, err
		}
		c.target = target
	}
	reply, err := c.conn.Send(request)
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
