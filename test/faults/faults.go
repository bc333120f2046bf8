package main

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"example.com/eurekad/test/harness"
)

// fault is one bad thing that happens to a healthy cluster. It need not clean up: the trial heals everything afterwards.
type fault struct {
	name    string
	weight  int // how often a long run has it
	inflict func(*trial)
}

var faults = []fault{
	{"kill", 4, func(t *trial) { t.victim().Kill(); t.linger() }},
	{"stop", 3, func(t *trial) { t.stop(t.victim()); t.linger() }},
	{"freeze", 3, func(t *trial) { t.freeze(t.victim()) }},
	{"isolate", 3, func(t *trial) { t.isolate(t.victim()); t.linger() }},
	{"isolate-and-freeze", 2, isolateAndFreeze},
	{"cut-outbound", 2, partition(func(t *trial, victim, other *harness.Node) { t.network.Cut(victim, other) })},
	{"cut-inbound", 2, partition(func(t *trial, victim, other *harness.Node) { t.network.Cut(other, victim) })},
	{"lose-replies-to", 2, partition(func(t *trial, victim, other *harness.Node) { t.network.LoseReplies(victim, other) })},
	{"lose-replies-from", 2, partition(func(t *trial, victim, other *harness.Node) { t.network.LoseReplies(other, victim) })},
	{"delay", 2, partition(func(t *trial, victim, other *harness.Node) {
		t.network.Delay(victim, other)
		t.network.Delay(other, victim)
	})},
	{"cut-one-link", 1, cutOneLink},
	{"fall-behind", 1, fallBehind},
	{"rolling-restart", 1, rollingRestart},
	{"leader-churn", 1, leaderChurn},
	{"wipe", 2, func(t *trial) { t.must(t.victim().Wipe()); t.pause(0, time.Second) }},
	{"wipe-beside-laggard", 1, wipeBesideLaggard},
	{"kill-all", 2, killAll},
	{"lose-quorum", 1, loseQuorum},
	{"storm", 2, storm},
	{"full-disk", 2, fullDisk},
	{"stalled-disk", 2, stalledDisk},
	{"hung-disk", 1, hungDisk},
}

// named returns the faults with these names.
func named(names ...string) (list []fault, err error) {
	for _, name := range names {
		i := slices.IndexFunc(faults, func(f fault) bool { return f.name == name })
		if i < 0 {
			return nil, fmt.Errorf("there is no fault %q", name)
		}
		list = append(list, faults[i])
	}
	return list, nil
}

// deal returns so many faults from shuffled decks, so that none is left out by chance.
func deal(kinds []fault, count int, seed uint64) (dealt []fault) {
	var deck []fault
	for _, f := range kinds {
		deck = append(deck, slices.Repeat([]fault{f}, f.weight)...)
	}
	for random := rand.New(rand.NewPCG(seed, 1)); len(dealt) < count; dealt = append(dealt, deck...) {
		random.Shuffle(len(deck), func(i, j int) { deck[i], deck[j] = deck[j], deck[i] })
	}
	return dealt[:count]
}

// roles returns the leader, and two followers.
func (t *trial) roles() (leader, follower, other *harness.Node) {
	leader, err := t.Leader()
	t.must(err)
	follower = pick(t.random, t.Others(leader)...)
	return leader, follower, pick(t.random, t.Others(leader, follower)...)
}

// victim picks the node that may fail: two times in three, the leader.
func (t *trial) victim() *harness.Node {
	leader, follower, _ := t.roles()
	victim := pick(t.random, leader, leader, follower)
	t.expect(mayFail, victim)
	return victim
}

// linger lets a fault last: sometimes less than an election time-out, and often longer than a node holds a request.
func (t *trial) linger() { t.pause(500*time.Millisecond, 4*time.Second) }

func (t *trial) stop(n *harness.Node) {
	if t.must(n.Stop()); n.ExitCode() != 0 {
		t.check(noCrash, fmt.Errorf("%s exited with %d on SIGTERM", n.ID, n.ExitCode()))
	}
}

// freeze leaves requests waiting at a frozen node that are newer than what the others have done meanwhile.
func (t *trial) freeze(n *harness.Node) {
	n.Freeze()
	t.linger()
	t.load.burst(n)
	time.Sleep(100 * time.Millisecond)
}

