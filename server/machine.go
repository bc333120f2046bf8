package server

import (
	"context"
	"log/slog"

	"example.com/eurekad/fsm"
	"example.com/eurekad/pack"
)

// machine is a Server as its cluster sees it.
type machine struct{ *Server }

func (m machine) Apply(term uint64, commands [][]byte) ([]byte, error) {
	// One lock around both, or a heartbeat could find a registration that has no lease yet.
	m.keeper.mu.Lock()
	results, changes, err := m.state.Apply(term, commands)
	leading := m.keeper.follow(changes)
	m.keeper.mu.Unlock()
	if len(changes) == 0 {
		return results, err
	}

	m.feed.publish(changes)
	for _, e := range m.extensions {
		if e.Changed != nil {
			e.Changed(changes)
		}
	}
	if leading { // So that each is logged once, and not again at a replay.
		for i := range changes {
			m.logEvent(&changes[i].Event)
		}
	}
	return results, nil
}

func (m machine) logEvent(e *fsm.Event) {
	attrs := append(make([]slog.Attr, 0, 8),
		slog.String("app", e.App), slog.String("id", e.ID), slog.String("status", e.Status.String()), slog.Uint64("revision", e.Revision))
	for _, optional := range [...][2]string{{"detail", e.Detail}, {"user", e.By.User}, {"address", e.By.Address}, {"agent", e.By.Agent}} {
		if optional[1] != "" {
			attrs = append(attrs, slog.String(optional[0], optional[1]))
		}
	}
	m.log.LogAttrs(context.Background(), slog.LevelInfo, string(e.Kind), attrs...)
}

func (m machine) Snapshot() func(*pack.FrameWriter) error { return m.state.Snapshot() }

func (m machine) Restore(r *pack.FrameReader) error {
	if err := m.state.Restore(r); err != nil {
		return err
	}
	m.feed.restart(m.state.Summary().Revision)
	for _, e := range m.extensions {
		if e.Replaced != nil {
			e.Replaced()
		}
	}
	return nil
}
