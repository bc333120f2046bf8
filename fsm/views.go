package fsm

import (
	"time"

	"example.com/eurekad/eureka"
)

// List is some of the registry at one revision. It stays as it is, whatever happens to the registry.
type List struct {
	Pages    Pages
	Counts   eureka.Counts // what the reply's hash counts
	Revision uint64
}

// Full returns every instance.
func (s *State) Full() List {
	s.mu.RLock()
	defer s.mu.RUnlock()
	return List{s.all.Pages(), s.all.counts, s.revision}
}

// Delta is the recent changes.
type Delta struct {
	List
	Trimmed  uint64 // it omits changes up to this revision
	Restored bool   // a backup was restored lately, so it may omit more
}

// Delta returns the latest record of each instance that changed lately, with the counts of the whole registry.
func (s *State) Delta() Delta {
	s.mu.RLock()
	defer s.mu.RUnlock()
	return Delta{List{s.recent.Pages(), s.all.counts, s.revision}, s.trimmed, s.restored}
}

// Apps returns the instances of some applications, without counts. Each name must be as AppName returns it.
func (s *State) Apps(names ...string) List {
	s.mu.RLock()
	defer s.mu.RUnlock()
	list := List{Revision: s.revision}
	for _, name := range names {
		list.Pages = append(list.Pages, s.all.App(name)...)
	}
	return list
}

// VIP returns the instances of a VIP or of a secure VIP.
func (s *State) VIP(name string, secure bool) List {
	s.mu.RLock()
	defer s.mu.RUnlock()
	roster := s.vips[name]
	if secure {
		roster = s.secureVIPs[name]
	}
	if roster == nil {
		return List{Revision: s.revision}
	}
	return List{roster.Pages(), roster.counts, s.revision}
}

// Get returns an instance's record, or nil.
func (s *State) Get(key eureka.Key) *Record {
	record, _ := s.Find(key)
	return record
}

// Find is Get with the revision.
func (s *State) Find(key eureka.Key) (*Record, uint64) {
	s.mu.RLock()
	defer s.mu.RUnlock()
	return s.byID.get(key), s.revision
}

// FindID is Find in the first application that has the id.
func (s *State) FindID(id string) (*Record, uint64) {
	s.mu.RLock()
	defer s.mu.RUnlock()
	if records := s.byID[id]; len(records) > 0 {
		return records[0], s.revision
	}
	return nil, s.revision
}

// Summary is the registry in a few numbers.
type Summary struct {
	Revision uint64
	Counts   eureka.Counts
	Clock    Clock
	Idle     bool // nothing waits for the lease clock
}

// Summary returns the summary, in constant time.
func (s *State) Summary() Summary {
	s.mu.RLock()
	defer s.mu.RUnlock()
	idle := len(s.bySerial) == 0 && len(s.aging.pages) == 0 && !s.restored && s.ResumedAt <= s.Now
	return Summary{s.revision, s.all.counts, s.Clock, idle}
}

// Leases calls each with every instance, the lease clock at its last logged renewal, and what that came through.
// Each must not call the State.
func (s *State) Leases(each func(record *Record, renewed time.Duration, via string)) {
	s.mu.RLock()
	defer s.mu.RUnlock()
	for _, pg := range s.all.pages {
		for _, record := range pg.records {
			each(record, record.renewal.clock, record.renewal.via)
		}
	}
}

// Via returns the member or bridge through which an instance was last renewed, or "" if it is not registered.
func (s *State) Via(key eureka.Key) string {
	s.mu.RLock()
	defer s.mu.RUnlock()
	if record := s.byID.get(key); record != nil {
		return record.renewal.via
	}
	return ""
}
