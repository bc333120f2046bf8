package fsm

import (
	"time"

	"example.com/eurekad/pack"
)

// Expire removes an instance whose lease has ended. It is void in another term, or for another registration,
// because the instance may have been told since that all is well.
type Expire struct {
	Term    uint64
	Serial  uint64
	Silence time.Duration
}

func (r *Expire) layout(c *pack.Codec) {
	pack.Int(c, &r.Term)
	pack.Int(c, &r.Serial)
	pack.Int(c, &r.Silence)
}

func (r *Expire) apply(s *step) Result {
	if r.Term != s.term {
		return NotFound
	}
	return s.remove(Expired, "after "+r.Silence.Round(100*time.Millisecond).String()+" of silence", s.bySerial[r.Serial])
}

// LeaseSnapshot is what the leader has learnt since its last one. It is void in another term.
type LeaseSnapshot struct {
	Term        uint64
	Now         time.Duration // the lease clock
	PreservedAt time.Duration
	TrimBefore  time.Duration // changes older than this leave the delta
	Renewals    []Renewals
}

// Renewals is the renewals that came through one member.
type Renewals struct {
	Via    string
	Leases []Renewal
}

// Renewal is the latest renewal of one lease.
type Renewal struct {
	Serial uint64
	AgeMS  int64 // how long before the snapshot it was
}

func (r *LeaseSnapshot) layout(c *pack.Codec) {
	pack.Int(c, &r.Term)
	pack.Int(c, &r.Now)
	pack.Int(c, &r.PreservedAt)
	pack.Int(c, &r.TrimBefore)
	pack.Slice(c, &r.Renewals, func(group *Renewals) {
		via := []byte(group.Via) // As a string it would keep the whole command alive.
		if c.Bytes(&via); c.Reading() {
			group.Via = string(via)
		}
		pack.Slice(c, &group.Leases, func(lease *Renewal) {
			pack.Int(c, &lease.Serial)
			pack.Int(c, &lease.AgeMS)
		})
	})
}

func (r *LeaseSnapshot) apply(s *step) Result {
	if r.Term != s.term || r.Now < s.Now {
		return NotFound
	}
	s.Now, s.PreservedAt = r.Now, r.PreservedAt
	for _, group := range r.Renewals {
		for _, lease := range group.Leases {
			if record := s.bySerial[lease.Serial]; record != nil {
				record.renewal.clock, record.renewal.via = r.Now-time.Duration(lease.AgeMS)*time.Millisecond, group.Via
				record.renewal.wall.Store(max(s.time-lease.AgeMS, record.Lease.Registered))
			}
		}
	}
	s.trim(r.TrimBefore)
	return Done
}

// PauseExpiry holds every lease for a time. With none, it ends the pause.
type PauseExpiry struct{ For time.Duration }

func (r *PauseExpiry) layout(c *pack.Codec) { pack.Int(c, &r.For) }

func (r *PauseExpiry) apply(s *step) Result {
	if r.For > 0 {
		s.PausedUntil, s.ResumedAt = s.Now+r.For, s.Now+r.For
	} else {
		s.ResumedAt = min(s.ResumedAt, s.Now)
	}
	return Done
}
