package client

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
	"time"

	"example.com/eurekad/eureka"
)

// keepAlive is the longest that eurekad leaves a watch silent.
const keepAlive = 15 * time.Second

// watch follows one stream to its end, and reports whether it kept the copy fresh until then. One that never said
// a word did not: a proxy may pass the headers and hold back the rest.
func (f *follower) watch(ctx context.Context) (worked bool) {
	c := f.client
	ctx, rebalance := context.WithCancel(ctx)
	defer rebalance()
	s, response, err := c.openWatch(ctx, f.config.Apps, f.position)
	if err == nil {
		defer response.Body.Close()
		if cluster := positionOf(response.Header).cluster; cluster != f.cluster { // It will start with a snapshot.
			f.position, f.heardAt = position{cluster: cluster}, time.Time{}
		}
		defer time.AfterFunc(c.servers.stay(), rebalance).Stop()
		stream := &stream{follower: f, body: response.Body, live: f.revision != ""}
		if stream.live {
			stream.pending = f.draft()
		}
		err = stream.read()
		if worked = stream.heard && !errors.Is(err, errBadEvent); ctx.Err() == nil {
			c.servers.failed(s) // A node ends its streams so that clients move.
		}
	}
	c.config.Logger.Debug("the watch ended", "error", err)
	return worked
}

func (c *Client) openWatch(ctx context.Context, apps []string, after position) (s *server, stream *http.Response, err error) {
	request := Request{Path: "/v1/watch", Header: http.Header{"Accept": {"text/event-stream"}}}
	if len(apps) > 0 {
		request.Path = withQuery(request.Path, url.Values{"app": apps})
	}
	if after.revision != "" {
		request.Header.Set("Last-Event-ID", after.revision)
		request.Header.Set(eureka.ClusterHeader, after.cluster)
	}
	s, err = c.send(ctx, call{Request: request, name: "watch", keepBody: true, read: func(response *http.Response) error {
		if kind := response.Header.Get("Content-Type"); !strings.HasPrefix(kind, "text/event-stream") {
			return fmt.Errorf("the watch is of type %.80q", kind)
		}
		stream = response
		stream.Body.(*timedBody).limit += keepAlive
		return nil
	}})
	return s, stream, err
}

var errBadEvent = errors.New("an event is unreadable")

// stream applies the events of one connection.
type stream struct {
	*follower
	body    io.Reader
	live    bool   // it resumed, or has given its snapshot
	heard   bool   // it has given a revision
	pending *draft // the events read and not yet published
}

// Read publishes before it waits: a lone event shows at once, and a burst costs one new view.
func (s *stream) Read(p []byte) (int, error) {
	s.flush()
	return s.body.Read(p)
}

func (s *stream) flush() {
	if s.pending != nil {
		view, changes := s.pending.finish()
		s.pending = nil
		s.publish(view, changes, FromWatch)
	}
}

func (s *stream) read() error {
	defer s.flush()
	events := newEventReader(s, s.client.config.MaxReplyBytes)
	for {
		e, err := events.next()
		if err != nil {
			return err
		}
		if err := s.apply(e); err != nil {
			s.revision = ""
			return fmt.Errorf("%w: %w", errBadEvent, err)
		}
		if s.live && e.id != "" {
			s.revision, s.heard, s.heardAt = e.id, true, time.Now()
		}
	}
}

func (s *stream) apply(e event) error {
	if e.name == eureka.EventSnapshot {
		list, err := eureka.JSON.DecodeApplications(e.data)
		if err == nil {
			s.flush()
			s.live = true
			s.replace(list, FromWatch)
		}
		return err
	}
	if !s.live {
		return nil
	}
	if s.pending == nil {
		s.pending = s.draft()
	}
	switch e.name {
	case eureka.EventRegistered, eureka.EventChanged, eureka.EventCancelled, eureka.EventExpired:
		in, err := eureka.JSON.DecodeInstance(e.data)
		if err != nil {
			return err
		}
		s.pending.apply(Change{e.name, &in, e.id})
	}
	return nil
}
