package bridge

import (
	"sync"

	"example.com/eurekad/eureka"
	"example.com/eurekad/fsm"
)

// news is what a peer has yet to be told of an instance. The words are chosen when they are sent, from the instance
// as it is then, so any number of calls take one place in the queue, and none is sent out of date.
type news uint8

const (
	renewed news = 1 << iota
	registered
	overridden // or no longer
	cancelled
)

func newsOf(c *fsm.Change) news {
	switch c.Kind {
	case fsm.Overridden, fsm.OverrideDeleted:
		return overridden
	case fsm.Expired:
		if Carries(c.OldVia()) {
			return 0 // The fault may be the bridge's. Eureka hears its own instances, and judges them itself.
		}
		return cancelled
	case fsm.Cancelled:
		return cancelled
	}
	return registered
}

// items returns the calls that tell the news. The record is nil if the instance is gone; ours says that it renews here.
func (n news) items(key eureka.Key, record *fsm.Record, ours bool) (items []eureka.BatchItem) {
	// A cancel is also sent for one that has registered here again, since it ends the override.
	if n&cancelled != 0 && (record == nil || ours && n&registered != 0) {
		items = append(items, eureka.BatchItem{Call: eureka.CallCancel, Key: key})
	}
	if record == nil {
		return items
	}
	item := func(call eureka.Call, status eureka.Status) eureka.BatchItem {
		return eureka.BatchItem{Call: call, Key: key, Status: status, LastDirty: record.LastDirty}
	}
	if n&overridden != 0 && record.Override != eureka.Unknown {
		items = append(items, item(eureka.CallSetOverride, record.Override))
	} else if n&overridden != 0 {
		items = append(items, item(eureka.CallDeleteOverride, record.Status))
	}
	if n&registered != 0 {
		register := item(eureka.CallRegister, record.Status)
		register.Instance = new(record.Current())
		items = append(items, register)
	}
	if n&renewed != 0 {
		heartbeat := item(eureka.CallHeartbeat, record.Status)
		heartbeat.Override = record.Override
		items = append(items, heartbeat)
	}
	return items
}

// maxQueued is how many instances may wait for one peer.
const maxQueued = 1 << 17

// queue is the instances of which there is news, oldest first.
type queue struct {
	filled chan struct{}

	mu      sync.Mutex
	order   []eureka.Key
	waiting map[eureka.Key]news
	dropped uint64
}

func newQueue() *queue {
	return &queue{filled: make(chan struct{}, 1), waiting: map[eureka.Key]news{}}
}

// add never waits. What does not fit is dropped, and left to the next comparison.
func (q *queue) add(key eureka.Key, n news) {
	q.mu.Lock()
	defer q.mu.Unlock()
	if q.waiting[key] == 0 {
		if len(q.order) == maxQueued {
			q.dropped++
			return
		}
		q.order = append(q.order, key)
	}
	q.waiting[key] |= n
	signal(q.filled)
}

func signal(c chan<- struct{}) {
	select {
	case c <- struct{}{}:
	default:
	}
}

// take returns the oldest news, or none.
func (q *queue) take() (key eureka.Key, n news) {
	q.mu.Lock()
	defer q.mu.Unlock()
	if len(q.order) > 0 {
		key, q.order = q.order[0], q.order[1:]
		n = q.waiting[key]
		delete(q.waiting, key)
	}
	return key, n
}

// drop forgets all that waits, and counts it with some that were taken and lost.
func (q *queue) drop(lost int) {
	q.mu.Lock()
	defer q.mu.Unlock()
	q.dropped += uint64(lost + len(q.order))
	q.order, q.waiting = nil, map[eureka.Key]news{}
}

func (q *queue) counts() (queued int, dropped uint64) {
	q.mu.Lock()
	defer q.mu.Unlock()
	return len(q.order), q.dropped
}
