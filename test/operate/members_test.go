package operate

import (
	"net/http"
	"strings"
	"testing"

	"example.com/eurekad/test/harness"
)

const serveFourth = "eurekad serve --node-id n4 --peers $PEERS,n4=host4:8861 --data-dir $DATA"

func TestAMemberIsAddedAndTheLeaderRemoved(t *testing.T) {
	t.Parallel()
	s := start(t, 3)
	n1, n2, n4 := s.Nodes[0], s.Nodes[1], s.AddNode()
	if out := s.run(n1, "eurekad members", 0, "ROLE", "leader", "voter", n2.ClusterAddr); out.Stderr != "" {
		t.Errorf("three voters got a warning: %s", out.Stderr)
	}
	s.serve(n4, serveFourth)
	s.eventually(func() error { return n4.Logged("it is not a member") })
	s.check(n4.API().Get("apps", "X-Eureka-Consistency: local").Want(http.StatusServiceUnavailable))
	n4.Kill()

	s.run(n2, "eurekad members add n4=host4:8861", 0, "joining", "warning: 4 voters is an even number")
	s.fill(n1, "while-it-is-absent")
	s.run(n2, "eurekad members list", 0, "joining")
	s.run(n2, "eurekad members lead n4", 1, "not a reachable voter")
	s.serve(n4, serveFourth)
	s.awaitMembers(n4, s.Nodes)
	s.holdAll(n4)
	s.eventually(func() error { return s.leader().Logged("4 voters is an even number") })

	s.run(n2, "eurekad members lead n1", 0)
	if out := s.run(n1, "eurekad members remove n1", 0); strings.Contains(out.Stdout, "n1") || out.Stderr != "" {
		t.Errorf("after its removal n1 printed:\n%s%s", out.Stdout, out.Stderr)
	}
	s.awaitMembers(n2, s.Others(n1))
	s.eventually(func() error { return n1.API().Get("apps").Want(http.StatusServiceUnavailable) })
	n1.Kill()
	n2.Kill() // Only a true voter makes a majority with n3 now.
	s.fill(n4, "last")
	s.holdAll(s.Others(n1, n2)...)
}

func TestLeadershipIsHandedOver(t *testing.T) {
	t.Parallel()
	s := start(t, 3)
	n1, n2 := s.Nodes[0], s.Nodes[1]
	s.run(n1, "eurekad members lead n3 --json", 0, `"leader": "n3"`)
	s.run(n1, "eurekad members lead n2", 0)
	if leader := s.leader(); leader != n2 {
		t.Fatalf("%s leads, want n2", leader.ID)
	}
	s.run(n2, "eurekad members lead", 0)
	if s.leader() == n2 {
		t.Fatal("n2 still leads")
	}
	s.run(n1, "eurekad members lead n9", 4, "no such member")
	s.fill(n2, "after")
	s.holdAll(s.Nodes...)
}

func TestAChangeThatWouldLoseTheQuorumIsRefused(t *testing.T) {
	t.Parallel()
	s := start(t, 3)
	n1, n2, n3 := s.Nodes[0], s.Nodes[1], s.Nodes[2]
	s.run(n1, "eurekad members add n4=host2:8861", 1, "is the address of n2")
	s.run(n1, "eurekad members add --replica n2=host2:8861", 1, "n2 is a voter")
	s.run(n1, "eurekad members add n4", 2, "ID=HOST:PORT")
	s.run(n1, "eurekad members remove n9", 4, "no such member")
	n3.Kill()
	s.run(n1, "eurekad members remove n1", 1, "would lose its quorum")
	s.run(n1, "eurekad members remove n2", 1, "would lose its quorum")
	s.run(n1, "eurekad members remove n3", 0, "2 voters is an even number")
	s.run(n1, "eurekad members remove n2", 0)
	n2.Kill()
	s.run(n1, "eurekad members remove n1", 1, "n1 is the only voter")

	s.check(n1.Stop())
	n1.Peers = "" // The last member can be a lone node again.
	s.check(n1.Start())
	s.fill(n1, "alone")
	s.holdAll(n1)
}

func TestAReplicaServesAndNeverVotes(t *testing.T) {
	t.Parallel()
	s := start(t, 3)
	voters, n1, n4 := s.Others(), s.Nodes[0], s.AddNode()
	if out := s.run(n1, "eurekad members add --replica n4=host4:8861", 0, "replica"); out.Stderr != "" {
		t.Errorf("a replica got a warning: %s", out.Stderr)
	}
	for _, life := range []string{"new", "wiped"} {
		s.check(n4.Wipe())
		s.serve(n4, serveFourth)
		s.fill(n4, life)
		s.holdAll(s.Nodes...)
		s.awaitMembers(n1, voters, n4)
	}

	leader := s.leader()
	for _, n := range s.Others(leader, n4) {
		n.Kill()
	}
	s.check(n4.API().Get("apps").Want(http.StatusServiceUnavailable))
	s.check(leader.API().Get("apps").Want(http.StatusServiceUnavailable))
	s.check(s.Start())
	s.awaitMembers(n1, voters, n4)
	s.run(n1, "eurekad members add n4=host4:8861", 0)
	s.awaitMembers(n1, s.Nodes)
}

func TestANodeComesBackAtANewAddress(t *testing.T) {
	t.Parallel()
	s := start(t, 3)
	for _, disk := range []string{"kept", "lost"} {
		moved := s.leader()
		if moved.Kill(); disk == "lost" {
			s.check(moved.Wipe())
		}
		moved.ClusterAddr = harness.FreeAddress()
		s.peers = s.Peers() // The others keep their old --peers.
		s.fill(s.Others(moved)[0], disk)
		s.serve(moved, serveAsBefore)
		for _, n := range s.Nodes {
			s.awaitMembers(n, s.Nodes)
		}
		s.holdAll(s.Nodes...)
	}
}
