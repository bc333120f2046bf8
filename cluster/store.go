package cluster

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"sync"
	"time"

	"github.com/hashicorp/raft"
	raftboltdb "github.com/hashicorp/raft-boltdb/v2"
	"go.etcd.io/bbolt"
	bolterrors "go.etcd.io/bbolt/errors"

	"example.com/eurekad/pack"
)

// store is a node's data directory: Raft's log and votes in bolt, its snapshots, and whose they are.
// It watches every write, because Raft carries on with a disk that has failed or hung.
type store struct {
	*raftboltdb.BoltStore
	logs      *raft.LogCache
	snapshots *raft.FileSnapshotStore
	identity  identity

	config *Config
	fail   func(error) // does not return while Raft runs

	mu      sync.Mutex
	writing map[*time.Time]bool // when each write in progress began
}

// identity is whose data a directory holds.
type identity struct {
	Format  int    `json:"format"`
	Node    string `json:"node"`
	Cluster string `json:"cluster"`
	Lone    bool   `json:"lone"` // it last ran without peers
}

var identityKey = []byte("eurekad")

func openStore(config *Config, fail func(error)) (_ *store, err error) {
	s := &store{config: config, fail: fail, writing: map[*time.Time]bool{}}
	if err = os.MkdirAll(config.DataDir, 0o700); err == nil {
		s.BoltStore, err = raftboltdb.New(raftboltdb.Options{
			Path: filepath.Join(config.DataDir, "raft.db"),
			// Rewriting the free list makes every append as slow as the log was ever long.
			BoltOptions: &bbolt.Options{Timeout: time.Second, NoFreelistSync: true, FreelistType: bbolt.FreelistMapType},
		})
	}
	if errors.Is(err, bolterrors.ErrTimeout) {
		return nil, fmt.Errorf("the data directory %s is locked, in use by another eurekad: stop that one, or set --data-dir", config.DataDir)
	} else if err != nil {
		return nil, fmt.Errorf("cannot use the data directory %s: %w; set --data-dir to a directory that this user can write", config.DataDir, err)
	}
	defer func() {
		if err != nil {
			s.Close()
		}
	}()
	if err := s.readIdentity(); err != nil {
		return nil, fmt.Errorf("the data in %s: %w", config.DataDir, err)
	}
	// A snapshot that was being written when the node died would stay for ever.
	unfinished, _ := filepath.Glob(filepath.Join(config.DataDir, "snapshots", "*.tmp"))
	for _, path := range unfinished {
		if err := os.RemoveAll(path); err != nil {
			return nil, err
		}
	}
	if s.snapshots, err = raft.NewFileSnapshotStoreWithLogger(config.DataDir, 2, raftLogger(config.Log)); err != nil {
		return nil, err
	}
	s.logs, err = raft.NewLogCache(128, s)
	return s, err
}

func (s *store) readIdentity() error {
	data, err := s.Get(identityKey)
	if errors.Is(err, raftboltdb.ErrKeyNotFound) {
		return nil
	} else if err != nil {
		return err
	}
	if err := json.Unmarshal(data, &s.identity); err != nil {
		return err
	}
	return pack.CheckFormat(s.identity.Format)
}

// claim marks the directory as this node's, in a cluster.
func (s *store) claim(cluster string) error {
	claimed := identity{pack.Format, s.config.ID, cluster, s.config.lone()}
	if claimed == s.identity {
		return nil
	}
	data, err := json.Marshal(claimed)
	if err != nil {
		return err
	}
	s.identity = claimed
	return s.Set(identityKey, data)
}

func (s *store) hasState() (bool, error) { return raft.HasExistingState(s, s, s.snapshots) }

// alignLog makes the log agree with the newest snapshot, which may have come from the leader: what lies below gives way
// to an empty entry with the snapshot's index and term.
//
// Raft would keep entries there that never committed, and send them on when it leads. Told that the log is monotonic,
// it drops later entries too but still counts on them. Either way it cannot match an append against a snapshot
// once any entry follows it, and the leader then sends that snapshot for ever.
func (s *store) alignLog() error {
	snapshots, err := s.snapshots.List()
	if err != nil || len(snapshots) == 0 {
		return err
	}
	var log raft.Log
	end := raft.Log{Index: snapshots[0].Index, Term: snapshots[0].Term, Type: raft.LogNoop}
	if s.GetLog(end.Index, &log) == nil && log.Term == end.Term {
		return nil
	}
	if err := s.logs.DeleteRange(0, end.Index); err != nil {
		return err
	}
	return s.logs.StoreLog(&end)
}

func (s *store) StoreLog(log *raft.Log) error { return s.StoreLogs([]*raft.Log{log}) }

func (s *store) StoreLogs(logs []*raft.Log) error {
	return s.watch(func() error { return s.BoltStore.StoreLogs(logs) })
}

func (s *store) DeleteRange(first, last uint64) error {
	return s.watch(func() error { return s.BoltStore.DeleteRange(first, last) })
}

func (s *store) Set(key, value []byte) error {
	return s.watch(func() error { return s.BoltStore.Set(key, value) })
}

func (s *store) SetUint64(key []byte, value uint64) error {
	return s.watch(func() error { return s.BoltStore.SetUint64(key, value) })
}

func (s *store) watch(write func() error) error {
	start, end := time.Now(), s.begin()
	err := write()
	end()
	if err != nil {
		err = fmt.Errorf("cannot write to the disk under %s: %w; make room or replace the disk, then start the node again", s.config.DataDir, err)
		s.fail(err)
	}
	if s.config.OnDiskWrite != nil {
		s.config.OnDiskWrite(time.Since(start))
	}
	return err
}

// begin notes a write in progress, until end is called.
func (s *store) begin() (end func()) {
	start := time.Now()
	s.mu.Lock()
	defer s.mu.Unlock()
	s.writing[&start] = true
	return func() {
		s.mu.Lock()
		defer s.mu.Unlock()
		delete(s.writing, &start)
	}
}

// stalledFor returns how long the oldest write in progress has taken.
func (s *store) stalledFor() (longest time.Duration) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for start := range s.writing {
		longest = max(longest, time.Since(*start))
	}
	return longest
}
