// Package lease is the leader's table of leases: the lease clock, holds and self-preservation.
//
// It knows nothing of Raft and reads no clock: every call is handed the time. It is not safe for concurrent use.
package lease

import (
	"container/heap"
	"time"
)

const (
	// maxTick is the most that one tick adds to the lease clock. A longer gap means that the leader was not serving.
	maxTick = 500 * time.Millisecond
	// slack is how late a heartbeat may be, for a slow network or a collecting client.
	slack = time.Second
	// defaultInterval is how often Eureka's clients renew unless told otherwise.
	defaultInterval = 30 * time.Second
)

// Terms is what an instance registered with.
type Terms struct {
	Duration time.Duration
	Interval time.Duration // 0 if it did not say
}

// Length is how long the lease lasts. Stock doubles every lease by accident, and fleets whose duration is close to
// their interval rely on it, so one lost heartbeat is always forgiven.
func (t Terms) Length() time.Duration {
	if t.Interval == 0 {
		return t.Duration
	}
	return max(t.Duration, 2*t.Interval+slack)
}

// interval is the longest that a live instance may take between heartbeats.
func (t Terms) interval() time.Duration {
	if t.Interval == 0 {
		return min(defaultInterval, t.Duration)
	}
	return t.Interval
}

// lateAfter is the silence that counts towards self-preservation. It is well before the lease's end, or a mass
// silence would evict before it was noticed.
func (t Terms) lateAfter() time.Duration { return min(t.interval()+slack, t.Length()*2/3) }

// Times in this package are readings of the lease clock.
type entry struct {
	serial  uint64
	terms   Terms
	renewed time.Duration
	via     string
	wake    time.Duration // when to look at it next
	place   int           // in the queue, or expiring
	late    bool
	held    bool // it is past its end
	fresh   bool // it has been renewed since the last Drain
}

// expiring is the place of an entry whose expiry has been decided.
const expiring = -1

// Table holds every lease for one term of one leader.
type Table struct {
	clock    time.Duration // at the last tick
	lastTick time.Time
	standing bool // the leader was not serving at the last tick

	entries  map[uint64]*entry
	queue    queue
	fresh    []*entry
	late     int
	held     int
	expected float64 // renewals a second
	holds    holds
}

// NewTable resumes the lease clock at a reading. The clock has stood still until now, so the leases
// that are added with an earlier renewal are held.
func NewTable(now time.Time, clock, preservedAt time.Duration, preservation Preservation) *Table {
	t := &Table{clock: clock, lastTick: now, entries: map[uint64]*entry{}}
	t.holds = holds{preservation: preservation, stoppedAt: clock, preservedAt: preservedAt, unreachableAt: map[string]time.Duration{}}
	return t
}

// Now reads the lease clock.
func (t *Table) Now(now time.Time) time.Duration {
	if t.standing {
		return t.clock
	}
	return t.clock + min(now.Sub(t.lastTick), maxTick)
}

// Add takes over a lease that was last renewed at a reading of the lease clock, through via.
func (t *Table) Add(serial uint64, terms Terms, renewed time.Duration, via string) {
	e := &entry{serial: serial, terms: terms, renewed: renewed, via: via, wake: renewed + terms.lateAfter()}
	t.entries[serial] = e
	t.expected += 1 / terms.interval().Seconds()
	heap.Push(&t.queue, e)
}

// Start adds the lease of a new registration.
func (t *Table) Start(now time.Time, serial uint64, terms Terms, via string) {
	t.Add(serial, terms, t.Now(now), via)
	t.Renew(now, serial, via)
}

// Renew renews a lease. It refuses one that is unknown or that Tick has given up, so that a renewal
// is never acknowledged and then lost.
func (t *Table) Renew(now time.Time, serial uint64, via string) bool {
	e := t.entries[serial]
	if e == nil || e.place == expiring {
		return false
	}
	e.renewed, e.via = t.Now(now), via
	if !e.fresh {
		e.fresh, t.fresh = true, append(t.fresh, e)
	}
	if e.late { // Otherwise it wakes early, and is put back then.
		t.uncount(e)
		t.schedule(e, e.renewed+e.terms.lateAfter())
	}
	return true
}

// Remove forgets a lease.
func (t *Table) Remove(serial uint64) {
	e := t.entries[serial]
	if e == nil {
		return
	}
	delete(t.entries, serial)
	t.expected -= 1 / e.terms.interval().Seconds()
	t.uncount(e)
	if e.place != expiring {
		heap.Remove(&t.queue, e.place)
	}
}

func (t *Table) uncount(e *entry) {
	if e.late {
		t.late--
	}
	if e.held {
		t.held--
	}
	e.late, e.held = false, false
}

func (t *Table) schedule(e *entry, wake time.Duration) {
	e.wake = wake
	heap.Fix(&t.queue, e.place)
}

// Drain calls each for the leases that were renewed since the last Drain.
func (t *Table) Drain(each func(serial uint64, renewed time.Duration, via string)) {
	for _, e := range t.fresh {
		if e.fresh = false; t.entries[e.serial] == e {
			each(e.serial, e.renewed, e.via)
		}
	}
	t.fresh = nil
}

// Expiry is the decision that an instance is dead.
type Expiry struct {
	Serial  uint64
	Silence time.Duration
}

// Tick moves the lease clock, and returns the leases that have ended and are not held. Call it several times a second.
func (t *Table) Tick(now time.Time, c Conditions) (expiries []Expiry) {
	stopped := !c.Serving || t.standing || now.Sub(t.lastTick) > maxTick
	if !c.Idle {
		t.clock = t.Now(now)
	}
	t.lastTick, t.standing = now, !c.Serving

	// All that are late are counted before any is judged.
	var ended []*entry
	for len(t.queue) > 0 && t.queue[0].wake <= t.clock {
		switch e := t.queue[0]; {
		case e.renewed+e.terms.lateAfter() > t.clock:
			t.schedule(e, e.renewed+e.terms.lateAfter())
		case !e.late:
			e.late = true
			t.late++
			t.schedule(e, e.renewed+e.terms.Length())
		default:
			ended = append(ended, heap.Pop(&t.queue).(*entry))
		}
	}
	t.holds.update(t.clock, c, stopped, t.late, len(t.entries))

	for _, e := range ended {
		if e.wake = t.holds.until(e); e.wake <= t.clock {
			expiries = append(expiries, Expiry{e.serial, t.clock - e.renewed})
			continue
		}
		if heap.Push(&t.queue, e); !e.held {
			e.held = true
			t.held++
		}
	}
	return expiries
}

// queue is a heap of entries by wake.
type queue []*entry

func (q queue) Len() int           { return len(q) }
func (q queue) Less(i, j int) bool { return q[i].wake < q[j].wake }
func (q queue) Swap(i, j int) {
	q[i], q[j] = q[j], q[i]
	q[i].place, q[j].place = i, j
}

func (q *queue) Push(item any) {
	e := item.(*entry)
	e.place, *q = len(*q), append(*q, e)
}

func (q *queue) Pop() any {
	last := len(*q) - 1
	e := (*q)[last]
	e.place, (*q)[last], *q = expiring, nil, (*q)[:last]
	return e
}
