package server

import (
	"context"
	"encoding/json"
	"fmt"

	"example.com/eurekad/fsm"
)

// Extension is a job that runs beside the registry, such as the bridge. Any function may be nil.
// Those without a context are called on hot paths and under locks: they must be quick, and not call the Server.
type Extension struct {
	// Name is how Ask finds it.
	Name string

	// Run runs for as long as the node does.
	Run func(context.Context)
	// Lead runs for each term that this node leads.
	Lead func(context.Context)

	// Changed is told every change in order, on every node, just after State shows it.
	Changed func([]fsm.Change)
	// Replaced is told that a snapshot has replaced the state, so changes were skipped.
	Replaced func()
	// Renewed is told, on the leader, of each heartbeat that it accepts, and what that came through.
	Renewed func(record *fsm.Record, via string)
	// Unreachable names, on the leader, what heartbeats cannot come through now. Leases renewed through it are held.
	Unreachable func() []string
	// Report gives, on the leader, the answer to Ask.
	Report func() any
}

// Attach adds an extension. Call it before Run.
func (s *Server) Attach(e Extension) { s.extensions = append(s.extensions, e) }

// Ask decodes the leader's Report of an extension into a value, by way of JSON. It is ErrNotFound if the leader
// has no such extension.
func (s *Server) Ask(ctx context.Context, name string, into any) error {
	data, err := s.node.AskLeader(ctx, []byte(name))
	if err == nil && len(data) == 0 {
		err = fmt.Errorf("%w: the leader runs no %s", ErrNotFound, name)
	}
	if err != nil {
		return err
	}
	return json.Unmarshal(data, into)
}

func (m machine) Serve(_ context.Context, name []byte) ([]byte, error) {
	if string(name) == expiryReport {
		report, leads := m.OwnExpiry()
		if !leads {
			return nil, errTermOver
		}
		return json.Marshal(report)
	}
	for _, e := range m.extensions {
		if e.Name == string(name) && e.Report != nil {
			return json.Marshal(e.Report())
		}
	}
	return nil, nil
}
