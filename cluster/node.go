// Package cluster replicates a state machine with Raft: stores, transport, forwarding and membership.
// It carries bytes, and knows nothing of Eureka.
//
// Call Open, then Run. Any node takes Write and Read. Each returns within Patience, and a write applies at most once.
package cluster

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"sync"
	"sync/atomic"
	"time"

	"github.com/hashicorp/raft"

	"example.com/eurekad/pack"
)

// Patience is how long a request is held while there is no leader. Some clients give up at three seconds.
const Patience = 2300 * time.Millisecond

var (
	// ErrNoQuorum means that no leader answered in time. A write may or may not take effect.
	ErrNoQuorum = errors.New("no quorum")
	// ErrRefused means that the leader will not do what was asked.
	ErrRefused = errors.New("refused")
	// ErrNoSuchMember means that an id is not in the cluster.
	ErrNoSuchMember = errors.New("no such member")

	errNotLeader = errors.New("this node does not lead")
	errNotJoined = errors.New("the node has not joined a cluster yet")
	errLone      = errors.New("a lone node has no cluster port")
)

// Machine is the replicated state, and the work that only a leader does with it.
type Machine interface {
	// Apply runs the commands of an entry, and returns a byte for each. An error stops the node.
	Apply(term uint64, commands [][]byte) ([]byte, error)
	// Snapshot captures the state, and returns a function that writes it later.
	Snapshot() func(*pack.FrameWriter) error
	// Restore replaces the state, or leaves it alone with an error.
	Restore(*pack.FrameReader) error

	// Promote is called when this node leads and has applied every earlier term. The function that it returns
	// is run with a context that ends with the term.
	Promote(term uint64) func(context.Context)
	// Answer gives a byte for each question that a member passed to Read. The node is a confirmed leader of the term.
	Answer(term uint64, from string, questions [][]byte) ([]byte, error)
	// Serve answers AskLeader.
	Serve(ctx context.Context, request []byte) ([]byte, error)
}

// Node is one member of a cluster.
type Node struct {
	config  Config
	machine Machine

	store     *store
	bookmark  bookmark
	replica   *replica
	network   *network
	stream    *stream
	caller    *caller
	transport *transport
	peers     *peers

	raft     atomic.Pointer[raft.Raft] // nil until the node has joined
	view     atomic.Pointer[view]
	hasState atomic.Bool // it has caught up with a leader at some time, in this run or an earlier one
	started  time.Time

	writes, reads lane
	origin        uint64
	suspicion     suspicion
	membersMu     sync.Mutex // one change of members at a time

	running atomic.Bool
	failed  chan error
}

// Open locks the data directory, brings machine to the last state known to be committed, and binds the cluster port.
func Open(config Config, machine Machine) (_ *Node, err error) {
	if err := config.check(); err != nil {
		return nil, err
	}
	n, err := openData(config, machine)
	if err != nil {
		return nil, err
	}
	defer func() {
		if err != nil {
			n.Close()
		}
	}()
	if err := n.checkOwner(); err != nil {
		return nil, err
	}
	if err := n.replay(); err != nil {
		return nil, err
	}
	if n.network, err = newNetwork(&n.config, newAddressBook(config.Peers)); err != nil {
		return nil, err
	}
	n.stream, n.caller = newStream(n.network), &caller{network: n.network, idle: map[string][]*callLink{}}
	return n, nil
}

func openData(config Config, machine Machine) (n *Node, err error) {
	n = &Node{
		config: config, machine: machine, peers: newPeers(), started: time.Now(), origin: rand.Uint64() | 1,
		writes: newLane(writeCrowd), reads: newLane(readCrowd), suspicion: suspicion{raised: make(chan struct{}, 1)}, failed: make(chan error, 1),
	}
	n.view.Store(newView(context.Background(), "", 0))
	if n.store, err = openStore(&n.config, n.fail); err != nil {
		return nil, err
	}
	n.replica = &replica{machine: machine, fail: n.fail, onApply: n.onApply, onRestore: n.store.alignLog, receipts: map[uint64]receipt{}}
	if n.bookmark, err = openBookmark(config.DataDir); err != nil {
		return nil, errors.Join(err, n.store.Close())
	}
	return n, nil
}

// Close releases what Open took, for a node that will not Run.
func (n *Node) Close() error {
	if n.network != nil && n.network.listener != nil {
		n.network.listener.Close()
	}
	return errors.Join(n.bookmark.file.Close(), n.store.Close())
}

