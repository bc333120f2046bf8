package bridge

import (
	"slices"
	"sync"
	"time"

	"example.com/eurekad/eureka"
	"example.com/eurekad/fsm"
)

// note is what last happened to an instance. Its times are wall times in milliseconds, and 0 for never.
type note struct {
	// The last writes of our own clients, unless Eureka has made one of the kind since.
	wrote, overrode int64
	// reborn is when a registration last followed an earlier life under the same key.
	reborn int64

	// If it is gone:
	left      int64
	lastDirty int64
	cancelled bool // or else it expired
	leftHere  bool // so Eureka must be told
}

// maxDepartures is how many of the instances that are gone the ledger remembers, at the least.
const maxDepartures = 1 << 16

// ledger is the notes. Every node keeps one from the log, so any can judge a batch, and a new leader knows what the
// last one had to send.
type ledger struct {
	mu       sync.Mutex
	notes    map[eureka.Key]note
	gone     int
	revision uint64
}

// rebuild starts again from the registry's history, which is in snapshots.
func (l *ledger) rebuild(state *fsm.State) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.notes, l.gone, l.revision = map[eureka.Key]note{}, 0, state.Summary().Revision
	for _, event := range slices.Backward(slices.Collect(state.History())) {
		// History keeps neither an instance's timestamp, which cannot be much later than the event, nor its side.
		l.enter(&event, event.Time, false, false)
	}
}

func (l *ledger) record(changes []fsm.Change) {
	l.mu.Lock()
	defer l.mu.Unlock()
	for i := range changes {
		c := &changes[i]
		wasOurs := !Carries(c.OldVia())
		replaced := c.Old != nil && (c.Old.LastDirty != c.Record.LastDirty || wasOurs == Carries(c.By.Via))
		l.enter(&c.Event, c.Record.LastDirty, wasOurs, replaced)
		l.revision = c.Revision
	}
	if l.gone > 2*maxDepartures {
		l.forgetOldest()
	}
}

func (l *ledger) enter(e *fsm.Event, lastDirty int64, wasOurs, replaced bool) {
	key, here := eureka.Key{App: e.App, ID: e.ID}, !Carries(e.By.Via)
	n, stamp := l.notes[key], int64(0)
	if here {
		stamp = e.Time
	}
	if n.left != 0 {
		n, replaced = note{}, true
		l.gone--
	}
	switch e.Kind {
	case fsm.Registered:
		if n.wrote = stamp; replaced {
			n.reborn = e.Time
		}
	case fsm.MetadataChanged:
		n.wrote = stamp
	case fsm.Overridden, fsm.OverrideDeleted:
		n.overrode = stamp
	case fsm.Cancelled:
		n = note{left: e.Time, lastDirty: lastDirty, cancelled: true, leftHere: here}
	case fsm.Expired:
		n = note{left: e.Time, lastDirty: lastDirty, leftHere: wasOurs}
	}
	if l.notes[key] = n; n.left != 0 {
		l.gone++
	}
}

func (l *ledger) forgetOldest() {
	var gone []eureka.Key
	for key, n := range l.notes {
		if n.left != 0 {
			gone = append(gone, key)
		}
	}
	slices.SortFunc(gone, func(a, b eureka.Key) int { return int(l.notes[b].left - l.notes[a].left) })
	for _, key := range gone[maxDepartures:] {
		delete(l.notes, key)
	}
	l.gone = maxDepartures
}

// find returns an instance's note, and the revision that it is true of.
func (l *ledger) find(key eureka.Key) (note, uint64) {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.notes[key], l.revision
}

// writtenSince returns the instances that our own clients have changed or lost since a time.
func (l *ledger) writtenSince(since time.Time) (keys []eureka.Key) {
	l.mu.Lock()
	defer l.mu.Unlock()
	for key, n := range l.notes {
		if after := since.UnixMilli(); max(n.wrote, n.overrode) > after || n.leftHere && n.left > after {
			keys = append(keys, key)
		}
	}
	return keys
}

// knowledge is our side's account of one instance.
type knowledge struct {
	note
	key    eureka.Key
	seen   uint64
	record *fsm.Record // nil if it is not registered
	ours   bool        // it is registered, and renews here
}

func (b *Bridge) know(key eureka.Key) (k knowledge) {
	k.note, k.seen = b.ledger.find(key)
	k.key, k.record = key, b.server.State().Get(key)
	k.ours = k.record != nil && !Carries(b.server.State().Via(key))
	return k
}
