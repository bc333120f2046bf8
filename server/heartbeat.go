package server

import (
	"cmp"
	"errors"
	"time"

	"example.com/eurekad/eureka"
	"example.com/eurekad/fsm"
	"example.com/eurekad/pack"
)

// Heartbeat is an instance's sign of life, with what it says of itself.
type Heartbeat struct {
	Key       eureka.Key
	Status    eureka.Status
	HasStatus bool
	LastDirty int64
	Via       string // what it came through, if not straight to this node
}

func (h *Heartbeat) layout(c *pack.Codec) {
	c.Strings(&h.Key.App, &h.Key.ID, &h.Via)
	pack.Int(c, &h.Status)
	c.Bool(&h.HasStatus)
	pack.Int(c, &h.LastDirty)
}

func (h *Heartbeat) encode() []byte { return pack.Append(make([]byte, 0, 96), h.layout) }

// Renew has the leader renew a lease. With ErrNotFound the instance must register again.
func (s *Server) Renew(h Heartbeat) error {
	results, err := s.node.Ask(h.encode())
	if err != nil {
		return err
	}
	return resultError(results[0])
}

// RenewAll is Renew for many heartbeats, and returns the outcome of each.
func (s *Server) RenewAll(heartbeats []Heartbeat) (outcomes []error, err error) {
	questions := make([][]byte, len(heartbeats))
	for i := range heartbeats {
		questions[i] = heartbeats[i].encode()
	}
	results, err := s.node.Ask(questions...)
	for _, result := range results {
		outcomes = append(outcomes, resultError(result))
	}
	return outcomes, err
}

var errTermOver = errors.New("this node's term as leader is over")

// Answer renews leases, on a confirmed leader.
func (m machine) Answer(term uint64, from string, questions [][]byte) ([]byte, error) {
	results := make([]byte, len(questions))
	k := &m.keeper
	k.mu.Lock()
	defer k.mu.Unlock()
	if k.table == nil || k.term != term {
		return nil, errTermOver
	}
	now := time.Now()
	for i, question := range questions {
		var h Heartbeat
		if pack.Read(question, h.layout) != nil || !m.renew(now, &h, cmp.Or(h.Via, from)) {
			results[i] = fsm.NotFound
		}
	}
	return results, nil
}

func (m machine) renew(now time.Time, h *Heartbeat, via string) bool {
	record := m.state.Get(h.Key)
	// One that is out of date is alive all the same.
	if record == nil || !m.keeper.table.Renew(now, record.Serial, via) || !record.Accepts(h.Status, h.HasStatus, h.LastDirty) {
		return false
	}
	m.keeper.renewals++
	for _, e := range m.extensions {
		if e.Renewed != nil {
			e.Renewed(record, via)
		}
	}
	return true
}
