package main

import (
	"context"
	"fmt"
	"math/rand/v2"
	"net/http"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"example.com/eurekad/eureka"
	"example.com/eurekad/test/harness"
)

// trial is one cluster that is put through faults, one after the other.
type trial struct {
	*harness.Cluster
	network *harness.Network
	random  *rand.Rand // only for the goroutine that runs the faults
	load    *workload  // of the current fault
	duties  map[*harness.Node]*atomic.Pointer[spell]
	answers answers
	ledger  ledger
	machine machineWatch

	mu      sync.Mutex
	current string // the fault
	report  report
}

// plan is all that decides a trial, but for the timing of the processes.
type plan struct {
	dir    string
	binary string // "" for the checkout's
	nodes  int
	seed   uint64
	faults []fault
	each   func(fault string) // told of each fault that has been passed; may be nil
}

// run stops at the first fault after which the cluster does not recover, or that breaks a promise of safety.
func (p plan) run(ctx context.Context) *report {
	t := &trial{
		random: rand.New(rand.NewPCG(p.seed, 0)), duties: map[*harness.Node]*atomic.Pointer[spell]{}, current: "the start",
		ledger: ledger{changes: map[uint64]change{}, tokens: map[string]uint64{}}, report: report{heals: map[string][]time.Duration{}},
	}
	var err error
	if t.Cluster, t.network, err = startCluster(p.dir, p.binary, p.nodes); err != nil {
		t.check(recovery, err)
		return &t.report
	}
	defer t.network.Close()
	defer t.Close()
	for _, n := range t.Nodes {
		t.duties[n] = new(atomic.Pointer[spell])
		t.expect(mustAnswer, n)
	}

	background, stop := context.WithCancel(ctx)
	var tasks, dying sync.WaitGroup
	tasks.Go(func() { t.check(recovery, t.machine.run(background, p.dir)) })
	for i, n := range t.Nodes {
		tasks.Go(func() { t.watch(background, n) })
		tasks.Go(func() { t.keepAlive(background, n) })
		tasks.Go(func() { t.keepAlive(background, slices.Concat(t.Nodes[i:], t.Nodes[:i])...) })
	}
	sound := true
	for i, f := range p.faults {
		follow := t.abandon()
		dying.Go(func() { follow(background) })
		if sound = t.endure(i+1, f) && ctx.Err() == nil; !sound {
			break
		}
		if p.each != nil {
			p.each(f.name)
		}
	}
	if sound {
		t.under("the end", "END", dying.Wait)
	}
	stop()
	dying.Wait()
	tasks.Wait()
	t.close()
	return &t.report
}

func startCluster(dir, binary string, nodes int) (*harness.Cluster, *harness.Network, error) {
	c, err := harness.NewCluster(dir, nodes)
	if err != nil {
		return nil, nil, err
	}
	if binary != "" {
		c.Binary = binary
	}
	network, err := c.Proxy()
	if err != nil {
		return nil, nil, err
	}
	if err = c.Start(); err == nil {
		err = harness.Poll(harness.Patience, func() error { return allVote(c.Nodes) })
	}
	if err != nil {
		c.Close()
		network.Close()
	}
	return c, network, err
}

// endure puts the cluster through one fault, and reports whether the trial can go on.
func (t *trial) endure(number int, f fault) (goOn bool) {
	t.under(fmt.Sprintf("fault %d, %s", number, f.name), fmt.Sprint("F", number), func() {
		defer func() {
			if cause := recover(); cause != nil {
				stuck, ok := cause.(stuckError)
				if !ok {
					panic(cause)
				}
				t.check(recovery, stuck)
			}
		}()
		t.pause(200*time.Millisecond, 600*time.Millisecond)
		f.inflict(t)
		took := t.heal()
		t.tally(func(r *report) { r.heals[f.name] = append(r.heals[f.name], took) })
		t.pause(200*time.Millisecond, 400*time.Millisecond)
	})
	t.tally(func(r *report) {
		goOn = !slices.ContainsFunc(r.findings, func(f finding) bool { return !f.check.ofSpeed() })
	})
	return goOn
}

