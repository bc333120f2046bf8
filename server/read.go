package server

import (
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"example.com/eurekad/fsm"
)

// Mode is how fresh a read must be.
type Mode string

// The modes.
const (
	Strict    Mode = "strict"    // linearizable, or refused
	Available Mode = "available" // linearizable if there is a quorum, or else this node's own state
	Local     Mode = "local"     // this node's own state
)

// ParseMode reads a mode in any letter case.
func ParseMode(text string) (Mode, error) {
	if mode := Mode(strings.ToLower(strings.TrimSpace(text))); mode == Strict || mode == Available || mode == Local {
		return mode, nil
	}
	return "", fmt.Errorf("%.40q is not a consistency mode: use strict, available or local", text)
}

var errNoState = fmt.Errorf("%w: this node has never had the cluster's state", ErrUnavailable)

// Read makes State as fresh as the mode demands, and returns what it got: Strict or Local.
// The mode "" is the node's default.
func (s *Server) Read(mode Mode) (Mode, error) {
	if mode == "" {
		mode = s.config.Consistency
	}
	if mode != Local {
		if err := s.node.Sync(); err == nil || mode == Strict {
			return Strict, err
		}
	}
	if !s.node.HasState() { // An empty list would erase clients' caches.
		return Local, errNoState
	}
	s.stale.note(time.Now(), s.state.Summary().Revision)
	return Local, nil
}

// Ready returns nil if the node can take writes and heartbeats. Without a leader it says so at once.
func (s *Server) Ready() error {
	if s.node.Status().Leader == "" {
		return fmt.Errorf("%w: this node has no leader", ErrUnavailable)
	}
	return s.node.Sync()
}

// ReadyForReads returns nil if the node can answer reads in its default mode.
func (s *Server) ReadyForReads() error {
	if s.config.Consistency != Strict && s.node.HasState() {
		return nil
	}
	return s.Ready()
}

// Delta returns the recent changes, after a Read, unless a client that applied them might stay wrong.
func (s *Server) Delta() (fsm.List, error) {
	delta := s.state.Delta()
	if delta.Restored || s.stale.missed(delta.Trimmed) {
		return delta.List, ErrDeltaUnsafe
	}
	return delta.List, nil
}

// staleReads remembers the oldest revisions that were served lately without the leader's word. If the node has since
// caught up so far that changes after one of them have left the delta, a client that got it can never learn of those.
//
// A note lasts from half to three quarters of the delta's retention: longer than clients wait between fetches, and
// too short for a change to leave the delta in the ordinary way.
type staleReads struct {
	span time.Duration // a quarter of the retention

	mu    sync.Mutex
	notes []staleNote
}

// staleNote stands for the reads of one span.
type staleNote struct {
	from     time.Time
	revision uint64
}

func (r *staleReads) note(now time.Time, revision uint64) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if len(r.notes) == 0 || now.Sub(r.notes[len(r.notes)-1].from) >= r.span {
		r.forget(now)
		r.notes = append(r.notes, staleNote{now, revision})
	}
}

func (r *staleReads) forget(now time.Time) {
	r.notes = slices.DeleteFunc(r.notes, func(n staleNote) bool { return now.Sub(n.from) > 3*r.span })
}

func (r *staleReads) missed(trimmed uint64) bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	if len(r.notes) > 0 {
		r.forget(time.Now())
	}
	return len(r.notes) > 0 && r.notes[0].revision < trimmed
}
