package lease_test

import (
	"testing"
	"time"

	"example.com/eurekad/server/lease"
)

const (
	step   = 100 * time.Millisecond
	second = time.Second
)

var standard = lease.Terms{Duration: 90 * second, Interval: 30 * second}

// story is a table whose time the test moves. Its leases are numbered from 0, and renew through n1.
type story struct {
	*lease.Table
	start, now time.Time
	conditions lease.Conditions
	expired    map[uint64]time.Duration // when, since the start
}

func newStory(leases int, terms lease.Terms, preservation lease.Preservation) *story {
	start := time.Now()
	s := &story{lease.NewTable(start, 0, 0, preservation), start, start, lease.Conditions{Serving: true}, map[uint64]time.Duration{}}
	s.runTo(step, 0)
	s.start = s.now
	for serial := range uint64(leases) {
		s.Start(s.now, serial, terms, "n1")
	}
	return s
}

// runTo ticks until a time since the start, while the first leases keep renewing.
func (s *story) runTo(end time.Duration, alive int) {
	for s.now.Sub(s.start) < end {
		s.now = s.now.Add(step)
		for serial := range uint64(alive) {
			s.Renew(s.now, serial, "n1")
		}
		for _, expiry := range s.Tick(s.now, s.conditions) {
			s.expired[expiry.Serial] = s.now.Sub(s.start)
			s.Remove(expiry.Serial)
		}
	}
}

func (s *story) expect(t *testing.T, count int, at time.Duration) {
	t.Helper()
	if len(s.expired) != count {
		t.Errorf("%d expired, want %d", len(s.expired), count)
	}
	for serial, got := range s.expired {
		if got != at {
			t.Fatalf("lease %d expired at %v, want %v", serial, got, at)
		}
	}
}

func TestALeaseLastsItsDurationAndForgivesOneLostHeartbeat(t *testing.T) {
	for terms, want := range map[lease.Terms]time.Duration{
		standard: 90 * second,
		{Duration: 10 * second, Interval: 10 * second}: 21 * second,
		{Duration: 10 * second}:                        10 * second,
	} {
		s := newStory(2, terms, lease.Preservation{})
		s.runTo(200*second, 1)
		s.expect(t, 1, want)
	}
}

func TestARenewalIsRefusedOnceItsExpiryIsDecided(t *testing.T) {
	s := newStory(1, standard, lease.Preservation{})
	s.runTo(90*second-step, 0)
	if expiries := s.Tick(s.now.Add(step), s.conditions); len(expiries) != 1 || expiries[0].Silence != 90*second || s.Renew(s.now.Add(step), 0, "n1") {
		t.Errorf("expiries are %v, or the renewal was taken", expiries)
	}
}

func TestAPauseOfTheLeaderCountsAgainstNobody(t *testing.T) {
	s := newStory(1, standard, lease.Preservation{})
	s.runTo(80*second, 0)
	s.now = s.now.Add(time.Hour - step)
	s.runTo(2*time.Hour, 0)
	s.expect(t, 1, time.Hour+80*second+46*second)
}

func TestTheClockStandsWhileNoMajorityIsHeard(t *testing.T) {
	s := newStory(1, standard, lease.Preservation{})
	s.conditions.Serving = false
	s.runTo(1000*second, 0)
	s.conditions.Serving = true
	s.runTo(2000*second, 0)
	s.expect(t, 1, 1090*second)
}

func TestElectionsHoldALeaseForNoMoreThanThreeLeasesOfSilence(t *testing.T) {
	s := newStory(0, standard, lease.Preservation{})
	renewed := s.Now(s.now)
	for end := 3 * second; end < 400*second && len(s.expired) == 0; end += 3 * second {
		s.Table = lease.NewTable(s.now, s.Now(s.now), 0, lease.Preservation{})
		s.Add(0, standard, renewed, "n1")
		s.runTo(end, 0)
	}
	s.expect(t, 1, 270*second)
}

func TestAnUnreachableMemberHoldsOnlyItsOwnLeases(t *testing.T) {
	for back, want := range map[time.Duration]time.Duration{10 * second: 90 * second, 100 * second: 146 * second, 400 * second: 270 * second} {
		s := newStory(2, standard, lease.Preservation{})
		s.Renew(s.now, 1, "n2")
		s.conditions.Unreachable = []string{"n2"}
		s.runTo(back, 0)
		s.conditions.Unreachable = nil
		s.runTo(500*second, 0)
		if s.expired[0] != 90*second || s.expired[1] != want {
			t.Errorf("back at %v: expired at %v, want 90s and %v", back, s.expired, want)
		}
	}
}

func TestAnOperatorsPauseHoldsUntilItsEndOrGivesTimeAfterAResume(t *testing.T) {
	for resumed, want := range map[time.Duration]time.Duration{600 * second: 600 * second, 300 * second: 346 * second} {
		s := newStory(1, standard, lease.Preservation{})
		s.conditions.PausedUntil, s.conditions.ResumedAt = s.Now(s.now)+600*second, s.Now(s.now)+resumed
		s.runTo(1000*second, 0)
		s.expect(t, 1, want)
	}
}

func TestSelfPreservationHoldsOnlyAMassSilenceAndOnlyToItsLimit(t *testing.T) {
	on := lease.Preservation{On: true, Limit: 300 * second}
	for _, c := range []struct {
		leases, alive int
		preservation  lease.Preservation
		want          time.Duration
	}{
		{100, 85, on, 90 * second},
		{100, 84, on, 390 * second},
		{4, 0, on, 90 * second},
		{5, 0, on, 390 * second},
		{100, 0, lease.Preservation{}, 90 * second},
	} {
		s := newStory(c.leases, standard, c.preservation)
		s.runTo(500*second, c.alive)
		s.expect(t, c.leases-c.alive, c.want)
		if r := s.Report(); r.Late != 0 || r.Held != 0 || r.Leases != c.alive || r.Preserving {
			t.Errorf("%+v: afterwards the report is %+v", c, r)
		}
	}
}

func TestAllSurviveAGradualReturn(t *testing.T) {
	s := newStory(100, standard, lease.Preservation{On: true, Limit: time.Hour})
	s.runTo(200*second, 0)
	if r := s.Report(); !r.Preserving || r.Held != 100 {
		t.Fatalf("the report is %+v", r)
	}
	for alive := 1; alive <= 100; alive++ {
		s.runTo(200*second+time.Duration(alive)*3*step, alive)
	}
	s.runTo(500*second, 100)
	s.expect(t, 0, 0)
}

func TestDrainGivesEachRenewedLeaseOnce(t *testing.T) {
	s := newStory(3, standard, lease.Preservation{})
	s.Drain(func(uint64, time.Duration, string) {})
	s.runTo(second, 2)
	s.Remove(0)
	var got []uint64
	s.Drain(func(serial uint64, renewed time.Duration, _ string) {
		if got = append(got, serial); renewed != s.Now(s.now) {
			t.Errorf("renewed at %v", renewed)
		}
	})
	if len(got) != 1 || got[0] != 1 {
		t.Errorf("got %v", got)
	}
}
