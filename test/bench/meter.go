package main

import (
	"time"

	"github.com/prometheus/procfs"
	"golang.org/x/sys/unix"

	"example.com/eurekad/test/bench/load"
)

// sample is what a piece of work cost.
type sample struct {
	load.Result
	cpu    time.Duration // of all the servers
	memory float64       // resident bytes of the largest server, afterwards
}

// cpuPer returns the µs of CPU for each of so many units.
func (s sample) cpuPer(units int) float64 {
	return float64(s.cpu) / float64(time.Microsecond) / float64(units)
}

func (s sample) cpuPerRequest() float64 { return s.cpuPer(s.Requests()) }

func (s sample) replyBytes() float64 { return float64(s.BodyBytes) / float64(s.Requests()) }

// measure runs do, and counts the servers' CPU until they have finished with it.
func (g *group) measure(name string, do func() load.Result) sample {
	saveProfiles := g.profile(name)
	before := g.cpu()
	s := sample{Result: do()}
	g.settle()
	for pid, used := range g.cpu() {
		s.cpu += used - before[pid]
	}
	s.memory, _ = g.memory()
	s.Fail(saveProfiles())
	return s
}

// settle waits until a cluster has replicated what it was sent. Stock's peers hold a batch back for half a second.
func (g *group) settle() {
	if len(g.servers) == 1 {
		return
	}
	step := 100 * time.Millisecond
	if g.cluster == nil {
		step = 600 * time.Millisecond
	}
	for range 10 {
		if g.busy(step) < 0.25 {
			return
		}
	}
}

// busy returns the cores that the servers use over the coming period.
func (g *group) busy(period time.Duration) (cores float64) {
	before := g.cpu()
	time.Sleep(period)
	for pid, used := range g.cpu() {
		cores += float64(used-before[pid]) / float64(period)
	}
	return cores
}

// cpu returns the time that each live server has run, in user and kernel mode, less a JVM's time spent compiling.
func (g *group) cpu() map[int]time.Duration {
	used := map[int]time.Duration{}
	for _, s := range g.servers {
		pid := s.process.PID()
		var clock unix.Timespec
		// This is the clock of clock_getcpuclockid(3). /proc counts in steps of 10 ms, too coarse for short work.
		if unix.ClockGettime(int32(^pid<<3|2), &clock) != nil {
			continue
		}
		used[pid] = time.Duration(clock.Nano())
		for _, id := range s.compilers {
			if thread, err := procfs.NewProc(id); err == nil {
				stat, _ := thread.Schedstat() // A thread that has ended is counted against its process.
				used[pid] -= time.Duration(stat.RunningNanoseconds)
			}
		}
	}
	return used
}

// memory returns the most resident bytes that a live server has, and has had.
func (g *group) memory() (now, peak float64) {
	for _, s := range g.servers {
		if process, err := procfs.NewProc(s.process.PID()); err == nil {
			status, _ := process.NewStatus() // One that has just ended has none.
			now, peak = max(now, float64(status.VmRSS)), max(peak, float64(status.VmHWM))
		}
	}
	return now, peak
}
