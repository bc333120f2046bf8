//go:build linux

package main

import (
	"io"
	"path/filepath"
	"strings"
	"testing"

	"example.com/eurekad/test/harness"
)

// tiny runs the benchmark on a fleet of 100, which shows that it works and says nothing about speed.
func tiny(args ...string) (report string, err error) {
	var out strings.Builder
	err = run(append([]string{"--no-stock", "--scale=0.01", "--duration=30ms", "--connections=6"}, args...), &out, io.Discard)
	return out.String(), err
}

func TestSuitesRunWithoutErrors(t *testing.T) {
	for suite, c := range map[string]struct{ rows, want string }{
		"lone":     {"", "| real mix at its real rate | eurekad |"},
		"million":  {"", "| ready again after kill -9"},
		"shapes":   {"usual fleet: (redeployed|full list, compact)", "| 100 and 1,000 instances |"},
		"features": {"watchers|override|register|restore|cancel|members|recover|config", "| watchers: 100 "},
	} {
		t.Run(suite, func(t *testing.T) {
			t.Parallel()
			report, err := tiny(suite, "--rows", c.rows)
			if err != nil || !strings.Contains(report, c.want) {
				t.Errorf("got the error %v, and want %q in:\n%s", err, c.want, report)
			}
		})
	}
}

func TestARowWithErrorsFailsTheRun(t *testing.T) {
	t.Parallel()
	report, err := tiny("lone", "--rows=gzip, JSON", "--server-flag=--full-fetch-rate=1", "--server-flag=--fetch-burst=1",
		"--server-flag=--throttle-standard-clients")
	if err == nil || !strings.Contains(report, " ERRORS** |") || !strings.Contains(report, "THIS RUN HAD ERRORS") {
		t.Errorf("got the error %v and the report:\n%s", err, report)
	}
}

func TestProfilesAreSaved(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	_, err := tiny("lone", "--rows=heartbeat", "--profile", dir)
	harness.Check(t, err)
	if saved, _ := filepath.Glob(filepath.Join(dir, "lone-heartbeat-*.prof")); len(saved) != 2 {
		t.Errorf("saved %v, want a CPU and a heap profile", saved)
	}
}

func TestInstancesHaveLoopbackAddressesAndNewIDsInEachRelease(t *testing.T) {
	old, next := newFleet(1_000_000), newFleet(1_000_000)
	next.release++
	seen := map[string]bool{}
	for i := 0; i < old.size; i += 97 {
		for _, m := range []member{old.member(i), next.member(i)} {
			if !strings.HasPrefix(m.ip, "127.") || seen[m.ID] {
				t.Fatalf("instance %d is %s at %s", i, m.ID, m.ip)
			}
			seen[m.ID] = true
		}
	}
}
