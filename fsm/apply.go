package fsm

import (
	"errors"
	"reflect"
	"slices"

	"example.com/eurekad/pack"
)

// Command is one step of the registry. It is a pointer to one of this package's command types.
type Command interface {
	layout(*pack.Codec)
	apply(*step) Result
}

// commandTypes gives each command its number in the log. Only ever append to it.
var commandTypes = []reflect.Type{
	reflect.TypeFor[Register](), reflect.TypeFor[Cancel](), reflect.TypeFor[SetOverride](),
	reflect.TypeFor[DeleteOverride](), reflect.TypeFor[SetMetadata](), reflect.TypeFor[Expire](),
	reflect.TypeFor[LeaseSnapshot](), reflect.TypeFor[PauseExpiry](), reflect.TypeFor[Restore](),
	reflect.TypeFor[MarkRestored](), reflect.TypeFor[Adopt](),
}

// Result is how a command ended. It is a byte, because the cluster remembers it.
type Result = byte

// The results.
const (
	Done     Result = iota
	NotFound        // no such instance, or a decision that has been overtaken
	TooLarge        // the merged metadata would pass its limits
	Damaged         // the command could not be read
)

// Actor is who asked for a change.
type Actor struct {
	User    string `json:"user,omitempty"`
	Address string `json:"address,omitempty"`
	Agent   string `json:"agent,omitempty"` // DiscoveryIdentity-Name
	Via     string `json:"via,omitempty"`   // the member, or the bridge, that took the request
}

func (a *Actor) layout(c *pack.Codec) { c.Strings(&a.User, &a.Address, &a.Agent, &a.Via) }

// envelope is a command as it stands in the log.
type envelope struct {
	time    int64
	actor   Actor
	command Command
}

func (e *envelope) layout(c *pack.Codec) {
	c.Version()
	number := -1
	if !c.Reading() {
		number = slices.Index(commandTypes, reflect.TypeOf(e.command).Elem())
	}
	if pack.Int(c, &number); number < 0 || number >= len(commandTypes) {
		c.Require(false)
		return
	}
	if c.Reading() {
		e.command = reflect.New(commandTypes[number]).Interface().(Command)
	}
	pack.Int(c, &e.time)
	e.actor.layout(c)
	e.command.layout(c)
}

// Encode stamps a command with the wall time in milliseconds and its actor, for the log.
func Encode(time int64, by Actor, command Command) []byte {
	e := envelope{time, by, command}
	return pack.Append(make([]byte, 0, 640), e.layout)
}

// step is the state while one command is applied to it.
type step struct {
	*contents
	envelope
	term    uint64
	changes []Change
}

// Apply runs the commands of a log entry of this term, and returns their results and the changes that they made.
// The one error is pack.ErrNewerFormat, after which nothing has been applied and the node cannot go on.
func (s *State) Apply(term uint64, commands [][]byte) ([]Result, []Change, error) {
	results, envelopes := make([]Result, len(commands)), make([]envelope, len(commands))
	for i, data := range commands {
		if err := pack.Read(data, envelopes[i].layout); errors.Is(err, pack.ErrNewerFormat) {
			return nil, nil, err
		} else if err != nil {
			results[i] = Damaged
		}
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	now := step{contents: &s.contents, term: term, changes: make([]Change, 0, len(commands))}
	for i, e := range envelopes {
		if results[i] != Damaged {
			now.envelope = e
			results[i] = e.command.apply(&now)
		}
	}
	return results, now.changes, nil
}

// Change is one revision of the registry.
type Change struct {
	Event
	Old    *Record // nil if the instance was not registered
	Record *Record // DELETED if the instance is gone
}

// commit makes next the instance's record, as the next revision.
func (s *step) commit(kind Kind, detail string, old, next *Record) Result {
	s.revision++
	next.Revision, next.changed, next.LastUpdated = s.revision, s.Now, s.time
	s.remember(old, next)
	s.index(old, next)
	event := Event{Revision: s.revision, Time: s.time, Kind: kind, App: next.App, ID: next.ID, Status: next.Status, Detail: detail, By: s.actor}
	s.record(&event)
	s.changes = append(s.changes, Change{event, old, next})
	return Done
}
