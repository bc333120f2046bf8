package server

import (
	"context"
	"errors"
	"sync"
	"sync/atomic"
	"time"

	"example.com/eurekad/eureka"
	"example.com/eurekad/fsm"
)

// The feed holds on to old records, so it is bounded in bytes as well.
const (
	maxFeedChanges  = 16384
	maxFeedMetadata = 32 << 20
)

// ErrGap means that the changes after a revision are no longer all known.
var ErrGap = errors.New("the changes since that revision are no longer kept")

// Update is one change, as watchers see it.
type Update struct {
	Event  string // one of eureka's event names
	Record *fsm.Record

	// Encoded is for whoever sends updates, so that one encoding serves every watcher.
	Encoded atomic.Pointer[[]byte]
}

// feed is the latest changes in order. Watchers pull from it, so a slow one costs a write nothing.
type feed struct {
	mu       sync.RWMutex
	updates  []*Update // their revisions are consecutive, and items are never overwritten
	revision uint64    // of the last
	bytes    int
	grown    chan struct{}

	stranded atomic.Pointer[chan struct{}]
}

func newFeed() *feed {
	f := &feed{grown: make(chan struct{})}
	f.stranded.Store(new(make(chan struct{})))
	return f
}

func eventName(c *fsm.Change) string {
	switch {
	case c.Kind == fsm.Cancelled:
		return eureka.EventCancelled
	case c.Kind == fsm.Expired:
		return eureka.EventExpired
	case c.Old == nil:
		return eureka.EventRegistered
	}
	return eureka.EventChanged
}

func (f *feed) publish(changes []fsm.Change) {
	f.mu.Lock()
	defer f.mu.Unlock()
	for i := range changes {
		f.updates = append(f.updates, &Update{Event: eventName(&changes[i]), Record: changes[i].Record})
		f.bytes += len(changes[i].Record.Metadata.Packed())
	}
	for len(f.updates) > maxFeedChanges || f.bytes > maxFeedMetadata {
		f.bytes -= len(f.updates[0].Record.Metadata.Packed())
		f.updates = f.updates[1:]
	}
	f.advance(changes[len(changes)-1].Revision)
}

// restart is for a state that has jumped to a revision.
func (f *feed) restart(revision uint64) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.updates, f.bytes = nil, 0
	f.advance(revision)
}

func (f *feed) advance(revision uint64) {
	close(f.grown)
	f.revision, f.grown = revision, make(chan struct{})
}

// UpdatesAfter returns the changes after a revision, which the caller must not modify, and a channel that is closed
// when there may be more. The error is ErrGap.
func (s *Server) UpdatesAfter(revision uint64) ([]*Update, <-chan struct{}, error) {
	f := s.feed
	f.mu.RLock()
	defer f.mu.RUnlock()
	missed := f.revision - min(revision, f.revision) // State shows a change a moment before the feed does.
	if missed > uint64(len(f.updates)) {
		return nil, nil, ErrGap
	}
	return f.updates[len(f.updates)-int(missed):], f.grown, nil
}

// Stranded returns a channel that is closed when the node has been without a leader for longer than an election takes.
func (s *Server) Stranded() <-chan struct{} { return *s.feed.stranded.Load() }

func (s *Server) watchForStranding(ctx context.Context) {
	every(ctx, 250*time.Millisecond, func() {
		if s.node.Stranded() {
			close(*s.feed.stranded.Swap(new(make(chan struct{}))))
		}
	})
}
