package cluster

import (
	"testing"
	"time"

	"example.com/eurekad/test/harness"
)

func TestSelfPreservationEvictsOneDeath(t *testing.T) {
	onlyTheDeadAreEvicted(t, 1, "--self-preservation")
}

func TestMassSilenceIsEvictedByDefault(t *testing.T) { onlyTheDeadAreEvicted(t, 6) }

func onlyTheDeadAreEvicted(t *testing.T, dead int, flags ...string) {
	t.Parallel()
	c := harness.Start(t, 3, flags...)
	f := startFleet(t, c, 12)
	f[:dead].silence()
	f[:dead].awaitEviction(t, c)
	f[dead:].staysListed(t, c, 0)
}

func TestSelfPreservationHoldsAMassSilence(t *testing.T) {
	t.Parallel()
	c := harness.Start(t, 3, "--self-preservation")
	f := startFleet(t, c, 12)
	f[:6].silence()
	f.staysListed(t, c, 3*fleetLease+2*time.Second) // Every other hold ends after three leases.
}

// The hold ends while the last few are still silent, long after their leases ran out.
func TestSelfPreservationKeepsAllThroughAGradualReturn(t *testing.T) {
	t.Parallel()
	c := harness.Start(t, 3, "--self-preservation")
	f := startFleet(t, c, 12)
	f.silence()
	f.staysListed(t, c, fleetLease+2*time.Second)
	for i := range f {
		f[i : i+1].resume()
		time.Sleep(200 * time.Millisecond)
	}
	f.staysListed(t, c, fleetLease)
}

func TestSelfPreservationEndsAtItsLimit(t *testing.T) {
	t.Parallel()
	const limit = 5 * time.Second
	c := harness.Start(t, 3, "--self-preservation", "--self-preservation-limit", limit.String())
	f := startFleet(t, c, 12)
	silent := f[:6]
	silent.silence()
	earliestEnd := time.Now().Add(fleetLease + limit)
	for _, m := range silent {
		acknowledged(t, func() harness.Reply { return c.Nodes[0].API().Renew(m.key) })
	}
	for time.Now().Before(earliestEnd) {
		if listed, early := silent.listedBy(t, c.Nodes[1]), time.Until(earliestEnd); listed < len(silent) && early > 0 {
			t.Fatalf("the hold ended %v before its limit", early)
		}
		time.Sleep(100 * time.Millisecond)
	}
	silent.awaitEviction(t, c)
	f[6:].staysListed(t, c, 0)
}
