package main

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"time"

	"github.com/anishathalye/porcupine"

	"example.com/eurekad/eureka"
)

// record is what the model knows of one instance. The zero value is an instance that is not registered.
type record struct {
	Registration string // the token of the registration
	Note         string // the token of the last metadata update since
	Status       eureka.Status
}

// The metadata keys that carry the tokens.
const registrationKey, noteKey = "registration", "note"

func recordOf(in eureka.Instance) record {
	if in.Action == eureka.Deleted {
		return record{}
	}
	metadata := maps.Collect(in.Metadata.All())
	return record{metadata[registrationKey], metadata[noteKey], in.Status}
}

type verb string

const (
	register       verb = "register"
	cancel         verb = "cancel"
	override       verb = "override"
	deleteOverride verb = "delete override"
	setMetadata    verb = "set metadata"
	renew          verb = "renew"
	read           verb = "read"
)

// call is one request about one instance. A list is a read of each.
type call struct {
	Verb   verb
	ID     string
	Token  string        // unique to this call
	Status eureka.Status // of an override
}

type outcome struct {
	Unknown bool // the write may take effect at any time from its start on, or never
	Found   bool
	Record  record // of a read
}

// after is the registry's rules. Instances register as UP, and no override is UP, so the status tells the override.
func (r record) after(c call) record {
	switch {
	case c.Verb == register && r == record{}:
		return record{Registration: c.Token, Status: eureka.Up}
	case r == record{}, c.Verb == cancel:
		return record{}
	case c.Verb == register:
		r.Registration, r.Note = c.Token, ""
	case c.Verb == override:
		r.Status = c.Status
	case c.Verb == deleteOverride:
		r.Status = eureka.Up
	case c.Verb == setMetadata:
		r.Note = c.Token
	}
	return r
}

var model = porcupine.Model{
	Partition: func(history []porcupine.Operation) [][]porcupine.Operation {
		byID := map[string][]porcupine.Operation{}
		for _, op := range history {
			id := op.Input.(call).ID
			byID[id] = append(byID[id], op)
		}
		return slices.Collect(maps.Values(byID))
	},
	Init: func() any { return record{} },
	Step: func(state, input, output any) (bool, any) {
		r, c, o := state.(record), input.(call), output.(outcome)
		switch {
		case o.Unknown, c.Verb == register:
			return true, r.after(c)
		case c.Verb == read:
			return o.Record == r, r
		}
		return o.Found == (r != record{}), r.after(c)
	},
	DescribeOperation: func(input, output any) string { return fmt.Sprintf("%v: %+v", input, output) },
}

// operation leaves an unknown outcome open for ever. To take effect after all else is the same as never.
func operation(c call, o outcome, start, end time.Duration) porcupine.Operation {
	if o.Unknown {
		end = math.MaxInt64
	}
	return porcupine.Operation{Input: c, Output: o, Call: int64(start), Return: int64(end)}
}

// linearizable draws a history that fails at the path picture. A search that does not end fails too.
func linearizable(history []porcupine.Operation, picture string) error {
	const limit = 2 * time.Minute
	switch porcupine.CheckOperationsTimeout(model, history, limit) {
	case porcupine.Ok:
		return nil
	case porcupine.Unknown:
		return fmt.Errorf("no order of %d operations was found in %v", len(history), limit)
	}
	_, info := porcupine.CheckOperationsVerbose(model, history, limit)
	if err := porcupine.VisualizePath(model, info, picture); err != nil {
		return fmt.Errorf("no order explains the history, and it cannot be drawn: %w", err)
	}
	return fmt.Errorf("no order explains the history: see %s", picture)
}
