package harness

import (
	"flag"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
)

// Lay is NewCluster for a test. At the test's end it kills the nodes, fails the test if one of them panicked or
// raced, and prints their logs if the test failed.
func Lay(t testing.TB, size int, flags ...string) *Cluster {
	t.Helper()
	c, err := NewCluster(t.TempDir(), size, flags...)
	Check(t, err)
	t.Cleanup(func() {
		c.Close()
		for _, n := range c.Nodes {
			log := n.Log()
			for _, sign := range []string{"WARNING: DATA RACE", "panic: ", "panic serving", "fatal error: "} {
				if _, rest, found := strings.Cut(log, sign); found {
					t.Errorf("%s: %s%.4000s", n.ID, sign, rest)
				}
			}
			if t.Failed() {
				t.Logf("the end of %s's log:\n%s", n.ID, Tail(log, 25))
			}
		}
	})
	return c
}

// Start is Lay, and returns once every node is ready.
func Start(t testing.TB, size int, flags ...string) *Cluster {
	t.Helper()
	c := Lay(t, size, flags...)
	Check(t, c.Start())
	return c
}

// Own kills a process at the test's end, and prints the end of its log if the test failed.
func Own(t testing.TB, p *Process) {
	t.Cleanup(func() {
		p.Kill()
		if t.Failed() {
			t.Logf("the end of %s:\n%s", filepath.Base(p.logPath), Tail(p.Output(), 25))
		}
	})
}

// Spawn starts a command that the test owns.
func Spawn(t testing.TB, cmd *exec.Cmd) *Process {
	t.Helper()
	logPath := filepath.Join(t.TempDir(), filepath.Base(cmd.Path)+".log")
	p, err := Launch(cmd, logPath)
	Check(t, err)
	Own(t, p)
	return p
}

// RunAtOnce is the TestMain of tests that mostly wait. It runs this many in parallel, however few the cores,
// unless -parallel says otherwise.
func RunAtOnce(m *testing.M, tests int) {
	if err := flag.Set("test.parallel", strconv.Itoa(tests)); err != nil {
		panic(err)
	}
	m.Run()
}

// Check ends the test if err is not nil.
func Check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// Eventually ends the test unless check returns nil within Patience.
func Eventually(t testing.TB, check func() error) {
	t.Helper()
	Check(t, Poll(Patience, check))
}
