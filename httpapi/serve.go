package httpapi

import (
	"context"
	"errors"
	"io"
	"log/slog"
	"net"
	"net/http"
	"slices"
	"time"

	"example.com/eurekad/cluster"
	"example.com/eurekad/httpapi/listing"
	"example.com/eurekad/socket"
)

// Limits on slow connections.
const (
	readTimeout    = 10 * time.Second // for a request's headers and body
	writeTimeout   = 30 * time.Second // for a reply; a list gets longer, by slowestReader
	slowestReader  = 64 << 10         // bytes a second
	idleTimeout    = 10 * time.Minute
	maxHeaderBytes = 64 << 10
)

// Serve answers requests until ctx ends, and then lets those in progress finish.
func (a *API) Serve(ctx context.Context, listener net.Listener) error {
	s := &http.Server{
		Handler: a.echo, ReadTimeout: readTimeout, WriteTimeout: writeTimeout, IdleTimeout: idleTimeout, MaxHeaderBytes: maxHeaderBytes,
		ErrorLog: slog.NewLogLogger(a.config.Log.Handler(), slog.LevelWarn),
		ConnContext: func(ctx context.Context, conn net.Conn) context.Context {
			return context.WithValue(ctx, connKey{}, conn)
		},
	}
	stopped := make(chan struct{})
	stop := context.AfterFunc(ctx, func() {
		defer close(stopped)
		close(a.closing)
		ctx, cancel := context.WithTimeout(context.Background(), cluster.Patience+200*time.Millisecond)
		defer cancel()
		if s.Shutdown(ctx) != nil {
			s.Close()
		}
	})
	defer stop()

	var err error
	if listener = socket.Listener(listener); a.config.TLS == nil {
		err = s.Serve(listener)
	} else {
		s.TLSConfig = a.config.TLS.Config()
		err = s.ServeTLS(listener, "", "")
	}
	if errors.Is(err, http.ErrServerClosed) {
		<-stopped
		return nil
	}
	return err
}

// extendWrite gives the reply this much more time from now.
func (c *Call) extendWrite(d time.Duration) {
	_ = http.NewResponseController(c.Writer).SetWriteDeadline(time.Now().Add(d)) // Both of net/http's protocols can.
}

// TakeTime is for a call that may run far longer than others, such as a backup.
func (c *Call) TakeTime(d time.Duration) {
	c.extendWrite(d)
	_ = http.NewResponseController(c.Writer).SetReadDeadline(time.Now().Add(d))
}

type connKey struct{}

// writeReply hands the header and the parts to the kernel in one call, and copies none of the parts.
func (c *Call) writeReply(reply listing.Reply) error {
	if reply.Size > slowestReader {
		c.extendWrite(writeTimeout + time.Duration(reply.Size/slowestReader)*time.Second)
	}
	parts := net.Buffers(slices.Clone(reply.Parts))
	conn, plain := c.Request.Context().Value(connKey{}).(socket.Holder)
	if !plain { // TLS has to copy them anyway.
		_, err := parts.WriteTo(c.Writer)
		return err
	}
	conn.Hold()
	_, err := c.Writer.(io.ReaderFrom).ReadFrom(&parts)
	return errors.Join(err, conn.Release())
}
