package main

import (
	"context"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"sync"
	"time"

	"example.com/eurekad/eureka"
	"example.com/eurekad/test/harness"
)

const (
	probeInterval = 100 * time.Millisecond
	// Writes take turns among this many instances, so each changes once a second. Eureka replicates nothing at all
	// while one instance changes more often than every half second: each change restarts its batch's timer.
	probeInstances = 10 * nodeCount
)

// sample is one probe's request.
type sample struct {
	node     int
	read     bool
	at       time.Time
	took     time.Duration
	answered bool

	// These are of a read that was answered.
	behind  time.Duration // the age, when it began, of the oldest acknowledged write that it lacks; 0 if it is fresh
	missing []int         // the living that it lacks
	dead    []string      // the dead that it lists
}

// journal is what the probes saw.
type journal struct {
	mu      sync.Mutex
	samples []sample // in the order of their ends
	acks    [probeInstances][]acknowledgement
}

type acknowledgement struct {
	round int
	at    time.Time
}

// probe writes through each node, and after each reply reads from the next. It waits neither for a slow reply nor for
// earlier rounds, or a stall would hide all but one of the requests that it fails.
func (r *run) probe(ctx context.Context) {
	var rounds sync.WaitGroup
	defer rounds.Wait()
	for round := 1; sleep(ctx, probeInterval/nodeCount); round++ {
		rounds.Go(func() {
			writing, written := context.WithCancel(ctx)
			rounds.Go(func() {
				defer written()
				r.write(round%nodeCount, round)
			})
			sleep(writing, probeInterval)
			r.read(next(round % nodeCount))
		})
	}
}

func (r *run) write(node, round int) {
	if r.down[node].Load() {
		return
	}
	in := harness.Instance(probeApp, fmt.Sprint(round%probeInstances))
	in.Lease.Duration, in.Metadata = 24*60*60, in.Metadata.With("round", fmt.Sprint(round))
	in.LastDirty += int64(round) // so that a write which is overtaken undoes nothing
	s := sample{node: node, at: time.Now()}
	s.answered = r.cluster.api(node).Register(in).Status == http.StatusNoContent
	s.took = time.Since(s.at)
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.note(s); s.answered {
		r.acks[round%probeInstances] = append(r.acks[round%probeInstances], acknowledgement{round, time.Now()})
	}
}

func (r *run) read(node int) {
	if r.down[node].Load() {
		return
	}
	s := sample{node: node, read: true, at: time.Now()}
	reply := r.cluster.api(node).Get("apps")
	s.took = time.Since(s.at)
	list, err := reply.List()
	r.mu.Lock()
	defer r.mu.Unlock()
	if s.answered = err == nil; s.answered {
		r.judge(&s, harness.ByKey(list))
	}
	r.note(s)
}

// note leaves out a request whose own node was killed under it.
func (r *run) note(s sample) {
	if s.answered || !r.down[s.node].Load() {
		r.samples = append(r.samples, s)
	}
}

func (j *journal) judge(s *sample, listed map[eureka.Key]eureka.Instance) {
	for id, acks := range j.acks {
		shown, _ := strconv.Atoi(listed[eureka.NewKey(probeApp, fmt.Sprint(id))].Metadata.Get("round")) // 0 if it is absent
		if i := slices.IndexFunc(acks, func(a acknowledgement) bool { return a.round > shown }); i >= 0 {
			s.behind = max(s.behind, s.at.Sub(acks[i].at))
		}
	}
	for number := range fleetSize {
		if _, found := listed[eureka.NewKey(liveApp, fmt.Sprint(number))]; !found {
			s.missing = append(s.missing, number)
		}
	}
	for key := range listed {
		if key.App == deadApp {
			s.dead = append(s.dead, key.ID)
		}
	}
}

// rightEverywhere reports whether each node's latest answer since a time lists all the living and none of the dead,
// and is at most so far behind.
func (j *journal) rightEverywhere(since time.Time, behind time.Duration) bool {
	j.mu.Lock()
	defer j.mu.Unlock()
	var right [nodeCount]bool
	for _, s := range j.samples {
		if s.read && s.at.After(since) {
			right[s.node] = s.answered && len(s.missing)+len(s.dead) == 0 && s.behind <= behind
		}
	}
	return !slices.Contains(right[:], false)
}
