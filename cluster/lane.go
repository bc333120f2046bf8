package cluster

import (
	"context"
	"fmt"
	"runtime"
	"sync"
	"time"
)

// maxBatchBytes is where a batch stops growing. One request that is larger goes alone.
const maxBatchBytes = 256 << 10

var (
	errStranded = fmt.Errorf("%w: this node has no leader", ErrNoQuorum)
	errTooSlow  = fmt.Errorf("%w: no leader answered in time", ErrNoQuorum)
)

// lane batches requests to the leader: what queues while one batch is in flight is the next.
type lane struct {
	crowd int
	wake  chan struct{}

	mu      sync.Mutex
	queue   []*request
	awaited int // how many more requests are worth a wake
}

// request is some items that want a byte each.
type request struct {
	items    [][]byte
	deadline time.Time
	done     chan struct{}

	// Set before done is closed.
	index   uint64
	results []byte
	err     error
}

func newLane(crowd int) lane { return lane{crowd: crowd, wake: make(chan struct{}, 1)} }

// do returns the results, and the index at which a node's state shows them.
func (l *lane) do(items [][]byte, deadline time.Time) ([]byte, uint64, error) {
	r := &request{items: items, deadline: deadline, done: make(chan struct{})}
	l.mu.Lock()
	l.queue = append(l.queue, r)
	if l.awaited = max(0, l.awaited-1); l.awaited == 0 {
		signal(l.wake)
	}
	l.mu.Unlock()

	timer := time.NewTimer(time.Until(deadline))
	defer timer.Stop()
	select {
	case <-r.done:
		return r.results, r.index, r.err
	case <-timer.C:
		return nil, 0, errTooSlow
	}
}

func signal(wake chan struct{}) {
	select {
	case wake <- struct{}{}:
	default:
	}
}

// batch is requests that travel together.
type batch struct {
	requests []*request
	items    [][]byte
	deadline time.Time // the latest of theirs
	full     bool      // others had to stay behind
}

// run sends batches until ctx ends. It takes requests only once there is a leader, so a write that is refused for
// want of one has never left this node.
func (l *lane) run(ctx context.Context, current func() *view, send func(*batch) (message, error)) {
	for {
		var noLeader <-chan struct{}
		if v := current(); v.leader == "" {
			l.take(0)
			noLeader = v.ctx.Done()
		} else if b := l.take(maxBatchBytes); len(b.requests) > 0 {
			start := time.Now()
			b.finish(send(&b))
			l.gather(&b, time.Since(start))
			continue
		}
		select {
		case <-l.wake:
			runtime.Gosched() // Requests that have arrived together, but not yet run, join the batch.
		case <-noLeader:
		case <-ctx.Done():
			return
		}
	}
}

const (
	maxGather = 3 * time.Millisecond
	// A crowd is more requests than a steady fleet sends during one batch.
	writeCrowd, readCrowd = 3, 8
)

// gather lets the batch after a crowded one grow, until as many requests have come again or as long as that one took.
// Callers that send their next request at once would otherwise split into two groups, and pay for each round twice.
func (l *lane) gather(last *batch, took time.Duration) {
	if len(last.requests) < l.crowd || last.full {
		runtime.Gosched()
		return
	}
	l.wakeAfter(len(last.requests))
	defer l.wakeAfter(0)
	select {
	case <-l.wake:
	case <-time.After(min(took, maxGather)):
	}
}

// wakeAfter takes back any wake, and lets the next come only with so many more requests.
func (l *lane) wakeAfter(more int) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.awaited = more
	select {
	case <-l.wake:
	default:
	}
}

// take drops the requests that have timed out, and returns about so many bytes of the rest.
func (l *lane) take(room int) (b batch) {
	l.mu.Lock()
	defer l.mu.Unlock()
	for now := time.Now(); len(l.queue) > 0; l.queue[0], l.queue = nil, l.queue[1:] {
		r := l.queue[0]
		if !now.Before(r.deadline) {
			continue
		}
		if b.full = room <= 0; b.full {
			break
		}
		for _, item := range r.items {
			room -= len(item)
		}
		b.requests, b.items, b.deadline = append(b.requests, r), append(b.items, r.items...), r.deadline
	}
	return b
}

func (b *batch) finish(reply message, err error) {
	if err == nil && len(reply.data) != len(b.items) {
		err = fmt.Errorf("%w: %d results for %d requests", ErrNoQuorum, len(reply.data), len(b.items))
	}
	for _, r := range b.requests {
		if r.err = err; err == nil {
			r.index, r.results, reply.data = reply.index, reply.data[:len(r.items)], reply.data[len(r.items):]
		}
		close(r.done)
	}
}
