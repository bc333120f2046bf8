package socket

import (
	"errors"
	"io"
	"net"
	"os"
	"sync"
	"syscall"
	"unsafe"
)

// Wrap returns a connection that behaves as conn does, and is a Holder. Anything but TCP is returned as it is.
func Wrap(conn net.Conn) net.Conn {
	tcp, ok := conn.(*net.TCPConn)
	if !ok {
		return conn
	}
	raw, err := tcp.SyscallConn()
	if err != nil {
		return conn
	}
	c := &tcpConn{Conn: tcp, raw: raw}
	c.in.prepare("read", syscall.SYS_READV)
	c.out.prepare("write", syscall.SYS_WRITEV)
	return c
}

type tcpConn struct {
	net.Conn
	raw syscall.RawConn

	reading sync.Mutex
	in      transfer

	writing sync.Mutex
	out     transfer
	holding bool
	held    []byte
}

// transfer is the system call of one direction.
type transfer struct {
	name    string
	try     func(fd uintptr) (done bool) // made once, because a closure would cost an allocation for each call
	vectors []syscall.Iovec
	moved   int
	errno   syscall.Errno
}

// maxVectors is the kernel's limit.
const maxVectors = 1024

func (t *transfer) prepare(name string, trap uintptr) {
	t.name, t.try = name, func(fd uintptr) bool {
		for t.errno = syscall.EINTR; t.errno == syscall.EINTR; {
			n, _, errno := syscall.RawSyscall(trap, fd, uintptr(unsafe.Pointer(&t.vectors[0])), uintptr(len(t.vectors)))
			t.moved, t.errno = int(n), errno
		}
		return t.errno != syscall.EAGAIN
	}
}

func (t *transfer) add(b []byte) {
	if len(b) > 0 && len(t.vectors) < maxVectors {
		vector := syscall.Iovec{Base: &b[0]}
		vector.SetLen(len(b))
		t.vectors = append(t.vectors, vector)
	}
}

// run makes the call once the poller, which keeps the deadlines, finds the socket ready.
func (c *tcpConn) run(t *transfer, whenReady func(func(uintptr) bool) error) (int, error) {
	err := whenReady(t.try)
	clear(t.vectors)
	if t.vectors = t.vectors[:0]; cap(t.vectors) > 16 { // An idle connection keeps little.
		t.vectors = nil
	}
	switch {
	case err != nil:
		err = errors.Unwrap(err)
	case t.errno != 0:
		err = os.NewSyscallError(t.name, t.errno)
	default:
		return t.moved, nil
	}
	return 0, &net.OpError{Op: t.name, Net: "tcp", Source: c.LocalAddr(), Addr: c.RemoteAddr(), Err: err}
}

func (c *tcpConn) Read(b []byte) (int, error) {
	if len(b) == 0 {
		return 0, nil
	}
	c.reading.Lock()
	defer c.reading.Unlock()
	c.in.add(b)
	n, err := c.run(&c.in, c.raw.Read)
	if n == 0 && err == nil {
		err = io.EOF
	}
	return n, err
}

func (c *tcpConn) Write(b []byte) (int, error) {
	c.writing.Lock()
	defer c.writing.Unlock()
	if c.holding {
		c.holding, c.held = false, append(c.held, b...)
		return len(b), nil
	}
	return c.send([][]byte{b})
}

// ReadFrom sends net.Buffers without copying them. net/http hands a body straight to it.
func (c *tcpConn) ReadFrom(r io.Reader) (int64, error) {
	parts, ok := r.(*net.Buffers)
	if !ok {
		return io.Copy(struct{ io.Writer }{c}, r)
	}
	c.writing.Lock()
	defer c.writing.Unlock()
	n, err := c.send(*parts)
	*parts = nil
	return int64(n), err
}

// send writes what is held and then the parts, which it uses up. It counts only the parts.
func (c *tcpConn) send(parts [][]byte) (sent int, err error) {
	for err == nil {
		c.out.add(c.held)
		for _, part := range parts[:min(len(parts), maxVectors)] {
			c.out.add(part)
		}
		n := 0
		if len(c.out.vectors) > 0 {
			n, err = c.run(&c.out, c.raw.Write)
		} else if len(parts) == 0 {
			break
		}
		ofHeld := min(n, len(c.held))
		c.held, n, sent = c.held[ofHeld:], n-ofHeld, sent+n-ofHeld
		for ; len(parts) > 0 && len(parts[0]) <= n; parts = parts[1:] {
			n -= len(parts[0])
		}
		if n > 0 {
			parts[0] = parts[0][n:]
		}
	}
	c.held = nil
	return sent, err
}

func (c *tcpConn) Hold() {
	c.writing.Lock()
	defer c.writing.Unlock()
	c.holding = true
}

func (c *tcpConn) Release() error {
	c.writing.Lock()
	defer c.writing.Unlock()
	c.holding = false
	_, err := c.send(nil)
	return err
}

// CloseWrite lets net/http deliver a refusal to a client that is still sending.
func (c *tcpConn) CloseWrite() error { return c.Conn.(*net.TCPConn).CloseWrite() }
