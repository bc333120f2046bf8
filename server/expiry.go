package server

import (
	"context"
	"fmt"
	"time"

	"example.com/eurekad/fsm"
)

// maxPause keeps a forgotten pause from lasting for ever.
const maxPause = 7 * 24 * time.Hour

// PauseExpiry holds every lease for a time, in place of any earlier pause.
func (s *Server) PauseExpiry(by fsm.Actor, d time.Duration) error {
	if d < time.Second || d > maxPause {
		return fmt.Errorf("%w: a pause lasts from 1s to %v, not %v", ErrInvalid, maxPause, d)
	}
	return s.writePause(by, d)
}

// ResumeExpiry ends a pause. Instances get time to renew before they can expire.
func (s *Server) ResumeExpiry(by fsm.Actor) error { return s.writePause(by, 0) }

func (s *Server) writePause(by fsm.Actor, d time.Duration) error {
	err := s.Write(by, &fsm.PauseExpiry{For: d})
	if err == nil && d > 0 {
		s.log.Warn("expiry paused", "for", d, "user", by.User, "address", by.Address)
	} else if err == nil {
		s.log.Info("expiry resumed", "user", by.User, "address", by.Address)
	}
	return err
}

// Expiry is the leader's account of the leases.
type Expiry struct {
	Leases int `json:"leases"`
	Late   int `json:"late"` // over a second late by their own interval
	Held   int `json:"held"` // past their end

	Renewals         uint64  `json:"renewals"` // accepted since this leader was elected
	ExpectedRenewals float64 `json:"expectedRenewalsPerSecond"`

	SelfPreservation bool   `json:"selfPreservation"` // the option is on
	Holds            []Hold `json:"holds"`
}

// Hold is a reason why leases that have ended do not expire.
type Hold struct {
	Reason string `json:"reason"`
	// Via is what cannot be reached, for HoldUnreachable.
	Via string `json:"via,omitempty"`
	// Seconds is what is left of a pause, or how long past its end self-preservation holds a lease.
	// The other holds last for three leases of each instance's silence.
	Seconds float64 `json:"seconds,omitempty"`
}

// The reasons for a Hold.
const (
	HoldPaused       = "paused"
	HoldPreservation = "self-preservation"
	HoldUnreachable  = "unreachable"
	HoldGrace        = "grace" // an election or another hold has just ended, and instances get time to renew
)

const expiryReport = "expiry"

// Expiry asks the leader about the leases.
func (s *Server) Expiry(ctx context.Context) (e Expiry, err error) {
	err = s.Ask(ctx, expiryReport, &e)
	return e, err
}

// OwnExpiry is Expiry if this node leads.
func (s *Server) OwnExpiry() (e Expiry, leads bool) {
	k := &s.keeper
	k.mu.Lock()
	defer k.mu.Unlock()
	if k.table == nil {
		return e, false
	}
	r := k.table.Report()
	e = Expiry{r.Leases, r.Late, r.Held, k.renewals, r.Expected, s.config.Preservation.On, []Hold{}}
	// The logged clock decides whether there is a pause, so that a resume shows at once.
	if clock := s.state.Summary().Clock; clock.ResumedAt > clock.Now {
		e.Holds = append(e.Holds, Hold{Reason: HoldPaused, Seconds: max(0, clock.ResumedAt-k.table.Now(time.Now())).Seconds()})
	}
	if r.Preserving {
		e.Holds = append(e.Holds, Hold{Reason: HoldPreservation, Seconds: s.config.Preservation.Limit.Seconds()})
	}
	for _, via := range r.Unreachable {
		e.Holds = append(e.Holds, Hold{Reason: HoldUnreachable, Via: via})
	}
	if len(e.Holds) == 0 && r.Held > 0 {
		e.Holds = append(e.Holds, Hold{Reason: HoldGrace})
	}
	return e, true
}
