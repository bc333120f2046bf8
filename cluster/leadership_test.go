package cluster

import (
	"errors"
	"slices"
	"testing"

	"example.com/eurekad/pack"
	"example.com/eurekad/test/harness"
)

// Raft's VerifyLeader would pass here, until the leader's lease ran out.
func TestAReplicaConfirmsNoLeader(t *testing.T) {
	c := configs(t, 3)
	voters := startAll(t, []Config{found(t, c[0], "a", "b"), found(t, c[1], "a", "b")})
	leader := voters[0]
	harness.Check(t, leader.ChangeMembers(t.Context(), MemberChange{AddReplica, c[0].Peers[2]}))
	harness.Eventually(t, start(t, c[2]).Sync)
	voters[1].stop()
	for _, witness := range []string{"", "c"} {
		if err := leader.confirm(leader.view.Load(), witness); !errors.Is(err, errNotLeader) {
			t.Errorf("with the witness %q: got %v, want no confirmation", witness, err)
		}
	}
}

func TestARepeatedWriteAppliesOnceAfterARestartFromASnapshot(t *testing.T) {
	c := configs(t, 1)
	request := message{kind: uint8(callWrite), data: pack.Append(nil, (&entry{7, 1, [][]byte{{0}}}).layout)}
	for range 2 {
		n := startAll(t, c)[0]
		_, err := n.call(t.Context(), "a", request)
		harness.Check(t, errors.Join(err, n.Snapshot(t.Context())))
		if got := n.count.Load(); got != 1 {
			t.Errorf("it was applied %d times", got)
		}
		n.stop()
	}
}

func TestARestartShowsWhatWasCommittedWithoutALeader(t *testing.T) {
	nodes := startAll(t, configs(t, 2))
	_, err := nodes[1].Write([]byte("x"))
	harness.Check(t, errors.Join(err, nodes[1].Sync()))
	nodes[0].stop()
	nodes[1].stop()
	if n := start(t, nodes[1].config); !n.HasState() || n.count.Load() != 1 {
		t.Errorf("the node has state: %t, and shows %d writes of 1", n.HasState(), n.count.Load())
	}
}

func TestAMemberThatAnswersAndDoesNotCallIsUnreachable(t *testing.T) {
	c := configs(t, 2)
	a, _ := leadAlone(t, c)
	startPuppet(t, c[1]).agree(ignore)
	harness.Eventually(t, func() error {
		return holds(a.reachable("b") && slices.Contains(a.Contact().Unreachable, "b"), "its leases are not held")
	})
}
