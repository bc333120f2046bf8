package client

import (
	"context"
	"errors"
	"maps"
	"slices"
	"time"

	"example.com/eurekad/eureka"
)

// deltaTrust is how old a copy may be for a delta to cover all that it missed. Servers keep a change for three
// minutes, and the hash does not show one instance replaced by another.
const deltaTrust = 2 * time.Minute

// follower is the one goroutine that refreshes a Discovery.
type follower struct {
	*Discovery
	hasWatch bool // the last server polled was eurekad
	position      // of the copy, with no revision if that is unknown; the watch goes on from there
	// heardAt is the last poll or event. State's Synced also counts a watch that has resumed and said nothing yet.
	heardAt time.Time
}

// run alternates between the watch and polls. Err is that of the first poll.
func (f *follower) run(ctx context.Context, err error) {
	retry := newBackoff(f.config.Interval)
	for {
		start := time.Now()
		watched := f.canWatch() && f.watch(ctx)
		if time.Since(start) > time.Second { // A stream that keeps ending at once must not become a busy loop.
			retry.Reset()
		}
		pause := f.config.Interval
		if err != nil || f.canWatch() {
			pause = retry.NextBackOff()
		} else {
			retry.Reset()
		}
		if !sleep(ctx, pause) {
			return
		}
		if watched {
			continue
		}
		if err = f.poll(ctx); err != nil && ctx.Err() == nil {
			f.fail(err)
		}
	}
}

func (f *follower) canWatch() bool {
	return f.hasWatch && !f.config.DisableWatch && f.config.VIP == "" && len(f.config.RemoteRegions) == 0
}

func (f *follower) poll(ctx context.Context) error {
	regions := slices.Sorted(maps.Keys(f.config.RemoteRegions))
	switch {
	case len(f.config.Apps) > 0:
		return f.pollApps(ctx)
	case f.config.VIP != "":
		list, err := f.client.VIP(ctx, f.config.VIP, regions...)
		if err == nil {
			f.replace(list, FromPoll)
		}
		return err
	case f.config.DisableDelta, f.age() > deltaTrust:
	default:
		if applied, err := f.pollDelta(ctx, regions); applied || err != nil {
			return err
		}
	}
	list, at, err := f.client.full(ctx, regions)
	if err == nil {
		f.hasWatch, f.position, f.heardAt = at.revision != "", at, time.Now()
		f.replace(list, FromPoll)
	}
	return err
}

// age also reads the wall clock, because the monotonic one stops while a machine is suspended.
func (f *follower) age() time.Duration {
	return max(time.Since(f.heardAt), time.Since(f.heardAt.Round(0)))
}

// pollDelta returns false and no error when a full fetch is needed.
func (f *follower) pollDelta(ctx context.Context, regions []string) (applied bool, err error) {
	delta, at, err := f.client.delta(ctx, regions)
	switch {
	case statusOf(err) != 0: // The server does not give deltas, or not now.
		return false, nil
	case err != nil:
		return false, err
	case at.cluster != f.cluster: // Its changes are not changes to our copy.
		return false, nil
	}
	draft := f.draft()
	draft.applyDelta(delta)
	view, changes := draft.finish()
	if hashOf(view.everywhere()) != delta.Hash {
		return false, nil
	}
	if f.hasWatch = at.revision != ""; at != f.position {
		f.revision = "" // A delta proves less than a watch needs, so that will start with a snapshot.
	}
	f.heardAt = time.Now()
	f.publish(view, changes, FromPoll)
	return true, nil
}

func (f *follower) pollApps(ctx context.Context) error {
	var list eureka.Applications
	for _, name := range f.config.Apps {
		app, at, err := f.client.application(ctx, name)
		if err != nil && !errors.Is(err, ErrNotFound) {
			return err
		}
		f.hasWatch, list.Apps = at.revision != "", append(list.Apps, app)
	}
	f.revision = "" // The replies are of different moments.
	f.replace(list, FromPoll)
	return nil
}
