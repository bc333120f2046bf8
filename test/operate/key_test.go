package operate

import (
	"fmt"
	"path/filepath"
	"testing"
)

func TestTheKeyIsRotatedByRollingRestarts(t *testing.T) {
	t.Parallel()
	s := start(t, 3)
	n1 := s.Nodes[0]
	roll := func(round, line string) {
		for i, n := range s.Nodes {
			s.check(n.Stop())
			s.fill(s.Others(n)[0], fmt.Sprint(round, i)) // The other two must know each other.
			s.serve(n, line)
			s.check(n.WaitReady())
			s.awaitMembers(n, s.Nodes)
		}
		s.run(n1, "eurekad ready --server http://host1:8761", 0, "ready")
	}
	s.run(n1, "eurekad keygen --out new.key", 0)
	s.run(n1, "eurekad snapshot --cluster-key-file new.key", 1, "not this cluster's key")

	roll("both", "eurekad serve --node-id $ID --peers $PEERS --data-dir $DATA --cluster-key-file new.key --previous-cluster-key-file cluster.key")
	s.run(n1, "eurekad snapshot --cluster-key-file cluster.key", 0)
	s.run(n1, "eurekad snapshot --cluster-key-file new.key", 0)

	roll("new", "eurekad serve --node-id $ID --peers $PEERS --data-dir $DATA --cluster-key-file new.key")
	s.run(n1, "eurekad snapshot --cluster-key-file cluster.key", 1, "not this cluster's key")
	s.holdAll(s.Nodes...)

	path := filepath.Join(s.Dir, "new.key")
	key := string(s.readFile(path))
	if s.run(n1, "eurekad keygen --out new.key", 0); string(s.readFile(path)) != key {
		t.Error("keygen replaced a key")
	}
}
