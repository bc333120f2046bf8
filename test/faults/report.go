package main

import (
	"fmt"
	"io"
	"maps"
	"slices"
	"text/tabwriter"
	"time"
)

// check is a promise that the suite holds the cluster to.
type check string

const (
	linearizability check = "histories are linearizable"
	appliedOnce     check = "no write applies twice"
	sameState       check = "nodes have the same state"
	liveStay        check = "no live instance is evicted"
	deadGo          check = "dead instances go"
	availability    check = "survivors fail no request"
	refusal         check = "a node without a quorum refuses"
	quickHeal       check = "a healed node serves within 3 s"
	recovery        check = "the cluster recovers by itself"
	noCrash         check = "no node crashes"
)

// ofSpeed reports whether a slow machine alone can break the promise.
func (c check) ofSpeed() bool { return c == availability || c == quickHeal }

// finding is a promise that was broken.
type finding struct {
	check check
	fault string
	at    time.Time
	err   error
	stall time.Duration // of the machine, just before
}

// disturbed reports whether the machine is to blame as likely as the cluster.
func (f finding) disturbed() bool { return f.check.ofSpeed() && f.stall > 0 }

func (f finding) String() string {
	text := fmt.Sprintf("%s %s: broken: %s: %v", f.at.Format("15:04:05.000"), f.fault, f.check, f.err)
	if f.stall > 0 {
		text += fmt.Sprintf(" (the machine stalled for %v)", f.stall.Round(time.Millisecond))
	}
	return text
}

// report is what one or more trials did and found.
type report struct {
	findings []finding
	heals    map[string][]time.Duration // for each kind of fault, one for each time

	answers, operations, unknown int
	revisions, watched           int
	renewals, expired            int
	oldestDead                   time.Duration
}

func (r *report) add(other *report) {
	r.findings = append(r.findings, other.findings...)
	for name, heals := range other.heals {
		r.heals[name] = append(r.heals[name], heals...)
	}
	r.answers += other.answers
	r.operations += other.operations
	r.unknown += other.unknown
	r.revisions += other.revisions
	r.watched += other.watched
	r.renewals += other.renewals
	r.expired += other.expired
	r.oldestDead = max(r.oldestDead, other.oldestDead)
}

func (r *report) print(to io.Writer) {
	w, faults := tabwriter.NewWriter(to, 0, 0, 2, ' ', 0), 0
	fmt.Fprintln(w, "FAULT\tTIMES\tSERVING AGAIN, MEDIAN\tSLOWEST")
	for _, name := range slices.Sorted(maps.Keys(r.heals)) {
		heals := r.heals[name]
		faults += len(heals)
		fmt.Fprintf(w, "%s\t%d\t%.2f s\t%.2f s\n", name, len(heals), median(heals).Seconds(), slices.Max(heals).Seconds())
	}
	w.Flush()
	fmt.Fprintf(to, "\n%d faults, %d requests answered\n", faults, r.answers)
	fmt.Fprintf(to, "%d operations checked for linearizability, %d of them with an unknown outcome\n", r.operations, r.unknown)
	fmt.Fprintf(to, "%d of %d revisions checked for a repeated write\n", r.watched, r.revisions)
	fmt.Fprintf(to, "%d renewals of live instances; %d dead ones expired, none seen after more than %.1f s of serving time\n",
		r.renewals, r.expired, r.oldestDead.Seconds())
}

func median(all []time.Duration) time.Duration { return slices.Sorted(slices.Values(all))[len(all)/2] }
