package bridge

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"example.com/eurekad/eureka"
	"example.com/eurekad/fsm"
)

const (
	// cacheAge is how far Eureka's list may trail its registry, with room to spare.
	cacheAge = time.Minute
	// retryInterval is the longest wait after a comparison that failed.
	retryInterval = 5 * time.Second
	// Instances are read this many at once, and judged a page at a time, so that no reading is old by then.
	maxLooks  = 8
	looksPage = 128
)

// reconcile compares the two sides whenever the peer comes back, and at each interval.
func (l *link) reconcile(ctx context.Context) {
	var synced time.Time // when the last comparison that succeeded began
	for pause := l.config.Interval; ; {
		if wait(ctx, pause, l.back); ctx.Err() != nil {
			return
		}
		start := time.Now()
		err := l.compare(ctx, synced)
		if pause = min(l.config.Interval, retryInterval); err == nil {
			synced, pause = start, l.config.Interval
		}
		if ctx.Err() == nil {
			l.noteComparison(err)
		}
	}
}

func (l *link) noteComparison(err error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if err != nil && l.reconcileErr == nil && l.sendErr == nil {
		l.log.Warn("cannot compare the registry with a Eureka peer's", "peer", l.peer.url, "error", err)
	}
	if l.reconcileErr = err; err == nil {
		l.reconciled = time.Now()
	}
}

// compare takes the peer's list only as a hint of where to look, because it is old.
func (l *link) compare(ctx context.Context, synced time.Time) error {
	list, err := l.peer.list(ctx)
	if err != nil {
		return err
	}
	state := l.server.State()
	suspects := map[eureka.Key]bool{}
	for record := range state.Full().Pages.All() {
		suspects[record.Key()] = !Carries(state.Via(record.Key()))
	}
	for _, app := range list.Apps {
		for i := range app.Instances {
			theirs := &app.Instances[i]
			ours := state.Get(theirs.Key())
			suspects[theirs.Key()] = ours == nil || !agree(&ours.Instance, theirs)
		}
	}
	for _, key := range l.ledger.writtenSince(time.Now().Add(-cacheAge)) {
		suspects[key] = true
	}
	maps.DeleteFunc(suspects, func(_ eureka.Key, suspect bool) bool { return !suspect })
	return l.settle(ctx, slices.Collect(maps.Keys(suspects)), synced.Add(-callTimeout))
}

// pollSilent asks about each instance that has been silent for half its lease. So Eureka's instances live on here
// while its batches do not arrive: before it has been given our URL, or while the node that it was given is down.
func (l *link) pollSilent(ctx context.Context) {
	asked := map[uint64]time.Time{}
	for ; ctx.Err() == nil; wait(ctx, probeInterval, nil) {
		if !l.reachable() {
			continue
		}
		var due []eureka.Key
		now, silent := time.Now(), map[uint64]time.Time{}
		for record := range l.server.State().Full().Pages.All() {
			length := leaseOf(&record.Instance)
			if now.Sub(time.UnixMilli(record.Renewed())) < length/2 {
				continue
			}
			if silent[record.Serial] = asked[record.Serial]; now.Sub(asked[record.Serial]) > length/8 {
				silent[record.Serial], due = now, append(due, record.Key())
			}
		}
		asked = silent
		_ = l.poll(ctx, due) // They are asked about again, and comparisons report the same faults.
	}
}

// poll only renews. To send a silent instance to a peer that lacks it might raise the dead there.
func (l *link) poll(ctx context.Context, keys []eureka.Key) error {
	return l.lookAll(ctx, keys, func(c *comparison, k knowledge, theirs *sighting) {
		if k.record != nil && theirs != nil {
			c.renewIfMissed(k, theirs)
		}
	})
}

// settle mends the differences in these instances, on whichever side is wrong.
func (l *link) settle(ctx context.Context, keys []eureka.Key, unsent time.Time) error {
	first := slices.IndexFunc(l.term.links, (*link).reachable)
	var leftOut error
	err := l.lookAll(ctx, keys, func(c *comparison, k knowledge, theirs *sighting) {
		c.unsent, c.followOverrides = max(0, unsent.UnixMilli()), first >= 0 && l.term.links[first] == l
		if n := c.judge(k, theirs); n != 0 {
			c.news[k.key] = n
		}
		leftOut = cmp.Or(leftOut, c.leftOut)
	})
	l.mu.Lock()
	defer l.mu.Unlock()
	if leftOut != nil && l.leftOut == nil {
		l.log.Warn("an instance of a Eureka peer is left out", "peer", l.peer.url, "error", leftOut)
	}
	l.leftOut = leftOut
	return err
}

// lookAll reads each instance from the peer, hands it to judge, and applies the repairs. One that cannot be read
// does not hold up the others.
func (l *link) lookAll(ctx context.Context, keys []eureka.Key, judge func(*comparison, knowledge, *sighting)) (failure error) {
	for page := range slices.Chunk(keys, looksPage) {
		before, sightings, failed := make([]knowledge, len(page)), make([]*sighting, len(page)), make([]error, len(page))
		var looks errgroup.Group
		looks.SetLimit(maxLooks)
		for i, key := range page {
			before[i] = l.know(key)
			looks.Go(func() error {
				sightings[i], failed[i] = l.peer.look(ctx, key)
				return failed[i]
			})
		}
		if failure = cmp.Or(failure, looks.Wait()); !slices.Contains(failed, nil) {
			break
		}
		c := comparison{now: time.Now(), repairs: repairs{news: map[eureka.Key]news{}}}
		for i, key := range page {
			// One that has changed here meanwhile cannot be judged by that reading.
			if k := l.know(key); failed[i] == nil && k.record == before[i].record && k.note == before[i].note {
				judge(&c, k, sightings[i])
			}
		}
		if err := l.apply(c.repairs); err != nil {
			return err
		}
	}
	return failure
}

func (l *link) apply(r repairs) error {
	l.term.repaired.Add(uint64(len(r.commands) + len(r.news) + len(r.missing)))
	_, err := l.server.WriteAll(fsm.Actor{Address: l.peer.url, Agent: eureka.ServerIdentity, Via: viaPoll}, r.commands)
	if err == nil && len(r.heartbeats) > 0 {
		_, err = l.server.RenewAll(r.heartbeats)
	}
	for key, n := range r.news {
		l.queue.add(key, n)
	}
	if len(r.missing) > 0 {
		// One may be missing because it was cancelled there, and that cancel still on its way here.
		time.AfterFunc(batchingDelay, func() {
			for _, key := range r.missing {
				l.queue.add(key, registered)
			}
		})
	}
	return err
}
