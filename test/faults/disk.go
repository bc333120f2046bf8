package main

import (
	"cmp"
	"fmt"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"example.com/eurekad/test/harness"
)

func fullDisk(t *trial) {
	victim := t.victim()
	t.must(fillDisk(victim))
	t.must(givesUp(victim))
	t.pause(0, time.Second)
}

// stalledDisk is over before the node gives up.
func stalledDisk(t *trial) {
	defer t.hangDisk(t.victim()).Kill()
	t.linger()
}

func hungDisk(t *trial) {
	victim := t.victim()
	before, strace := len(victim.Log()), t.hangDisk(victim)
	err := harness.Poll(2*harness.Patience, func() error {
		if !strings.Contains(victim.Log()[before:], "has hung") {
			time.Sleep(200 * time.Millisecond) // The log is long.
			return fmt.Errorf("%s runs on with a hung disk", victim.ID)
		}
		return nil
	})
	strace.Kill() // A process cannot end while one of its threads is held.
	t.must(cmp.Or(err, givesUp(victim)))
}

// hangDisk holds a node's threads as they enter fdatasync, until the process that it returns is killed.
func (t *trial) hangDisk(n *harness.Node) *harness.Process {
	strace := exec.Command("strace", "-f", "-e", "trace=fdatasync", "-e", "inject=fdatasync:delay_enter=600s", "-p", strconv.Itoa(n.PID()))
	p, err := harness.Launch(strace, filepath.Join(t.Dir, "strace.log"))
	t.must(err)
	select {
	case <-p.Exited():
		t.must(fmt.Errorf("strace cannot hold %s: %s", n.ID, harness.Tail(p.Output(), 2)))
	case <-time.After(300 * time.Millisecond):
	}
	return p
}

// givesUp waits for a node to exit with an error.
func givesUp(n *harness.Node) error {
	select {
	case <-n.Exited():
	case <-time.After(2 * harness.Patience):
		return fmt.Errorf("%s runs on without a disk", n.ID)
	}
	if n.ExitCode() != 1 {
		return fmt.Errorf("%s lost its disk and exited with %d, not 1", n.ID, n.ExitCode())
	}
	return nil
}
