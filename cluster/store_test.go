package cluster

import (
	"bytes"
	"errors"
	"strings"
	"syscall"
	"testing"

	"github.com/hashicorp/raft"

	"example.com/eurekad/pack"
	"example.com/eurekad/test/harness"
)

// script leads a real follower by hand. Each entry holds one command, so the follower counts up to its index.
type script struct {
	t                *testing.T
	leader, follower running
}

func newScript(t *testing.T) script {
	c := configs(t, 3)
	s := script{t, startPuppet(t, c[0]), start(t, found(t, c[1], "a", "b", "c"))}
	harness.Eventually(t, func() error { return holds(s.follower.network.hello(false).Cluster != "", "Raft has not started") })
	return s
}

// appendEntries sends the entries after prev up to last, and commits up to commit.
func (s script) appendEntries(term, prevTerm, prev, last, commit uint64) {
	s.t.Helper()
	request := raft.AppendEntriesRequest{RPCHeader: fromA, Term: term, PrevLogEntry: prev, PrevLogTerm: prevTerm, LeaderCommitIndex: commit}
	data := pack.Append(nil, (&entry{commands: [][]byte{{0}}}).layout)
	for index := prev + 1; index <= last; index++ {
		request.Entries = append(request.Entries, &raft.Log{Index: index, Term: term, Data: data})
	}
	var reply raft.AppendEntriesResponse
	harness.Check(s.t, s.leader.transport.AppendEntries("b", "b", &request, &reply))
	harness.Check(s.t, holds(reply.Success, "the follower refused the append"))
}

func (s script) install(term, index uint64) error {
	var data bytes.Buffer
	var count counter
	count.Store(index)
	harness.Check(s.t, (&snapshot{index: index, machine: count.Snapshot()}).write(&data))
	request := raft.InstallSnapshotRequest{
		RPCHeader: fromA, SnapshotVersion: raft.SnapshotVersionMax, Term: term, LastLogIndex: index, LastLogTerm: term,
		Configuration: raft.EncodeConfiguration(s.leader.firstVoters()), ConfigurationIndex: 1, Size: int64(data.Len()),
	}
	return s.leader.transport.InstallSnapshot("b", "b", &request, new(raft.InstallSnapshotResponse), &data)
}

func (s script) reaches(index uint64) {
	s.t.Helper()
	harness.Eventually(s.t, func() error { return holds(s.follower.count.Load() == index, "the follower is not there") })
}

func TestTheFirstAppendAfterASnapshotCanBeRepeated(t *testing.T) {
	s := newScript(t)
	harness.Check(t, s.install(2, 100))
	harness.Check(t, s.install(2, 100))
	s.appendEntries(2, 2, 100, 103, 100)
	s.appendEntries(2, 2, 100, 103, 103)
	s.reaches(103)
}

func TestASnapshotReplacesEntriesThatNeverCommitted(t *testing.T) {
	s := newScript(t)
	s.appendEntries(2, 1, 1, 20, 1)
	harness.Check(t, s.install(3, 10))
	if err := s.follower.store.logs.GetLog(9, new(raft.Log)); !errors.Is(err, raft.ErrLogNotFound) {
		t.Errorf("entry 9 could be sent to another node: got %v", err)
	}
	s.appendEntries(3, 3, 10, 12, 12)
	s.reaches(12)
}

func TestALateSnapshotDropsNoAcknowledgedEntry(t *testing.T) {
	s := newScript(t)
	harness.Check(t, s.install(2, 100))
	s.appendEntries(2, 2, 100, 110, 105)
	s.reaches(105)
	if s.install(2, 100) == nil {
		t.Error("the follower went back to an old snapshot")
	}
	s.appendEntries(2, 2, 110, 110, 110)
	s.reaches(110)
}

// Heartbeats are sent apart from the main loop, and would keep such a leader in place.
func TestALeaderWhoseDiskHangsIsReplaced(t *testing.T) {
	nodes := startAll(t, configs(t, 3))
	leader, repaired := nodes[0], make(chan struct{})
	defer close(repaired)
	go leader.store.watch(func() error { <-repaired; return nil }) //nolint:errcheck // It returns nil.
	harness.Eventually(t, func() error {
		now := nodes[1].Status().Leader
		return holds(now != "" && now != leader.config.ID, "it still leads")
	})
}

func TestAFailedWriteEndsTheNode(t *testing.T) {
	n, err := Open(configs(t, 1)[0], new(counter))
	harness.Check(t, err)
	go func() {
		for n.Sync() != nil {
			sleep(t.Context(), retryDelay)
		}
		_ = n.store.watch(func() error { return syscall.ENOSPC })
	}()
	if err := n.Run(t.Context()); !errors.Is(err, syscall.ENOSPC) || !strings.Contains(err.Error(), n.config.DataDir) {
		t.Errorf("got %v, want the cause and the directory", err)
	}
}
