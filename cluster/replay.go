package cluster

import (
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"os"
	"path/filepath"

	"github.com/hashicorp/raft"
)

// bookmark is a file that says how much of the log is known to be committed. Raft forgets that at a restart, and
// without it a node could show nothing until there was a leader again.
//
// It is never synced. The entries were, before they were applied, so an old or lost bookmark only shows less.
type bookmark struct{ file *os.File }

func openBookmark(dir string) (bookmark, error) {
	file, err := os.OpenFile(filepath.Join(dir, "applied"), os.O_RDWR|os.O_CREATE, 0o600)
	return bookmark{file}, err
}

// read returns 0 if there is no bookmark.
func (b bookmark) read() uint64 {
	var data [12]byte
	if _, err := b.file.ReadAt(data[:], 0); err != nil || crc32.ChecksumIEEE(data[:8]) != binary.BigEndian.Uint32(data[8:]) {
		return 0
	}
	return binary.BigEndian.Uint64(data[:])
}

func (b bookmark) write(index uint64) {
	data := binary.BigEndian.AppendUint64(make([]byte, 0, 12), index)
	_, _ = b.file.WriteAt(binary.BigEndian.AppendUint32(data, crc32.ChecksumIEEE(data)), 0) // See above.
}

// replay brings the state machine to where it was when the node stopped.
func (n *Node) replay() error {
	committed := n.bookmark.read()
	snapshots, err := n.store.snapshots.List()
	if err != nil {
		return err
	}
	next := uint64(1)
	if len(snapshots) > 0 {
		_, file, err := n.store.snapshots.Open(snapshots[0].ID)
		if err == nil {
			defer file.Close()
			err = n.replica.Restore(file)
		}
		if err != nil {
			return fmt.Errorf("snapshot %s in %s: %w", snapshots[0].ID, n.config.DataDir, err)
		}
		next = snapshots[0].Index + 1
	}
	for ; next <= committed && len(n.failed) == 0; next++ {
		var log raft.Log
		if err := n.store.GetLog(next, &log); errors.Is(err, raft.ErrLogNotFound) {
			return nil // The bookmark is not this log's.
		} else if err != nil {
			return fmt.Errorf("entry %d of the log in %s: %w", next, n.config.DataDir, err)
		}
		if log.Type == raft.LogCommand {
			n.replica.Apply(&log)
		}
	}
	n.hasState.Store(committed > 0)
	return n.failure()
}
