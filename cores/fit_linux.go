package cores

import (
	"context"
	"runtime"
	"time"

	"golang.org/x/sys/unix"
)

// Fit fits GOMAXPROCS to the load until ctx ends.
func Fit(ctx context.Context) {
	defer runtime.SetDefaultGOMAXPROCS()
	var g governor
	single, used, at := false, cpuTime(), time.Now()
	for tick := time.Tick(interval); ; {
		select {
		case <-tick:
		case <-ctx.Done():
			return
		}
		usedBefore, before, wasSingle := used, at, single
		used, at = cpuTime(), time.Now()
		if single = g.oneWillDo(float64(used-usedBefore) / float64(at.Sub(before))); single && !wasSingle {
			runtime.GOMAXPROCS(1)
		} else if wasSingle && !single {
			runtime.SetDefaultGOMAXPROCS()
		}
	}
}

func cpuTime() time.Duration {
	var t unix.Timespec
	_ = unix.ClockGettime(unix.CLOCK_PROCESS_CPUTIME_ID, &t) // Every Linux has this clock.
	return time.Duration(t.Nano())
}
