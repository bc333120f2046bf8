package regions

import (
	"fmt"
	"maps"
	"slices"
	"testing"

	"example.com/eurekad/client"
	"example.com/eurekad/eureka"
	"example.com/eurekad/fsm"
	"example.com/eurekad/fsm/fsmtest"
)

func viewOf(states ...*fsm.State) *View {
	var remotes []*remote
	for _, state := range states[1:] {
		r := &remote{state: state}
		r.discovery.Store(new(client.Discovery))
		remotes = append(remotes, r)
	}
	return newView(states[0], remotes)
}

type registry map[eureka.Key]*fsm.Record

// slowMerge is the obvious way.
func slowMerge(states []*fsm.State, list func(*fsm.State) fsm.List) registry {
	all := registry{}
	for _, state := range slices.Backward(states) {
		for record := range list(state).Pages.All() {
			all[record.Key()] = record
		}
	}
	return all
}

func (r registry) check(t *testing.T, name string, list List, err error) {
	t.Helper()
	var counts eureka.Counts
	for _, record := range r {
		counts[record.Status]++
	}
	if got := slices.Collect(list.Pages.All()); err != nil || list.Counts != counts || !slices.Equal(got, slices.SortedFunc(maps.Values(r), fsm.ByKey)) {
		t.Fatalf("%s has %d instances and the hash %s, want %d and %s; %v", name, len(got), list.Counts.Hash(), len(r), counts.Hash(), err)
	}
}

// The three registries use the same keys, so instances hide each other all the time.
func TestAViewIsTheSlowMergeAndItsDeltaKeepsAClientRight(t *testing.T) {
	states := []*fsm.State{fsm.New(), fsm.New(), fsm.New()}
	churns := []*fsmtest.Churn{fsmtest.NewChurn(1), fsmtest.NewChurn(2), fsmtest.NewChurn(3)}
	view, follower, version := viewOf(states...), registry{}, int64(0)
	for step := range 300 {
		i := churns[0].IntN(len(states))
		_, changes, err := states[i].Apply(fsmtest.Term, churns[i].Batch(60, step < 200))
		want := slowMerge(states, (*fsm.State).Full)
		source := view
		if step%7 == 0 { // The client asks another node, which has only now been asked.
			source = viewOf(states...)
		} else {
			full, err := view.Full()
			want.check(t, "the full list", full, err)
			vip, err := view.VIP("v1", false)
			slowMerge(states, func(s *fsm.State) fsm.List { return s.VIP("v1", false) }).check(t, "the VIP", vip, err)
		}

		delta, _ := source.Delta()
		entries := slices.Collect(delta.Pages.All())
		for _, record := range entries {
			if follower[record.Key()] = record; record.Action == eureka.Deleted {
				delete(follower, record.Key())
			}
		}
		if err != nil || !maps.Equal(follower, want) || !slices.IsSortedFunc(entries, fsm.DeletedLast) || len(changes) > 0 && delta.Version == version {
			t.Fatalf("step %d: the delta of version %d leaves a client with %d instances, want %d; %v", step, delta.Version, len(follower), len(want), err)
		}
		recent := slowMerge(states, func(s *fsm.State) fsm.List { return s.Delta().List })
		if version = delta.Version; len(entries) != len(recent) {
			t.Fatalf("step %d: the delta has %d entries, want %d", step, len(entries), len(recent))
		}
	}
}

func fleet(region string, size int) (*fsm.State, []eureka.Instance) {
	state, instances := fsm.New(), make([]eureka.Instance, size)
	for i := range instances {
		instances[i] = eureka.Instance{App: fmt.Sprint("APP-", i%500), ID: fmt.Sprint(region, i), Status: eureka.Up}
	}
	state.Mirror(instances, 0, 1)
	return state, instances
}

func TestAChangeReplacesOnePageOfAView(t *testing.T) {
	local, _ := fleet("local", 5000)
	remote, instances := fleet("remote", 5000)
	view := viewOf(local, remote)
	before, _ := view.Full()
	remote.Mirror(instances[:1], 0, 0)
	after, _ := view.Full()
	replaced := 0
	for i := range after.Pages {
		if &after.Pages[i][0] != &before.Pages[i][0] {
			replaced++
		}
	}
	if replaced != 1 {
		t.Errorf("%d of %d pages must be encoded again", replaced, len(after.Pages))
	}
}

func BenchmarkView(b *testing.B) {
	for _, size := range []int{1000, 100_000} {
		local, _ := fleet("local", size/2)
		remote, instances := fleet("remote", size/2)
		view := viewOf(local, remote)
		for changes := range 2 {
			b.Run(fmt.Sprintf("instances=%d/changes=%d", size, changes), func(b *testing.B) {
				_, _ = view.Full()
				for b.Loop() {
					remote.Mirror(instances[:changes], 0, 0)
					_, _ = view.Full()
				}
			})
		}
	}
}
