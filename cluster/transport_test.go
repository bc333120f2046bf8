package cluster

import (
	"context"
	"errors"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/hashicorp/raft"

	"example.com/eurekad/test/harness"
)

// Without this Raft turns pre-vote off, and says nothing.
var _ raft.WithPreVote = (*transport)(nil)

func ignore(any) {}

func TestAppendsAreNotPipelined(t *testing.T) {
	c := configs(t, 2)
	startPuppet(t, c[1])
	if _, err := startPuppet(t, c[0]).transport.AppendEntriesPipeline("b", "b"); !errors.Is(err, raft.ErrPipelineReplicationNotSupported) {
		t.Errorf("got %v, want no pipeline", err)
	}
}

func TestHeartbeatsGoThroughTheMainLoop(t *testing.T) {
	c := configs(t, 2)
	a, b := startPuppet(t, c[0]), startPuppet(t, c[1]).agree(ignore)
	b.transport.SetHeartbeatHandler(func(rpc raft.RPC) { rpc.Respond(nil, errors.New("a heartbeat took the short cut")) })
	harness.Check(t, a.transport.AppendEntries("b", "b", &raft.AppendEntriesRequest{RPCHeader: fromA, Term: 2}, new(raft.AppendEntriesResponse)))
}

func TestAnAppendCommitsNothingPastItself(t *testing.T) {
	c := configs(t, 2)
	var got atomic.Uint64
	startPuppet(t, c[1]).agree(func(request any) { got.Store(request.(*raft.AppendEntriesRequest).LeaderCommitIndex) })
	request := raft.AppendEntriesRequest{RPCHeader: fromA, Term: 2, PrevLogEntry: 4, Entries: []*raft.Log{{Index: 5}}, LeaderCommitIndex: 9}
	harness.Check(t, startPuppet(t, c[0]).transport.AppendEntries("b", "b", &request, new(raft.AppendEntriesResponse)))
	if got.Load() != 5 {
		t.Errorf("the follower was told to commit %d, want 5", got.Load())
	}
}

func TestCallsOutliveAPeersRestart(t *testing.T) {
	c := configs(t, 2)
	a := startPuppet(t, c[0]).transport
	for name, call := range map[string]func() error{
		"vote": func() error {
			return a.RequestVote("b", "b", &raft.RequestVoteRequest{}, new(raft.RequestVoteResponse))
		},
		"pre-vote": func() error {
			return a.RequestPreVote("b", "b", &raft.RequestPreVoteRequest{}, new(raft.RequestPreVoteResponse))
		},
		"transfer": func() error { return a.TimeoutNow("b", "b", &raft.TimeoutNowRequest{}, new(raft.TimeoutNowResponse)) },
		"heartbeat": func() error {
			return a.AppendEntries("b", "b", &raft.AppendEntriesRequest{}, new(raft.AppendEntriesResponse))
		},
	} {
		for range 2 {
			b := startPuppet(t, c[1])
			b.agree(ignore)
			if err := call(); err != nil {
				t.Errorf("%s: %v", name, err)
			}
			b.stop()
		}
	}
}

// leadAlone starts a as the only voter, with b as a member that has no vote.
func leadAlone(t *testing.T, c []Config) (a running, term uint64) {
	a = startAll(t, []Config{found(t, c[0], "a")})[0]
	harness.Check(t, a.ChangeMembers(t.Context(), MemberChange{AddReplica, c[0].Peers[1]}))
	return a, a.view.Load().term
}

// Raft lengthens its back-off with each failure that it hears of.
func TestRaftHearsOfNoFailureWhileAFollowerIsDown(t *testing.T) {
	c := configs(t, 2)
	a, term := leadAlone(t, c)
	var back atomic.Bool
	var calls sync.WaitGroup
	calls.Go(func() {
		request := raft.AppendEntriesRequest{Term: term, PrevLogEntry: 1}
		if err := a.transport.AppendEntries("b", "b", &request, new(raft.AppendEntriesResponse)); err != nil {
			t.Errorf("an append failed: %v", err)
		}
	})
	calls.Go(func() {
		err := a.transport.InstallSnapshot("b", "b", &raft.InstallSnapshotRequest{Term: term}, new(raft.InstallSnapshotResponse), strings.NewReader(""))
		if !back.Load() {
			t.Errorf("a snapshot ended with %v before the follower was back", err)
		}
	})
	time.Sleep(4 * appendRetry)
	back.Store(true)
	startPuppet(t, c[1]).agree(ignore)
	calls.Wait()
}

// Raft does not know c, so only the transport can have told it.
func TestACommitIsPushed(t *testing.T) {
	c := configs(t, 3)
	a, term := leadAlone(t, c)
	var told atomic.Uint64
	startPuppet(t, c[2]).agree(func(request any) { told.Store(request.(*raft.AppendEntriesRequest).LeaderCommitIndex) })
	next := a.replica.applied.get() + 1
	request := raft.AppendEntriesRequest{Term: term, Entries: []*raft.Log{{Index: next, Term: term}}}
	harness.Check(t, a.transport.AppendEntries("c", "c", &request, new(raft.AppendEntriesResponse)))
	_, err := a.Write([]byte("x"))
	harness.Check(t, err)
	harness.Eventually(t, func() error { return holds(told.Load() == next, "the follower has not heard of the commit") })
}

func TestAFutureThatNeverEndsIsLeft(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	err := await(ctx, func() raft.Future {
		cancel()
		select {}
	})
	if !errors.Is(err, context.Canceled) {
		t.Errorf("got %v, want the context's error", err)
	}
}
