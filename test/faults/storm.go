package main

import (
	"net/http"
	"time"
)

// storm piles faults on each other, faster than the cluster recovers. Only one node's disk is at risk.
func storm(t *trial) {
	t.expect(mayFail, t.Nodes...)
	unlucky := pick(t.random, t.Nodes...)
	for range 25 {
		n := pick(t.random, t.Nodes...)
		other := pick(t.random, t.Others(n)...)
		start := func() {
			if !n.Running() {
				t.must(n.Start())
			}
		}
		pick(t.random,
			n.Kill,
			start, start,
			func() { t.must(unlucky.Wipe()); t.must(unlucky.Start()) },
			func() { n.Freeze(); t.pause(0, 1500*time.Millisecond); n.Thaw() },
			func() { t.network.Isolate(n) },
			func() { t.network.Cut(n, other) },
			func() { t.network.LoseReplies(n, other) },
			func() { t.network.Delay(n, other) },
			t.network.Heal, t.network.Heal,
			func() { admin(n, http.MethodPost, "/v1/admin/snapshot") },
		)()
		t.pause(0, 400*time.Millisecond)
	}
}
