package operate

import (
	"os"
	"testing"
)

func TestALoneNodeGrowsWithItsData(t *testing.T) {
	t.Parallel()
	for name, loneID := range map[string]string{"same id": "n1", "new id": "eurekad"} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := lay(t, 1)
			n1 := s.Nodes[0]
			n1.Flags = []string{"--node-id", loneID}
			s.check(s.Start())
			s.fill(n1, "in-a-snapshot")
			s.run(n1, "eurekad snapshot --server http://host1:8761", 0)
			s.fill(n1, "in-the-log")
			n2, n3 := s.AddNode(), s.AddNode()
			s.run(n1, "eurekad members add n2=host2:8861", 1, "restart it with --peers")
			s.check(n1.Stop())

			s.check(os.Remove(s.KeyFile))
			s.run(n1, "eurekad keygen --out cluster.key", 0)
			s.peers = s.Peers()
			for _, n := range s.Nodes {
				s.serve(n, "eurekad serve --node-id $ID --peers $PEERS --data-dir $DATA --cluster-key-file cluster.key")
				s.holdAll(n)
			}
			s.awaitMembers(n2, s.Nodes)
			s.awaitMembers(n3, s.Nodes)
			n1.Kill()
			s.fill(n2, "without-the-first")
			s.serve(n1, serveAsBefore)
			s.holdAll(s.Nodes...)
		})
	}
}

func TestOnlyOneLoneNodeBringsItsData(t *testing.T) {
	t.Parallel()
	s := lay(t, 1)
	n1, n2 := s.Nodes[0], s.AddNode()
	s.check(s.Start())
	s.fill(n1, "first")
	s.Close()
	s.peers = s.Peers()
	s.serve(n1, serveAsBefore)
	s.holdAll(n1)
	n2.Peers = s.peers
	s.run(n2, serveAsBefore, 1, "only one node can bring its data")
	s.holdAll(n1)
}

func TestSettingsThatDoNotFitTheDataAreRefused(t *testing.T) {
	t.Parallel()
	s := start(t, 3)
	n1 := s.Nodes[0]
	s.Close()
	s.run(n1, "eurekad serve --data-dir $DATA", 1, "holds the data of", "eurekad recover")
	s.run(n1, "eurekad serve --node-id n2 --peers $PEERS --data-dir $DATA", 1, `holds the data of node "n1", not "n2"`)
	s.check(s.Start())
	s.holdAll(s.Nodes...)
}
