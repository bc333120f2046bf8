// Package cores runs the process on one core while that is plenty.
//
// With more, Go wakes a second thread to look for work at each request. At the few hundred requests a second of
// a usual fleet, that nearly doubles their cost.
package cores

import "time"

const (
	interval = 100 * time.Millisecond
	// busyShare is the share of a core, over one interval, above which all cores are used. It is low, so that a burst
	// gets them before requests queue.
	busyShare = 0.3
	// calmIntervals is how long the load must stay under that for one core to do again.
	calmIntervals = 20
)

// governor decides from the CPU time used.
type governor struct{ calm int }

// oneWillDo is told the share of a core that was used in the last interval.
func (g *governor) oneWillDo(share float64) bool {
	if g.calm++; share > busyShare {
		g.calm = 0
	}
	return g.calm >= calmIntervals
}