// fail ends Run with an error. While Raft runs it never returns, since Raft would panic or carry on.
func (n *Node) fail(err error) {
	select {
	case n.failed <- err:
	default:
	}
	if n.running.Load() {
		select {}
	}
}

func (n *Node) failure() error {
	select {
	case err := <-n.failed:
		return err
	default:
		return nil
	}
}

func (n *Node) onApply(index uint64) {
	if n.hasState.Load() {
		end := n.store.begin() // On a frozen file system this may be the write that hangs, and then no other follows.
		n.bookmark.write(index)
		end()
	}
	if n.running.Load() {
		n.transport.pushCommit()
	}
}

// Run takes part in the cluster until ctx ends, and then closes the node. If the disk fails or hangs it returns
// at once and leaves goroutines behind, so the process must exit.
func (n *Node) Run(ctx context.Context) error {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	n.transport = newTransport(n)
	n.running.Store(true)
	done := make(chan error, 1)
	go func() { done <- n.run(ctx) }()

	// Stalls are counted in ticks, so that a process that was itself frozen does not blame its disk.
	for ticks, stalls := time.Tick(time.Second), 0; ; {
		select {
		case err := <-done:
			return err
		case err := <-n.failed:
			return err
		case <-ticks:
		}
		if stalls++; n.store.stalledFor() < time.Second {
			stalls = 0
		} else if stalled := time.Duration(stalls) * time.Second; stalled > max(20*time.Second, 10*n.config.ElectionTimeout) {
			return fmt.Errorf("a write to the disk under %s has hung for %v; repair or replace the disk, then start the node again", n.config.DataDir, stalled)
		}
	}
}

func (n *Node) run(ctx context.Context) (err error) {
	ctx, stop := context.WithCancel(ctx)
	var tasks sync.WaitGroup
	defer func() {
		stop()
		n.view.Load().end()
		n.transport.Close()
		if r := n.raft.Load(); r != nil {
			err = errors.Join(err, r.Shutdown().Error())
		}
		tasks.Wait()
		n.caller.close()
		err = errors.Join(err, n.Close())
	}()
	start := func(all ...func(context.Context)) {
		for _, task := range all {
			tasks.Go(func() { task(ctx) })
		}
	}

	start(n.sendWrites, n.sendReads)
	if !n.config.lone() {
		start(n.acceptPeers)
	}
	if err := n.join(ctx); err != nil || ctx.Err() != nil {
		return err
	}
	r, err := raft.NewRaft(n.raftConfig(), n.replica, n.store.logs, n.store, n.store.snapshots, n.transport)
	if err != nil {
		return err
	}
	n.raft.Store(r)
	n.suggestAddresses()
	n.network.join(n.store.identity.Cluster)
	start(n.followLeaders, n.hastenElections, n.pingPeers, n.compact, n.catchUp)
	<-ctx.Done()
	return nil
}

// raftTimeout is the time-out of Raft's own timers. They are a fallback, and longer than the election time-out so
// that they do not get in the way of hastenElections.
func (n *Node) raftTimeout() time.Duration { return n.config.ElectionTimeout * 5 / 4 }

func (n *Node) raftConfig() *raft.Config {
	c := raft.DefaultConfig()
	c.LocalID, c.Logger = raft.ServerID(n.config.ID), raftLogger(n.config.Log)
	c.HeartbeatTimeout, c.ElectionTimeout, c.LeaderLeaseTimeout = n.raftTimeout(), n.raftTimeout(), n.config.ElectionTimeout
	c.SnapshotThreshold, c.TrailingLogs = math.MaxUint64, trailingLogs
	c.NoSnapshotRestoreOnStart, c.ShutdownOnRemove, c.NoLegacyTelemetry = true, false, true
	return c
}

// catchUp waits until the node holds the cluster's state for the first time.
func (n *Node) catchUp(ctx context.Context) {
	for !n.hasState.Load() && ctx.Err() == nil {
		if n.Sync() != nil {
			sleep(ctx, retryDelay)
		}
	}
}

// HasState reports whether the node has ever caught up with a leader. Until then its state says nothing.
func (n *Node) HasState() bool { return n.hasState.Load() }

// await waits for one of Raft's futures, which can block for ever.
func await(ctx context.Context, start func() raft.Future) error {
	done := make(chan error, 1)
	go func() { done <- start().Error() }()
	select {
	case err := <-done:
		return err
	case <-ctx.Done():
		return ctx.Err()
	}
}
