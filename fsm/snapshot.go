package fsm

import (
	"fmt"
	"slices"
	"time"

	"example.com/eurekad/eureka"
	"example.com/eurekad/pack"
)

// A snapshot is a head, then a frame for each instance, each deleted entry of the delta, and each event.
type snapshotHead struct {
	header
	records, events int
}

func (h *snapshotHead) layout(c *pack.Codec) {
	c.Version()
	pack.Int(c, &h.revision)
	pack.Int(c, &h.trimmed)
	c.Bool(&h.restored)
	for _, d := range [...]*time.Duration{&h.Now, &h.PreservedAt, &h.PausedUntil, &h.ResumedAt, &h.restoredAt} {
		pack.Int(c, d)
	}
	pack.Int(c, &h.records)
	pack.Int(c, &h.events)
}

// savedRecord is a record with a copy of the part that changes.
type savedRecord struct {
	*Record
	wall  int64
	clock time.Duration
	via   string
}

func (r *savedRecord) layout(c *pack.Codec) {
	r.Record.layout(c)
	pack.Int(c, &r.wall)
	pack.Int(c, &r.clock)
	c.Strings(&r.via)
}

// Snapshot captures the state quickly, and returns a function that writes it while the state moves on.
// Equal states write equal bytes.
func (s *State) Snapshot() func(*pack.FrameWriter) error {
	s.mu.RLock()
	defer s.mu.RUnlock()
	records := make([]savedRecord, 0, len(s.bySerial))
	for r := range s.all.Pages().All() {
		records = append(records, savedRecord{r, r.Renewed(), r.renewal.clock, r.renewal.via})
	}
	for r := range s.recent.Pages().All() {
		if r.Action == eureka.Deleted {
			records = append(records, savedRecord{Record: r})
		}
	}
	head, history := snapshotHead{s.header, len(records), len(s.history)}, s.history

	return func(w *pack.FrameWriter) error {
		_ = w.Write(head.layout) // The writer keeps its first error.
		for i := range records {
			_ = w.Write(records[i].layout)
		}
		for _, event := range history {
			_ = w.Write(func(c *pack.Codec) { c.Bytes(&event) })
		}
		return w.Err()
	}
}

// Restore replaces the state with a snapshot. After an error the state is as before.
func (s *State) Restore(r *pack.FrameReader) error {
	restored, err := readSnapshot(r)
	if err != nil {
		return fmt.Errorf("reading the registry's snapshot: %w", err)
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.contents = *restored
	return nil
}

func readSnapshot(r *pack.FrameReader) (*contents, error) {
	var head snapshotHead
	if err := r.Read(head.layout); err != nil {
		return nil, err
	}
	s := newContents()
	s.header = head.header
	for range head.records {
		saved := savedRecord{Record: new(Record)}
		if err := r.Read(saved.layout); err != nil {
			return nil, err
		}
		if s.byID.get(saved.Key()) != nil {
			return nil, fmt.Errorf("%w: %q is there twice", pack.ErrDamaged, saved.Key())
		}
		if saved.Action != eureka.Deleted {
			saved.renewal = &renewal{clock: saved.clock, via: saved.via}
			saved.renewal.wall.Store(saved.wall)
			s.index(nil, saved.Record)
		}
		if saved.Revision > s.trimmed {
			s.recent.Put(saved.Record)
			s.aging.Put(saved.Record)
		}
	}
	for range head.events {
		var event []byte
		if err := r.Read(func(c *pack.Codec) { c.Bytes(&event) }); err != nil {
			return nil, err
		}
		s.history = append(s.history, slices.Clone(event))
	}
	return &s, nil
}
