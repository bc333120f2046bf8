// Package server is one node of the registry: its operations in each consistency mode, the keeping of leases,
// and its start and stop.
//
// Call Open, Attach any extensions, then Run. Every operation works on any node, and returns within cluster.Patience.
package server

import (
	"context"
	"errors"
	"log/slog"
	"sync"
	"time"

	"example.com/eurekad/cluster"
	"example.com/eurekad/fsm"
	"example.com/eurekad/pack"
	"example.com/eurekad/server/lease"
)

var (
	// ErrNotFound means that there is no such instance, or for a heartbeat that it must register again.
	ErrNotFound = errors.New("no such instance")
	// ErrInvalid means that the request can never succeed as it is.
	ErrInvalid = errors.New("invalid request")
	// ErrUnavailable means that another node, or a later try, may do better. A write may or may not take effect.
	ErrUnavailable = cluster.ErrNoQuorum
	// ErrDeltaUnsafe means that a delta might leave a client wrong for good, so it must fetch in full.
	ErrDeltaUnsafe = errors.New("the delta may not hold all that clients have missed; fetch the full list")
)

// Config is a node's settings.
type Config struct {
	Cluster        cluster.Config
	Consistency    Mode
	Preservation   lease.Preservation
	DeltaRetention time.Duration
}

// Server is one node.
type Server struct {
	config     Config
	log        *slog.Logger
	state      *fsm.State
	node       *cluster.Node
	extensions []Extension

	keeper keeper
	feed   *feed
	stale  staleReads
}

// Open locks the data directory and loads the registry from it.
func Open(config Config) (*Server, error) {
	s := newServer(config)
	var err error
	if s.node, err = cluster.Open(config.Cluster, machine{s}); err != nil {
		return nil, err
	}
	if config.Consistency != Strict && s.node.HasState() { // It may have been serving this state, stale, until it stopped.
		s.stale.note(time.Now(), s.state.Summary().Revision)
	}
	return s, nil
}

func newServer(config Config) *Server {
	s := &Server{config: config, log: config.Cluster.Log, state: fsm.New(), feed: newFeed()}
	s.stale.span = config.DeltaRetention / 4
	return s
}

// Recover is cluster.Recover. It also returns how many instances were saved.
func Recover(config cluster.Config) (id string, instances int, err error) {
	s := newServer(Config{Cluster: config})
	id, err = cluster.Recover(config, recovered{machine{s}})
	return id, s.state.Summary().Counts.Total(), err
}

// recovered is the machine of a survivor. Clients may have seen writes that it lacks, and that no delta will undo.
type recovered struct{ machine }

func (r recovered) Snapshot() func(*pack.FrameWriter) error {
	_, _, _ = r.state.Apply(0, [][]byte{r.encode(fsm.Actor{}, &fsm.MarkRestored{})}) // Its format is ours.
	return r.machine.Snapshot()
}

// Config returns the node's settings.
func (s *Server) Config() Config { return s.config }

// State returns this node's copy of the registry. Call Read first, to make it as fresh as a mode demands.
func (s *Server) State() *fsm.State { return s.state }

// Cluster returns this node as a member of its cluster.
func (s *Server) Cluster() *cluster.Node { return s.node }

// Run serves until ctx ends. Call Resign before that, for a stop that nobody notices. After an error the process
// must exit.
func (s *Server) Run(ctx context.Context) error {
	ctx, stop := context.WithCancel(ctx)
	var tasks sync.WaitGroup
	tasks.Go(func() { s.watchForStranding(ctx) })
	for _, e := range s.extensions {
		if e.Run != nil {
			tasks.Go(func() { e.Run(ctx) })
		}
	}
	err := s.node.Run(ctx)
	if stop(); err == nil {
		tasks.Wait()
	}
	return err
}

// Resign logs the renewals that only this node knows, and hands over leadership, if it leads. It gives up after
// a second or two.
func (s *Server) Resign() {
	done := make(chan struct{})
	go func() {
		defer close(done)
		s.logLeases()
		s.node.Resign()
	}()
	select {
	case <-done:
	case <-time.After(cluster.Patience):
	}
}
