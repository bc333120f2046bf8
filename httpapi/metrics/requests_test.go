package metrics

import (
	"net/http"
	"testing"
	"time"
)

// heartbeat returns all that metrics add to a heartbeat on the leader, the readings of the clock included.
func heartbeat() func() {
	m := New()
	observe, renewals := newRequests(m.factory).observe, m.counter("renewals", "")
	return func() {
		start := time.Now()
		renewals.Inc()
		observe("heartbeat", http.StatusOK, time.Since(start))
	}
}

func TestCountingAHeartbeatAllocatesNothing(t *testing.T) {
	if n := testing.AllocsPerRun(100, heartbeat()); n > 0 {
		t.Errorf("got %v allocations", n)
	}
}

func BenchmarkHeartbeat(b *testing.B) {
	count := heartbeat()
	for b.Loop() {
		count()
	}
}
