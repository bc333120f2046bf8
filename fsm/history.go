package fsm

import (
	"iter"
	"slices"

	"example.com/eurekad/eureka"
	"example.com/eurekad/pack"
)

const (
	// HistorySize is how many events the registry keeps.
	HistorySize = 10_000
	maxDetail   = 200 // bytes
)

// Kind is what happened to an instance.
type Kind string

// The kinds of event.
const (
	Registered      Kind = "registered"
	Overridden      Kind = "overridden"
	OverrideDeleted Kind = "override-deleted"
	MetadataChanged Kind = "metadata-changed"
	Cancelled       Kind = "cancelled"
	Expired         Kind = "expired"
)

// Kinds lists every Kind.
var Kinds = []Kind{Registered, Overridden, OverrideDeleted, MetadataChanged, Cancelled, Expired}

// Event is one line of history.
type Event struct {
	Revision uint64
	Time     int64 // wall time in milliseconds
	Kind     Kind
	App, ID  string
	Status   eureka.Status // what the instance showed afterwards, or last
	Detail   string
	By       Actor
}

func (e *Event) layout(c *pack.Codec) {
	pack.Int(c, &e.Revision)
	pack.Int(c, &e.Time)
	statusLayout(c, &e.Status)
	c.Strings((*string)(&e.Kind), &e.App, &e.ID, &e.Detail)
	e.By.layout(c)
}

// record keeps an event packed, so that it holds on to no record's text.
func (s *contents) record(e *Event) {
	s.history = append(s.history, pack.Append(make([]byte, 0, 192), e.layout))
	s.history = s.history[max(0, len(s.history)-HistorySize):]
}

// History yields the events that are kept, newest first.
func (s *State) History() iter.Seq[Event] {
	s.mu.RLock()
	defer s.mu.RUnlock()
	history := s.history // Its items are never overwritten.
	return func(yield func(Event) bool) {
		for _, packed := range slices.Backward(history) {
			var e Event
			if pack.Read(packed, e.layout) == nil && !yield(e) {
				return
			}
		}
	}
}
