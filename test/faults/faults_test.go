package main

import (
	"runtime"
	"slices"
	"testing"

	"example.com/eurekad/test/harness"
)

func TestMain(m *testing.M) { harness.RunAtOnce(m, 4) }

// The short run has each fault once, but for those that need strace. It leaves speed to the long one.
func TestShortRun(t *testing.T) {
	groups := [][]string{
		{"kill", "stop", "freeze", "isolate", "isolate-and-freeze", "delay", "wipe"},
		{"cut-outbound", "cut-inbound", "lose-replies-to", "lose-replies-from", "cut-one-link", "kill-all"},
		{"rolling-restart", "fall-behind", "wipe-beside-laggard", "lose-quorum"},
		{"leader-churn", "storm"},
	}
	if runtime.GOOS == "linux" {
		groups[3] = append(groups[3], "full-disk")
	}
	for seed, names := range groups {
		t.Run(names[0], func(t *testing.T) {
			t.Parallel()
			list, err := named(names...)
			harness.Check(t, err)
			r := plan{dir: t.ArtifactDir(), nodes: 3, seed: uint64(seed), faults: list}.run(t.Context())
			for _, f := range r.findings {
				if f.check == quickHeal || f.disturbed() {
					t.Log(f)
				} else {
					t.Error(f)
				}
			}
			if len(r.heals) != len(names) || slices.Contains([]int{r.operations, r.watched, r.renewals, r.expired}, 0) {
				t.Errorf("the run left something out: %+v", r)
			}
		})
	}
}

func TestEveryMutantStillApplies(t *testing.T) {
	for _, m := range mutants {
		if _, _, err := m.source(); err != nil {
			t.Errorf("%s: %v", m.name, err)
		}
	}
}
