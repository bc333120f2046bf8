package cluster

import (
	"fmt"
	"path/filepath"
	"testing"
	"time"

	"example.com/eurekad/eureka"
	"example.com/eurekad/test/harness"
)

func TestKillingEveryNodeLosesNothing(t *testing.T) {
	t.Parallel()
	for name, snapshotAfter := range map[string]int{"log": 0, "snapshot and log": 1, "snapshot": 2} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			c := harness.Start(t, 3)
			f := startFleet(t, c, 6)
			for round := 1; round <= 2; round++ {
				api, gone := c.Nodes[round].API(), harness.Instance("gone", fmt.Sprint(round))
				register(t, c.Nodes[0], gone)
				acknowledged(t, func() harness.Reply { return api.Cancel(gone.Key()) })
				acknowledged(t, func() harness.Reply { return api.Override(f[round].key, eureka.OutOfService) })
				acknowledged(t, func() harness.Reply { return api.SetMetadata(f[round+2].key, "team", "blue") })
				if round == snapshotAfter {
					takeSnapshots(t, c)
				}
			}
			full, delta := list(t, c.Nodes[0], "apps"), list(t, c.Nodes[0], "apps/delta")
			revision := get(t, c.Nodes[0], "apps").Header.Get(eureka.RevisionHeader)
			if len(full) != len(f) || len(delta) != len(f)+2 ||
				full[f[2].key].Override != eureka.OutOfService || full[f[4].key].Metadata.Get("team") != "blue" {
				t.Fatalf("before the kill, the list is %+v and the delta %+v", full, delta)
			}

			c.Close()
			time.Sleep(fleetLease + time.Second)
			f.survivesOutage(t, c)

			for _, n := range c.Nodes {
				harness.Check(t, list(t, n, "apps").equal(full))
				harness.Check(t, list(t, n, "apps/delta").equal(delta))
				if got := get(t, n, "apps").Header.Get(eureka.RevisionHeader); got != revision {
					t.Errorf("%s is at revision %q, want %q", n.ID, got, revision)
				}
			}
			// The status that an override hid is not in any list.
			acknowledged(t, func() harness.Reply { return c.Nodes[0].API().DeleteOverride(f[1].key) })
			if got := list(t, c.Nodes[1], "apps")[f[1].key].Status; got != eureka.Up {
				t.Errorf("without its override the instance is %s, want UP", got)
			}
		})
	}
}

func takeSnapshots(t *testing.T, c *harness.Cluster) {
	t.Helper()
	for _, n := range c.Nodes {
		get(t, n, "apps") // brings the node up to date
		harness.Check(t, harness.Run(c.Dir, c.Binary, "snapshot", "--server", n.URL, "--cluster-key-file", c.KeyFile))
		if found, _ := filepath.Glob(filepath.Join(n.DataDir, "snapshots", "*")); len(found) == 0 {
			t.Fatalf("%s has no snapshot", n.ID)
		}
	}
}
