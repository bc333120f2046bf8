package bridge

import (
	"context"
	"net/http"
	"sync"
	"time"

	"example.com/eurekad/eureka"
)

const (
	// A batch is closed once it holds as many items as Eureka's own, or this much metadata.
	batchItems    = 250
	batchMetadata = 1 << 20
	// gatherFor lets a batch fill.
	gatherFor = 20 * time.Millisecond
	// probeInterval is how often an idle or failing peer is sent an empty batch.
	probeInterval = 500 * time.Millisecond
	// maxSilence is how long a peer may go without answering, and still count as reachable.
	maxSilence = 3 * probeInterval
	// batchingDelay is how long a call may wait in a healthy Eureka before it is sent on. Eureka aims at half of it.
	batchingDelay = time.Second
)

// link is the leader's dealings with one peer, for one term.
type link struct {
	*Bridge
	term  *term
	peer  *Peer
	queue *queue
	back  chan struct{} // the peer has answered, for the first time or after a failure

	mu                    sync.Mutex
	contacted, reconciled time.Time
	sendErr, reconcileErr error
	leftOut               error // why the last comparison could not copy a live instance
	sent                  uint64
}

func newLink(b *Bridge, t *term, peer *Peer) *link {
	return &link{Bridge: b, term: t, peer: peer, queue: newQueue(), back: make(chan struct{}, 1)}
}

func (l *link) reachable() bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.sendErr == nil && time.Since(l.contacted) < maxSilence
}

// send keeps one batch in flight, so that the peer gets an instance's news in order.
//
// Nothing is sent twice or late. A cancel has no timestamp, so an old one could remove an instance that has moved to
// Eureka since. After a failure the queue is dropped, and a comparison follows when the peer is back.
func (l *link) send(ctx context.Context) {
	var items []eureka.BatchItem
	for ctx.Err() == nil {
		results, err := l.peer.replicate(ctx, items)
		if ctx.Err() != nil {
			return
		}
		if l.noteBatch(len(items), err); err != nil {
			wait(ctx, probeInterval, nil)
			l.queue.drop(len(items))
			items = nil
			continue
		}
		l.heed(items, results)
		if queued, _ := l.queue.counts(); queued < batchItems {
			wait(ctx, probeInterval, l.queue.filled)
			wait(ctx, gatherFor, nil)
		}
		items = l.nextBatch()
	}
}

// wait returns after a time, or sooner at a signal or the context's end.
func wait(ctx context.Context, d time.Duration, signal <-chan struct{}) {
	select {
	case <-ctx.Done():
	case <-signal:
	case <-time.After(d):
	}
}

func (l *link) nextBatch() (items []eureka.BatchItem) {
	state := l.server.State()
	for metadata := 0; len(items) < batchItems && metadata < batchMetadata; {
		key, n := l.queue.take()
		if n == 0 {
			return items
		}
		record := state.Get(key)
		if record != nil && n&registered != 0 {
			metadata += len(record.Metadata.Packed())
		}
		items = append(items, n.items(key, record, !Carries(state.Via(key)))...)
	}
	signal(l.queue.filled)
	return items
}

func (l *link) noteBatch(items int, err error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	switch {
	case err != nil && l.sendErr == nil:
		l.log.Warn("a Eureka peer does not take batches", "peer", l.peer.url, "error", err)
	case err == nil && (l.sendErr != nil || l.contacted.IsZero()):
		l.log.Info("a Eureka peer takes batches", "peer", l.peer.url)
		signal(l.back)
	}
	if l.sendErr = err; err == nil {
		l.contacted, l.sent = time.Now(), l.sent+uint64(items)
	}
}

// heed acts on what the peer says of heartbeats: that it lacks the instance, or has a newer copy.
func (l *link) heed(items []eureka.BatchItem, results []eureka.BatchResult) {
	var repairs repairs
	for i, result := range results {
		switch key := items[i].Key; {
		case items[i].Call != eureka.CallHeartbeat:
		case result.Status == http.StatusNotFound:
			repairs.missing = append(repairs.missing, key)
		case result.Status == http.StatusConflict && result.Instance != nil && result.Instance.Key() == key:
			if known := l.know(key); known.record != nil {
				repairs.adopt(known, result.Instance)
			}
		}
	}
	_ = l.apply(repairs) // The next heartbeat gets the same answer.
}
