package lease

import "time"

const (
	// silentLeases is the bound on holds for the cluster's own faults: after so many leases of silence, it is dead.
	silentLeases = 3

	// Self-preservation starts above this share of late instances, as Eureka's does, and needs a few of them,
	// or one death in a small registry would never be evicted.
	latePercent = 15
	minLate     = 5
)

// Preservation is the setting of self-preservation.
type Preservation struct {
	On    bool
	Limit time.Duration // how long past its end a lease may be held
}

// Conditions is what the leader knows at a tick.
type Conditions struct {
	Serving     bool     // it hears a majority
	Idle        bool     // nothing waits for the lease clock, and no snapshot logs it, so it stands
	Unreachable []string // members or bridges through which heartbeats cannot come
	PausedUntil time.Duration
	ResumedAt   time.Duration
}

// holds remembers when each reason to hold leases last applied. A reason that still applies was seen at this tick.
type holds struct {
	preservation Preservation
	preserving   bool
	conditions   Conditions

	stoppedAt     time.Duration
	preservedAt   time.Duration
	unreachableAt map[string]time.Duration
}

func (h *holds) update(clock time.Duration, c Conditions, stopped bool, late, all int) {
	h.conditions = c
	if stopped {
		h.stoppedAt = clock
	}
	for _, via := range c.Unreachable {
		h.unreachableAt[via] = clock
	}
	if h.preserving = h.preservation.On && late >= minLate && late*100 > all*latePercent; h.preserving {
		h.preservedAt = clock
	}
	h.conditions.ResumedAt = min(c.ResumedAt, clock)
}

// until returns when a lease may expire, if no reason to hold it applies after this tick.
func (h *holds) until(e *entry) time.Duration {
	length := e.terms.Length()
	until := e.renewed + length
	hold := func(lastApplied, bound time.Duration) {
		if e.renewed <= lastApplied { // One that has renewed since needs no help.
			until = max(until, min(lastApplied+e.terms.interval()*3/2+slack, bound))
		}
	}
	hold(h.stoppedAt, e.renewed+silentLeases*length)
	if at, was := h.unreachableAt[e.via]; was {
		hold(at, e.renewed+silentLeases*length)
	}
	if h.preservation.On && h.preservedAt > 0 {
		hold(h.preservedAt, e.renewed+length+h.preservation.Limit)
	}
	hold(h.conditions.ResumedAt, h.conditions.PausedUntil)
	return until
}

// Report is the table in a few numbers.
type Report struct {
	Leases, Late, Held int
	Expected           float64       // renewals a second, if every instance kept its interval
	Preserving         bool          // self-preservation holds every lease
	PreservedAt        time.Duration // when it last did
	Unreachable        []string
}

// Report describes the table as of the last tick.
func (t *Table) Report() Report {
	h := &t.holds
	return Report{len(t.entries), t.late, t.held, max(t.expected, 0), h.preserving, h.preservedAt, h.conditions.Unreachable}
}
