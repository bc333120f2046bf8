// Package fsm is the replicated registry: its commands, the rules of status, recent changes, history and snapshots.
//
// It is deterministic. It reads no clock and no setting, so nodes that apply the same commands hold the same state.
// One goroutine applies; any number may read.
package fsm

import (
	"strings"
	"sync"
	"time"

	"example.com/eurekad/eureka"
)

// State is the registry.
type State struct {
	mu sync.RWMutex
	contents
}

// contents is what a restore swaps.
type contents struct {
	header

	byID       idIndex
	bySerial   map[uint64]*Record
	all        *Roster
	vips       vipIndex
	secureVIPs vipIndex

	// The delta: the latest record of each instance that changed lately, in two orders.
	recent, aging *Roster

	history [][]byte // packed events, oldest first
}

// header is the state besides the instances. Its durations are readings of the lease clock.
type header struct {
	revision uint64 // the count of changes
	trimmed  uint64 // the last revision that has left the delta
	Clock

	restored   bool // a backup was restored lately, so deltas may not tell clients all that they missed
	restoredAt time.Duration
}

// Clock is the lease clock as of the last lease snapshot, with the holds that outlast a leader.
type Clock struct {
	Now         time.Duration
	PreservedAt time.Duration // when self-preservation last held leases; 0 for never
	PausedUntil time.Duration // the end that the operator gave to the last pause
	ResumedAt   time.Duration // when that pause ends or ended, which may be sooner
}

// New returns an empty registry.
func New() *State { return &State{contents: newContents()} }

func newContents() contents {
	return contents{
		byID: idIndex{}, bySerial: map[uint64]*Record{},
		all: NewRoster(ByKey), vips: vipIndex{}, secureVIPs: vipIndex{},
		recent: &Roster{order: DeletedLast, pageSize: deltaPageSize}, aging: NewRoster(byRevision),
	}
}

// index replaces old, which may be nil, with the next record of the same key.
func (s *contents) index(old, next *Record) {
	live := next.Action != eureka.Deleted
	if old != nil {
		delete(s.bySerial, old.Serial)
		if !live || old.VIPAddress != next.VIPAddress {
			s.vips.remove(old.VIPAddress, old)
		}
		if !live || old.SecureVIPAddress != next.SecureVIPAddress {
			s.secureVIPs.remove(old.SecureVIPAddress, old)
		}
	}
	if !live {
		s.byID.remove(next)
		s.all.Remove(next)
		return
	}
	s.bySerial[next.Serial] = next
	s.byID.put(next)
	s.all.Put(next)
	s.vips.put(next.VIPAddress, next)
	s.secureVIPs.put(next.SecureVIPAddress, next)
}

// remember puts next into the delta, in place of that instance's earlier entry.
func (s *contents) remember(old, next *Record) {
	if old == nil {
		ended := Record{Instance: eureka.Instance{App: next.App, ID: next.ID, Action: eureka.Deleted}}
		old = s.recent.Find(&ended)
	}
	if old != nil && old.Revision > s.trimmed {
		s.aging.Remove(old)
		if DeletedLast(old, next) != 0 {
			s.recent.Remove(old)
		}
	}
	s.recent.Put(next)
	s.aging.Put(next)
}

// trim forgets what changed before a reading of the lease clock.
func (s *contents) trim(before time.Duration) {
	for oldest := s.aging.at(0, 0); oldest != nil && oldest.changed < before; oldest = s.aging.at(0, 0) {
		s.aging.Remove(oldest)
		s.recent.Remove(oldest)
		s.trimmed = oldest.Revision
	}
	s.restored = s.restored && s.restoredAt >= before
}

type vipIndex map[string]*Roster

func (x vipIndex) put(list string, record *Record) {
	for vip := range eureka.VIPs(list) {
		roster := x[vip]
		if roster == nil {
			roster = NewRoster(ByKey)
			x[strings.Clone(vip)] = roster // Or the key would keep the first record's text alive.
		}
		roster.Put(record)
	}
}

func (x vipIndex) remove(list string, record *Record) {
	for vip := range eureka.VIPs(list) {
		if roster := x[vip]; roster != nil {
			if roster.Remove(record); len(roster.pages) == 0 {
				delete(x, vip)
			}
		}
	}
}
