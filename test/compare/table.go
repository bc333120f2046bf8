package main

import (
	"fmt"
	"io"
	"slices"
	"strings"
	"text/tabwriter"
	"time"
)

// requests is the reads or the writes of one act.
type requests struct {
	sent int
	took []time.Duration // of those that were answered
}

// tally is one run's figures for one act.
type tally struct {
	reads, writes requests
	stale         int
	behind        time.Duration
	evicted       map[int]bool
}

// during returns the requests that began in an act.
func (r *run) during(act int) []sample {
	span := r.spans[act]
	return slices.DeleteFunc(slices.Clone(r.samples), func(s sample) bool { return s.at.Before(span.from) || !s.at.Before(span.to) })
}

func (r *run) tally(act int) tally {
	t := tally{evicted: map[int]bool{}}
	for _, s := range r.during(act) {
		kind := &t.writes
		if s.read {
			kind = &t.reads
		}
		if kind.sent++; s.answered {
			kind.took = append(kind.took, s.took)
		}
		if s.behind > 0 {
			t.stale, t.behind = t.stale+1, max(t.behind, s.behind)
		}
		for _, number := range s.missing {
			t.evicted[number] = true
		}
	}
	return t
}

// deadGone says how long it took until no node listed the first, and the last, of the instances that died as an act began.
// That may be in a later act.
func (r *run) deadGone(act int) string {
	var times []float64
	for node := range nodeCount {
		var listed, gone time.Time
		for _, s := range r.samples {
			switch {
			case slices.Contains(s.dead, fmt.Sprint(act, "-", node)):
				listed, gone = s.at.Add(s.took), time.Time{}
			case s.read && s.answered && !listed.IsZero() && gone.IsZero():
				gone = s.at.Add(s.took)
			}
		}
		if listed.IsZero() {
			continue
		} else if gone.IsZero() {
			return fmt.Sprintf("over %.0f s", listed.Sub(r.spans[act].from).Seconds())
		}
		times = append(times, gone.Sub(r.spans[act].from).Seconds())
	}
	if len(times) == 0 {
		return "-"
	}
	return strings.Join(slices.Compact([]string{fmt.Sprintf("%.0f", slices.Min(times)), fmt.Sprintf("%.0f", slices.Max(times))}), " to ") + " s"
}

// percent never rounds a few to none, or most to all.
func percent(part, whole int) string {
	switch {
	case whole == 0:
		return "-"
	case part == 0 || part == whole:
		return fmt.Sprint(100*part/whole, "%")
	}
	return fmt.Sprintf("%.1f%%", min(max(100*float64(part)/float64(whole), 0.1), 99.9))
}

func age(d time.Duration) string {
	if d < time.Second {
		return fmt.Sprint(d.Milliseconds()+1, " ms")
	}
	return fmt.Sprintf("%.0f s", d.Seconds())
}

func (q requests) latency() string {
	if len(q.took) == 0 {
		return "-"
	}
	slices.Sort(q.took)
	return fmt.Sprintf("%.1f / %.0f", q.took[len(q.took)/2].Seconds()*1000, q.took[len(q.took)-1].Seconds()*1000)
}

// printTable writes Markdown that is also aligned for a terminal.
func printTable(to io.Writer, acts []act, runs []*run) {
	w := tabwriter.NewWriter(to, 0, 0, 1, ' ', 0)
	defer w.Flush()
	row := func(cells ...string) { fmt.Fprintf(w, "| %s\t|\n", strings.Join(cells, "\t| ")) }
	heading := []string{"Act", "Mode", "Reads", "Writes", "Stale reads", "Read ms", "Write ms", "Live evicted", "Dead gone"}
	row(heading...)
	row(slices.Repeat([]string{"---"}, len(heading))...)
	for i, a := range acts {
		for _, r := range runs {
			t := r.tally(i)
			stale := percent(t.stale, len(t.reads.took))
			if t.stale > 0 {
				stale += ", " + age(t.behind)
			}
			row(a.name, r.name, percent(len(t.reads.took), t.reads.sent), percent(len(t.writes.took), t.writes.sent), stale,
				t.reads.latency(), t.writes.latency(), fmt.Sprint(len(t.evicted)), r.deadGone(i))
			a.name = ""
		}
	}
	fmt.Fprintln(w, "\nReads and writes: the share that running nodes answered. Stale: the share of answers that lack an acknowledged write,")
	fmt.Fprintln(w, "and the age of the oldest such write. Milliseconds: median / slowest answer. Dead gone: until no node listed them.")
}
