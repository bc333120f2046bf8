package cluster

import (
	"fmt"
	"net/http"
	"slices"
	"testing"
	"time"

	"example.com/eurekad/eureka"
	"example.com/eurekad/test/harness"
)

// One early expiry fails the test. A late one may be the machine's fault, so it takes a row of them.
func TestSilentInstanceExpiresWithinASecondOfItsLeaseAndNotBefore(t *testing.T) {
	t.Parallel()
	for name, terms := range map[string]struct {
		lease eureka.Lease
		lasts time.Duration
	}{
		"its duration":               {eureka.Lease{RenewalInterval: 1, Duration: 4}, 4 * time.Second},
		"two intervals and a second": {eureka.Lease{RenewalInterval: 2, Duration: 2}, 5 * time.Second},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			c := harness.Start(t, 3)
			in := harness.Instance("mortal", "one")
			in.Lease = terms.lease
			var overstays []time.Duration
			for range 8 {
				overstays = append(overstays, overstay(t, c, in, terms.lasts))
				if slices.Min(overstays) < time.Second {
					t.Log("last seen this long after the lease's end:", overstays)
					return
				}
			}
			t.Error("still listed this long after the lease's end:", overstays)
		})
	}
}

// overstay registers an instance, renews it once through a follower, and returns for how long after the lease's end
// some node still listed it.
func overstay(t *testing.T, c *harness.Cluster, in eureka.Instance, lease time.Duration) time.Duration {
	follower := c.Others(leader(t, c))[0]
	register(t, follower, in)
	time.Sleep(1500 * time.Millisecond) // An expiry counted from the registration would now be early.
	earliestEnd := time.Now().Add(lease)
	acknowledged(t, func() harness.Reply { return follower.API().Renew(in.Key()) })
	latestEnd := time.Now().Add(lease)

	var lastSeen time.Time
	harness.Eventually(t, func() (err error) {
		for _, n := range c.Nodes {
			asked := time.Now()
			if _, listed := list(t, n, "apps")[in.Key()]; listed {
				lastSeen, err = asked, fmt.Errorf("%s still lists the instance", n.ID)
			} else if early := time.Until(earliestEnd); early > 0 {
				t.Fatalf("%s dropped the instance %v before its lease's end", n.ID, early)
			}
		}
		return err
	})
	for _, n := range c.Nodes {
		if got := list(t, n, "apps/delta")[in.Key()].Action; got != eureka.Deleted {
			t.Errorf("%s's delta says %s", n.ID, got)
		}
		harness.Check(t, answered(t, func() harness.Reply { return n.API().Renew(in.Key()) }).Want(http.StatusNotFound))
	}
	return lastSeen.Sub(latestEnd)
}
