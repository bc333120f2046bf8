package fsm

import (
	"time"

	"example.com/eurekad/eureka"
)

// Mirror is for a State that copies another registry, and has no log. It puts in instances as that registry shows them,
// timestamps and all, and removes those that are DELETED. Changes from before trimBefore, on the same clock as now,
// leave the delta.
func (s *State) Mirror(instances []eureka.Instance, now, trimBefore time.Duration) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, in := range instances {
		old := s.byID.get(in.Key())
		if old == nil && in.Action == eureka.Deleted {
			continue
		} else if in.Action == eureka.Deleted { // Clients look for it where they put it, which goes by its zone.
			in = old.Instance
			in.Action = eureka.Deleted
		}
		s.revision++
		next := &Record{Instance: in, Reported: in.Status, Serial: s.revision, Revision: s.revision, changed: now}
		s.remember(old, next)
		s.index(old, next)
	}
	s.trim(trimBefore)
}

// Lists returns Full and Delta of one moment.
func (s *State) Lists() (full, delta List) {
	s.mu.RLock()
	defer s.mu.RUnlock()
	return List{s.all.Pages(), s.all.counts, s.revision}, List{s.recent.Pages(), s.all.counts, s.revision}
}