// under runs a story under a new workload, and then checks its history and the nodes' state.
func (t *trial) under(name, app string, story func()) {
	t.tally(func(*report) { t.current = name })
	t.load = t.startWorkload(app)
	story()
	history := t.load.finish()
	t.check(sameState, compareDigests(t.Nodes))
	t.check(linearizability, linearizable(history, filepath.Join(t.Dir, app+".html")))
	t.tally(func(r *report) {
		for _, op := range history {
			if r.operations++; op.Output.(outcome).Unknown {
				r.unknown++
			}
		}
	})
}

// healLimit is how soon a node must serve again once its fault is over.
const healLimit = 3 * time.Second

// heal ends every fault, and returns how long it then took until every node took a write and a read.
func (t *trial) heal() time.Duration {
	for _, n := range t.Nodes {
		if t.duties[n].Load().duty == mustRefuse {
			t.expect(mayFail, n)
		}
	}
	start := time.Now()
	t.network.Heal()
	for _, n := range t.Nodes {
		if n.Thaw(); !n.Running() {
			if t.duties[n].Load().duty == mustAnswer {
				t.check(noCrash, fmt.Errorf("%s has exited:\n%s", n.ID, harness.Tail(n.Log(), 5)))
			}
			t.must(n.Start())
		}
	}
	for _, n := range t.Nodes {
		t.must(harness.Poll(harness.Patience, func() error { return serves(n) }))
		t.expect(mustAnswer, n)
	}
	took := time.Since(start)
	if took > healLimit {
		t.check(quickHeal, fmt.Errorf("it took %v", took.Round(time.Millisecond)))
	}
	t.must(harness.Poll(harness.Patience, func() error { return allVote(t.Nodes) }))
	return took
}

// emptyWrite goes through the log, and changes nothing.
func emptyWrite(n *harness.Node) error {
	return n.API().Cancel(eureka.NewKey("nothing", "nobody")).Want(http.StatusNotFound)
}

func serves(n *harness.Node) error {
	if err := emptyWrite(n); err != nil {
		return err
	}
	return n.Ready()
}

func (t *trial) close() {
	t.current = "the whole run"
	for _, n := range t.Nodes {
		for _, sign := range []string{"WARNING: DATA RACE", "panic: ", "panic serving", "fatal error: "} {
			if _, rest, found := strings.Cut(n.Log(), sign); found {
				t.check(noCrash, fmt.Errorf("%s: %s%.2000s", n.ID, sign, rest))
			}
		}
	}
	t.report.answers, t.report.revisions, t.report.watched = t.answers.count, int(t.answers.newest), 0
	for revision := range t.ledger.changes {
		if revision <= t.answers.newest {
			t.report.watched++
		}
	}
}

// stuckError ends a fault that cannot go on.
type stuckError struct{ error }

func (t *trial) must(err error) {
	if err != nil {
		panic(stuckError{err})
	}
}

// check notes a finding, unless err is nil.
func (t *trial) check(c check, err error) {
	if err != nil {
		stall := t.machine.recentStall()
		t.tally(func(r *report) { r.findings = append(r.findings, finding{c, t.current, time.Now(), err, stall}) })
	}
}

func (t *trial) tally(edit func(*report)) {
	t.mu.Lock()
	defer t.mu.Unlock()
	edit(&t.report)
}

func (t *trial) fork() *rand.Rand { return rand.New(rand.NewPCG(t.random.Uint64(), 0)) }

func (t *trial) pause(least, most time.Duration) { time.Sleep(between(t.random, least, most)) }

func between(random *rand.Rand, least, most time.Duration) time.Duration {
	return least + time.Duration(random.Int64N(int64(most-least)+1))
}

func pick[T any](random *rand.Rand, from ...T) T { return from[random.IntN(len(from))] }

// sleep reports whether ctx is still alive.
func sleep(ctx context.Context, d time.Duration) bool {
	select {
	case <-time.After(d):
	case <-ctx.Done():
	}
	return ctx.Err() == nil
}
