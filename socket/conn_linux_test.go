package socket_test

import (
	"bytes"
	"errors"
	"io"
	"math/rand/v2"
	"net"
	"os"
	"testing"
	"time"

	"golang.org/x/net/nettest"

	"example.com/eurekad/socket"
)

func pipe() (a, b net.Conn, stop func(), err error) {
	l, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return nil, nil, nil, err
	}
	defer l.Close()
	if a, err = net.Dial("tcp", l.Addr().String()); err != nil {
		return nil, nil, nil, err
	}
	b, err = socket.Listener(l).Accept()
	return socket.Wrap(a), b, func() { a.Close(); b.Close() }, err
}

func TestItIsANetConn(t *testing.T) { nettest.TestConn(t, pipe) }

func TestAMissedDeadlineIsTheUsualError(t *testing.T) {
	a, _, stop, err := pipe()
	if err != nil {
		t.Fatal(err)
	}
	defer stop()
	_ = a.SetDeadline(time.Now().Add(time.Millisecond))
	if _, err := a.Read(make([]byte, 1)); !errors.Is(err, os.ErrDeadlineExceeded) {
		t.Errorf("got %v", err)
	}
}

func TestAnyMixOfHeldAndGatheredWritesArrivesInOrder(t *testing.T) {
	a, b, stop, err := pipe()
	if err != nil {
		t.Fatal(err)
	}
	defer stop()
	received := make(chan []byte)
	go func() {
		data, _ := io.ReadAll(b)
		received <- data
	}()

	source := rand.NewChaCha8([32]byte{1})
	random, want := rand.New(source), []byte(nil)
	next := func(limit int) []byte {
		data := make([]byte, random.IntN(limit)*random.IntN(2))
		_, _ = source.Read(data)
		want = append(want, data...)
		return data
	}
	for range 200 {
		var n int64
		before := len(want)
		switch random.IntN(4) {
		case 0:
			a.(socket.Holder).Hold()
		case 1:
			err = a.(socket.Holder).Release()
		case 2:
			n, err = io.Copy(struct{ io.Writer }{a}, bytes.NewReader(next(1<<20)))
		case 3:
			parts := make(net.Buffers, random.IntN(3000))
			for i := range parts {
				parts[i] = next(600)
			}
			n, err = a.(io.ReaderFrom).ReadFrom(&parts)
		}
		if err != nil || int(n) != len(want)-before {
			t.Fatalf("wrote %d of %d bytes: %v", n, len(want)-before, err)
		}
	}
	if err := errors.Join(a.(socket.Holder).Release(), a.Close()); err != nil {
		t.Fatal(err)
	}
	if got := <-received; !bytes.Equal(got, want) {
		t.Errorf("got %d bytes, want %d, or they differ", len(got), len(want))
	}
}
