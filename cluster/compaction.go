package cluster

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"time"

	"github.com/hashicorp/raft"
)

// Raft counts only entries to decide on a snapshot, and ours differ in size a thousandfold.
const (
	minSnapshotLog = 16 << 20 // bytes of log; more if half a snapshot is larger, so that snapshots cost no more than writes
	maxSnapshotAge = time.Hour
	// trailingLogs is how far a follower may fall behind without needing a snapshot. Few can make installs loop.
	trailingLogs = 2048
)

func (n *Node) compact(ctx context.Context) {
	limit, last := int64(minSnapshotLog), time.Now()
	for sleep(ctx, time.Second) {
		grown := n.replica.unsnapshotted.Load()
		if grown < limit && (grown == 0 || time.Since(last) < maxSnapshotAge) {
			continue
		}
		if snapshots, _ := n.store.snapshots.List(); len(snapshots) > 0 {
			if limit = max(minSnapshotLog, snapshots[0].Size/2); grown < limit && time.Since(last) < maxSnapshotAge {
				continue
			}
		}
		_ = n.Snapshot(ctx) // Raft logs a failure, and the log's growth brings another try.
		last = time.Now()
	}
}

// Snapshot takes a snapshot of this node now, and compacts its log.
func (n *Node) Snapshot(ctx context.Context) error {
	r := n.raft.Load()
	if r == nil {
		return fmt.Errorf("%w: %w", ErrNoQuorum, errNotJoined)
	}
	if err := await(ctx, func() raft.Future { return r.Snapshot() }); !errors.Is(err, raft.ErrNothingNewToSnapshot) {
		return err
	}
	return nil
}

// Digest returns the index that this node has applied, and a checksum of its whole state there.
// Nodes at one index must agree.
func (n *Node) Digest() (index uint64, digest string) {
	s, sum := n.replica.capture(), sha256.New()
	_ = s.write(sum) // A hash takes every write.
	return s.index, fmt.Sprintf("%x", sum.Sum(nil))
}