func (t *trial) isolate(n *harness.Node) {
	t.expect(mayFail, n)
	t.network.Isolate(n)
	t.expect(mustRefuse, n)
}

// isolateAndFreeze wakes a leader that has no way to learn that it has been replaced.
func isolateAndFreeze(t *trial) {
	leader, follower, _ := t.roles()
	t.isolate(leader)
	leader.Freeze()
	t.must(harness.Poll(harness.Patience, func() error { return serves(follower) }))
	t.load.burst(leader)
	time.Sleep(100 * time.Millisecond)
	leader.Thaw()
	time.Sleep(time.Second)
}

func partition(cut func(t *trial, victim, other *harness.Node)) func(*trial) {
	return func(t *trial) {
		victim := t.victim()
		for _, other := range t.Others(victim) {
			cut(t, victim, other)
		}
		t.linger()
	}
}

// cutOneLink parts a follower from the leader, while the others see both.
func cutOneLink(t *trial) {
	leader, follower, _ := t.roles()
	t.expect(mayFail, follower)
	t.network.Cut(leader, follower)
	t.network.Cut(follower, leader)
	t.linger()
}

// fallBehind keeps a follower down until the others have dropped the entries that it needs.
func fallBehind(t *trial) {
	leader, follower, other := t.roles()
	t.expect(mayFail, follower)
	follower.Kill()
	before := snapshots(follower)
	t.must(outrun(leader, other))
	t.heal()
	if slices.Equal(snapshots(follower), before) {
		t.must(errors.New("the follower caught up without a snapshot"))
	}
}

// outrun has nodes write more entries than they keep behind a snapshot, and take one.
func outrun(nodes ...*harness.Node) error {
	const entries = 2100
	var writers sync.WaitGroup
	errs := make([]error, len(nodes))
	for i, n := range nodes {
		writers.Go(func() {
			for j := 0; j < entries/len(nodes) && errs[i] == nil; j++ {
				errs[i] = harness.Poll(harness.Patience, func() error { return emptyWrite(n) })
			}
		})
	}
	writers.Wait()
	for _, n := range nodes {
		errs = append(errs, admin(n, http.MethodPost, "/v1/admin/snapshot").Want(http.StatusNoContent))
	}
	return errors.Join(errs...)
}

func snapshots(n *harness.Node) (names []string) {
	entries, _ := os.ReadDir(filepath.Join(n.DataDir, "snapshots")) // It may have none.
	for _, entry := range entries {
		names = append(names, entry.Name())
	}
	return names
}

func rollingRestart(t *trial) {
	for _, i := range t.random.Perm(len(t.Nodes)) {
		t.heal()
		t.expect(mayFail, t.Nodes[i])
		t.stop(t.Nodes[i])
	}
}

// leaderChurn replaces the leader every three seconds, for longer than a dead instance may stay.
func leaderChurn(t *trial) {
	for next, i := time.Now(), 0; i < 7; next, i = next.Add(3*time.Second), i+1 {
		t.heal()
		time.Sleep(time.Until(next))
		leader, _, _ := t.roles()
		t.expect(mayFail, leader)
		leader.Kill()
	}
}

// wipeBesideLaggard starts a majority that lacks acknowledged writes: some of it lagged, and one node has been wiped.
func wipeBesideLaggard(t *trial) {
	leader, wiped, _ := t.roles()
	laggards := t.Others(leader, wiped)[:len(t.Nodes)/2]
	t.expect(mayFail, laggards...)
	for _, n := range laggards {
		n.Kill()
	}
	time.Sleep(500 * time.Millisecond)
	killAll(t)
	t.must(wiped.Wipe())
	for _, n := range append(laggards, wiped) {
		t.expect(mustRefuse, n)
		t.must(n.Start())
	}
	time.Sleep(4 * time.Second)
}

func killAll(t *trial) {
	t.expect(mayFail, t.Nodes...)
	for _, n := range t.Nodes {
		n.Signal(os.Kill)
	}
	t.Close()
	t.pause(0, time.Second)
}

// loseQuorum leaves one node alone for longer than three leases.
func loseQuorum(t *trial) {
	survivor := t.victim()
	t.expect(mayFail, t.Nodes...)
	for _, n := range t.Others(survivor) {
		n.Kill()
	}
	t.expect(mustRefuse, survivor)
	time.Sleep(threeLeases + time.Second)
}
