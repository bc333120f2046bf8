package metrics

import (
	"slices"

	"github.com/prometheus/client_golang/prometheus"

	"example.com/eurekad/cluster"
	"example.com/eurekad/eureka"
	"example.com/eurekad/fsm"
	"example.com/eurekad/server"
)

// reading is a metric whose value is read from the node at each scrape.
type reading struct {
	*prometheus.Desc
	kind prometheus.ValueType
}

func gauge(name, help string, labels ...string) reading {
	return reading{prometheus.NewDesc("eurekad_"+name, help, labels, nil), prometheus.GaugeValue}
}

func counter(name, help string, labels ...string) reading {
	return reading{gauge(name, help, labels...).Desc, prometheus.CounterValue}
}

var (
	instances = gauge("instances", "Registered instances, as this node knows them.", "status")
	revision  = gauge("revision", "Changes to the registry that this node has applied, ever.")
	watchers  = gauge("watchers", "Watch streams that are open on this node.")

	leader          = gauge("leader", "1 if this node leads.")
	hasLeader       = gauge("has_leader", "1 if this node knows of a leader.")
	term            = gauge("term", "The Raft term. Each election raises it.")
	memberVoter     = gauge("member_voter", "1 if the member votes.", "member")
	memberReachable = gauge("member_reachable", "1 if this node can reach the member.", "member")
	memberLag       = gauge("member_lag_entries", "Log entries by which the member trails the furthest one.", "member")

	expectedRenewals = gauge("expected_renewals_per_second", "Heartbeats a second if every instance kept its interval. Leader only.")
	lateLeases       = gauge("late_leases", "Instances over a second late by their own interval. Leader only.")
	heldLeases       = gauge("held_leases", "Leases that have ended and are held. Leader only.")
	expiryHold       = gauge("expiry_hold", "1 while expiry is held for this reason. Leader only.", "reason")
)

type setter func(r reading, value float64, labels ...string)

// readings is the collector of them all.
type readings func(setter)

// Describe describes nothing, since which readings there are depends on who leads.
func (readings) Describe(chan<- *prometheus.Desc) {}

func (read readings) Collect(out chan<- prometheus.Metric) {
	read(func(r reading, value float64, labels ...string) {
		out <- prometheus.MustNewConstMetric(r.Desc, r.kind, value, labels...)
	})
}

func oneIf(condition bool) float64 {
	if condition {
		return 1
	}
	return 0
}

func readRegistry(set setter, summary fsm.Summary) {
	set(revision, float64(summary.Revision))
	for _, status := range eureka.Statuses {
		set(instances, float64(summary.Counts[status]), status.String())
	}
}

func readCluster(set setter, status cluster.Status) {
	set(leader, oneIf(status.Leader == status.Node))
	set(hasLeader, oneIf(status.Leader != ""))
	set(term, float64(status.Term))
	for _, m := range status.Members {
		set(memberVoter, oneIf(m.Voter), m.ID)
		set(memberReachable, oneIf(m.Reachable), m.ID)
		set(memberLag, float64(m.Lag), m.ID)
	}
}

func readLeases(set setter, expiry server.Expiry) {
	set(expectedRenewals, expiry.ExpectedRenewals)
	set(lateLeases, float64(expiry.Late))
	set(heldLeases, float64(expiry.Held))
	for _, reason := range []string{server.HoldPaused, server.HoldPreservation, server.HoldUnreachable, server.HoldGrace} {
		set(expiryHold, oneIf(slices.ContainsFunc(expiry.Holds, func(h server.Hold) bool { return h.Reason == reason })), reason)
	}
}
