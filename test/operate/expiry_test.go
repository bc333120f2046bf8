package operate

import (
	"net/http"
	"testing"
	"time"

	"example.com/eurekad/eureka"
	"example.com/eurekad/test/harness"
)

// registerSilent registers an instance with a short lease that it never renews.
func (s *site) registerSilent(n *harness.Node) eureka.Key {
	s.t.Helper()
	in := harness.Instance("silent", "i0")
	in.Lease = harness.ShortLease
	s.write(http.StatusNoContent, func() harness.Reply { return n.API().Register(in) })
	return in.Key()
}

func TestAPauseOutlastsEveryNodeUntilResume(t *testing.T) {
	t.Parallel()
	s := start(t, 3)
	n := s.Others(s.leader())[0]
	s.run(n, "eurekad expiry", 0, "running")
	s.run(n, "eurekad expiry pause --for 200h", 1, "a pause lasts from 1s to 168h")
	s.run(n, "eurekad expiry pause --for 30m", 0, "paused for")
	key := s.registerSilent(n)
	s.Close()
	s.check(s.Start())

	time.Sleep(10 * time.Second) // past three leases, the bound of every other hold
	s.run(n, "eurekad expiry", 0, "paused for 29m", "1 held")
	s.write(http.StatusOK, func() harness.Reply { return n.API().Read(key) })
	s.run(n, "eurekad expiry resume", 0)
	s.write(http.StatusNotFound, func() harness.Reply { return n.API().Read(key) })
	s.run(n, "eurekad expiry", 0, "running")
	s.holdAll(s.Nodes...)
}

func TestAPauseEndsByItself(t *testing.T) {
	t.Parallel()
	s := lay(t, 1)
	s.check(s.Start())
	n, began := s.Nodes[0], time.Now()
	s.run(n, "eurekad expiry pause --for 8s", 0, "paused for")
	key := s.registerSilent(n)
	s.write(http.StatusNotFound, func() harness.Reply { return n.API().Read(key) })
	if took := time.Since(began); took < 7*time.Second {
		t.Errorf("the instance expired %v into a pause of 8s", took)
	}
	s.eventually(func() error { return s.try(n, "eurekad expiry").Want(0, "running") })
}
