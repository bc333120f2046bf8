package operate

import (
	"maps"
	"net/http"
	"os"
	"testing"

	"example.com/eurekad/test/harness"
)

const recoverLine = "eurekad recover --data-dir $DATA"

func TestOneSurvivorBringsTheClusterBack(t *testing.T) {
	t.Parallel()
	s := start(t, 3)
	leader := s.leader()
	survivor, old := s.Others(leader)[0], s.Others(leader)[1]
	s.run(survivor, "eurekad snapshot", 0)
	s.fill(survivor, "after-the-snapshot")
	s.run(survivor, recoverLine, 1, "in use by another eurekad")
	old.Kill()
	s.check(leader.Wipe())
	s.check(leader.Start())
	s.eventually(func() error { return leader.Logged("waiting to join the cluster") })
	s.check(survivor.API().Get("apps").Want(http.StatusServiceUnavailable))
	s.check(s.try(survivor, "eurekad members remove "+old.ID).Want(3, "no quorum"))
	s.run(survivor, "eurekad members", 0, survivor.ClusterAddr)
	s.Close()

	s.run(survivor, recoverLine, 0, survivor.ID+" is now the only member, with 6 instances")
	s.serve(survivor, serveAsBefore)
	s.fill(survivor, "recovered")
	s.write(http.StatusForbidden, func() harness.Reply { return survivor.API().Get("apps/delta") })
	s.check(old.Start())
	s.eventually(func() error { return old.Logged("the peer belongs to another cluster") })
	s.check(old.API().Get("apps").Want(http.StatusServiceUnavailable))
	s.check(old.Wipe())
	s.check(s.Start())
	s.awaitMembers(old, s.Nodes)
	survivor.Kill()
	s.holdAll(leader, old)
}

func TestRecoverLeavesAWrongDirectoryAlone(t *testing.T) {
	t.Parallel()
	s := lay(t, 1)
	n := s.Nodes[0]
	s.run(n, recoverLine, 1, "holds no data to recover")
	s.check(os.Mkdir(n.DataDir, 0o700))
	s.run(n, recoverLine, 1, "holds no data to recover")
	if files, _ := os.ReadDir(n.DataDir); len(files) > 0 {
		t.Errorf("recover left %v behind", files)
	}
}

// This is the runbook's answer to two machines.
func TestAReplicaOutlivesItsOnlyVoter(t *testing.T) {
	t.Parallel()
	s := lay(t, 1, "--consistency", "available")
	voter := s.Nodes[0]
	voter.Peers = s.Peers()
	s.check(s.Start())
	replica := s.AddNode("--consistency", "available")
	replica.Peers = s.Peers()
	s.run(voter, "eurekad members add --replica n2=host2:8861", 0)
	s.check(s.Start())
	replica.Kill()
	s.fill(voter, "without-the-replica")
	s.check(s.Start())
	s.holdAll(replica)

	s.check(voter.Wipe())
	if got, err := readRegistry(replica); err != nil || !maps.Equal(got, s.want) {
		t.Fatalf("without its voter the replica answers %v, %v", got, err)
	}
	s.check(replica.Stop())
	s.run(replica, recoverLine, 0, "with 3 instances")
	s.check(replica.Start())
	s.fill(replica, "recovered")
	s.holdAll(replica)
}
