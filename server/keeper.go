package server

import (
	"context"
	"slices"
	"sync"
	"time"

	"example.com/eurekad/eureka"
	"example.com/eurekad/fsm"
	"example.com/eurekad/server/lease"
)

const (
	// tickInterval is how often a leader looks for leases that have ended.
	tickInterval = 125 * time.Millisecond
	// leaseSnapshotInterval is how often it logs renewals and the lease clock.
	leaseSnapshotInterval = time.Second
	// maxExpiries is how many expiries share an entry.
	maxExpiries = 4096
)

// keeper is what a leader holds in memory only.
type keeper struct {
	logging sync.Mutex // lease snapshots must enter the log in the order of their clocks

	mu       sync.Mutex
	term     uint64
	table    *lease.Table // nil unless this node leads
	renewals uint64       // accepted in this term
}

func termsOf(record *fsm.Record) lease.Terms {
	return lease.Terms{
		Duration: time.Duration(record.Lease.Duration) * time.Second,
		Interval: time.Duration(record.Lease.RenewalInterval) * time.Second,
	}
}

// follow keeps the table in step with the registry, and reports whether there is one. The caller holds the lock.
func (k *keeper) follow(changes []fsm.Change) (leading bool) {
	if k.table == nil {
		return false
	}
	now := time.Now()
	for i := range changes {
		c := &changes[i]
		if c.Old != nil && (c.Kind == fsm.Registered || c.Record.Action == eureka.Deleted) {
			k.table.Remove(c.Old.Serial)
		}
		if c.Kind == fsm.Registered {
			k.table.Start(now, c.Record.Serial, termsOf(c.Record), c.By.Via)
		}
	}
	return true
}

// Promote takes over the leases as the log last saw them.
func (m machine) Promote(term uint64) func(context.Context) {
	k := &m.keeper
	k.mu.Lock()
	defer k.mu.Unlock()
	clock := m.state.Summary().Clock
	k.term, k.renewals, k.table = term, 0, lease.NewTable(time.Now(), clock.Now, clock.PreservedAt, m.config.Preservation)
	m.state.Leases(func(record *fsm.Record, renewed time.Duration, via string) {
		k.table.Add(record.Serial, termsOf(record), renewed, via)
	})
	return func(ctx context.Context) { m.lead(ctx, term) }
}

func (s *Server) lead(ctx context.Context, term uint64) {
	// Ticks do not wait for the log, or a slow disk would look like a pause.
	var tasks sync.WaitGroup
	tasks.Go(func() { s.keepLoggingLeases(ctx) })
	for _, e := range s.extensions {
		if e.Lead != nil {
			tasks.Go(func() { e.Lead(ctx) })
		}
	}
	preserving := false
	every(ctx, tickInterval, func() {
		expiries, report := s.tick()
		if len(expiries) > 0 {
			tasks.Go(func() { s.expire(term, expiries) })
		}
		if report.Preserving && !preserving {
			s.log.Warn("self-preservation holds every lease", "late", report.Late, "instances", report.Leases)
		} else if preserving && !report.Preserving {
			s.log.Info("self-preservation has ended", "late", report.Late, "instances", report.Leases)
		}
		preserving = report.Preserving
	})

	s.keeper.mu.Lock()
	s.keeper.table = nil
	s.keeper.mu.Unlock()
	tasks.Wait()
}

func every(ctx context.Context, interval time.Duration, do func()) {
	for tick := time.Tick(interval); ; do() {
		select {
		case <-tick:
		case <-ctx.Done():
			return
		}
	}
}

func (s *Server) tick() ([]lease.Expiry, lease.Report) {
	contact := s.node.Contact()
	for _, e := range s.extensions {
		if e.Unreachable != nil {
			contact.Unreachable = append(contact.Unreachable, e.Unreachable()...)
		}
	}
	k := &s.keeper
	k.mu.Lock()
	defer k.mu.Unlock()
	summary := s.state.Summary()
	expiries := k.table.Tick(time.Now(), lease.Conditions{
		Serving: contact.Majority, Idle: summary.Idle, Unreachable: contact.Unreachable,
		PausedUntil: summary.Clock.PausedUntil, ResumedAt: summary.Clock.ResumedAt,
	})
	return expiries, k.table.Report()
}

func (s *Server) expire(term uint64, expiries []lease.Expiry) {
	for some := range slices.Chunk(expiries, maxExpiries) {
		commands := make([][]byte, len(some))
		for i, e := range some {
			commands[i] = s.encode(fsm.Actor{}, &fsm.Expire{Term: term, Serial: e.Serial, Silence: e.Silence})
		}
		if _, err := s.node.Propose(term, commands...); err != nil {
			return // The next leader decides for itself.
		}
	}
}

// keepLoggingLeases logs more often early in a term. The time since the last lease snapshot is lost with a leader,
// so under a quick succession of them the lease clock would run slow, or not at all.
func (s *Server) keepLoggingLeases(ctx context.Context) {
	for began := time.Now(); ; s.logLeases() {
		select {
		case <-time.After(min(max(time.Since(began)/16, tickInterval), leaseSnapshotInterval)):
		case <-ctx.Done():
			return
		}
	}
}

// logLeases commits a lease snapshot, if this node leads and anything waits for one.
func (s *Server) logLeases() {
	s.keeper.logging.Lock()
	defer s.keeper.logging.Unlock()
	if snapshot := s.leaseSnapshot(); snapshot != nil {
		_, _ = s.node.Propose(snapshot.Term, s.encode(fsm.Actor{}, snapshot)) // It fails only with the term.
	}
}

func (s *Server) leaseSnapshot() *fsm.LeaseSnapshot {
	k := &s.keeper
	k.mu.Lock()
	defer k.mu.Unlock()
	if k.table == nil || s.state.Summary().Idle {
		return nil
	}
	now := k.table.Now(time.Now())
	snapshot := &fsm.LeaseSnapshot{
		Term: k.term, Now: now, PreservedAt: k.table.Report().PreservedAt,
		// A change is stamped with the last snapshot's clock, which is up to an interval early.
		TrimBefore: max(0, now-s.config.DeltaRetention-leaseSnapshotInterval),
	}
	k.table.Drain(func(serial uint64, renewed time.Duration, via string) {
		i := slices.IndexFunc(snapshot.Renewals, func(group fsm.Renewals) bool { return group.Via == via })
		if i < 0 {
			i, snapshot.Renewals = len(snapshot.Renewals), append(snapshot.Renewals, fsm.Renewals{Via: via})
		}
		group := &snapshot.Renewals[i]
		group.Leases = append(group.Leases, fsm.Renewal{Serial: serial, AgeMS: max(0, (now - renewed).Milliseconds())})
	})
	return snapshot
}
