package cluster

import (
	"cmp"
	"fmt"
	"io"
	"maps"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/hashicorp/raft"

	"example.com/eurekad/pack"
)

// entry is a batch of commands as it stands in the log. A node has one batch in flight at a time, so
// its origin and sequence number are an id for every write in it.
type entry struct {
	origin   uint64 // random for each run of a node; 0 for a leader's own commands, which are safe to repeat
	sequence uint64
	commands [][]byte
}

func (e *entry) layout(c *pack.Codec) {
	c.Version()
	pack.Int(c, &e.origin)
	pack.Int(c, &e.sequence)
	pack.Slice(c, &e.commands, c.Bytes)
}

// receipt is the outcome of an origin's latest entry, for when that entry arrives again.
type receipt struct {
	origin, sequence, index uint64
	results                 []byte
}

// maxReceipts is far more runs of nodes than can start while one batch is being retried.
const maxReceipts = 256

// replica is the state machine as Raft sees it. It applies each write once, and knows how far it has come.
type replica struct {
	machine   Machine
	applied   progress
	fail      func(error)
	onApply   func(index uint64)
	onRestore func() error

	unsnapshotted atomic.Int64 // roughly what the log since the last snapshot takes on disk

	mu       sync.Mutex
	receipts map[uint64]receipt
}

// outcome is what Apply gives a proposer.
type outcome struct {
	term    uint64
	results []byte
}

// entryOverhead is what an entry costs beside its bytes, in room and in time to replay.
const entryOverhead = 2 << 10

func (r *replica) Apply(log *raft.Log) any {
	r.mu.Lock()
	defer r.mu.Unlock()
	if log.Index <= r.applied.get() { // It was replayed at the start.
		return outcome{}
	}
	results, err := r.apply(log)
	if err != nil {
		r.fail(fmt.Errorf("entry %d of the log: %w", log.Index, err))
		return outcome{}
	}
	r.unsnapshotted.Add(int64(len(log.Data)) + entryOverhead)
	r.advance(log.Index)
	return outcome{log.Term, results}
}

func (r *replica) apply(log *raft.Log) ([]byte, error) {
	var e entry
	if err := pack.Read(log.Data, e.layout); err != nil {
		return nil, err
	}
	switch last := r.receipts[e.origin]; {
	case e.origin == 0:
		return r.machine.Apply(log.Term, e.commands)
	case e.sequence == last.sequence:
		return last.results, nil
	case e.sequence < last.sequence: // Its origin gave up on it, and has moved on.
		return nil, nil
	}
	results, err := r.machine.Apply(log.Term, e.commands)
	if r.receipts[e.origin] = (receipt{e.origin, e.sequence, log.Index, results}); len(r.receipts) > maxReceipts {
		delete(r.receipts, r.sortedReceipts()[0].origin)
	}
	return results, err
}

func (r *replica) sortedReceipts() []receipt {
	return slices.SortedFunc(maps.Values(r.receipts), func(a, b receipt) int { return cmp.Compare(a.index, b.index) })
}

// StoreConfiguration counts a change of members as applied. With that, every entry after a term's barrier
// reaches the replica, so a read can wait for the commit index itself.
func (r *replica) StoreConfiguration(index uint64, _ raft.Configuration) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if index > r.applied.get() {
		r.advance(index)
	}
}

func (r *replica) advance(index uint64) {
	r.onApply(index) // First, so that whatever a reader has seen is noted for a restart.
	r.applied.set(index)
}

// snapshot is the replica at one index.
type snapshot struct {
	index    uint64
	receipts []receipt
	machine  func(*pack.FrameWriter) error
}

func (s *snapshot) layout(c *pack.Codec) {
	c.Version()
	pack.Int(c, &s.index)
	pack.Slice(c, &s.receipts, func(r *receipt) {
		pack.Int(c, &r.origin)
		pack.Int(c, &r.sequence)
		pack.Int(c, &r.index)
		if c.Bytes(&r.results); c.Reading() {
			r.results = slices.Clone(r.results)
		}
	})
}

func (r *replica) capture() *snapshot {
	r.mu.Lock()
	defer r.mu.Unlock()
	return &snapshot{r.applied.get(), r.sortedReceipts(), r.machine.Snapshot()}
}

func (r *replica) Snapshot() (raft.FSMSnapshot, error) {
	r.unsnapshotted.Store(0)
	return r.capture(), nil
}

func (s *snapshot) write(to io.Writer) error {
	w := pack.NewFrameWriter(to)
	return cmp.Or(w.Write(s.layout), s.machine(w))
}

func (s *snapshot) Persist(sink raft.SnapshotSink) error { return s.write(sink) }

func (*snapshot) Release() {}

func (r *replica) Restore(from io.ReadCloser) error {
	r.mu.Lock()
	defer r.mu.Unlock()
	frames := pack.NewFrameReader(from)
	var s snapshot
	if err := frames.Read(s.layout); err != nil {
		return err
	}
	if s.index < r.applied.get() { // Raft would go back to its members too.
		return fmt.Errorf("a snapshot at entry %d has come late: this node is at %d", s.index, r.applied.get())
	}
	if err := r.onRestore(); err != nil || s.index == r.applied.get() {
		return err
	}
	if err := r.machine.Restore(frames); err != nil {
		return err
	}
	clear(r.receipts)
	for _, receipt := range s.receipts {
		r.receipts[receipt.origin] = receipt
	}
	r.unsnapshotted.Store(0)
	r.advance(s.index)
	return nil
}
