package harness

import (
	"bytes"
	"fmt"
	"os/exec"
	"strings"
	"time"
)

// Outcome is how a command ended.
type Outcome struct {
	Command        string
	Code           int // -1 if it did not start, or had to be killed
	Stdout, Stderr string
}

// Finish runs a command that should end by itself.
func Finish(cmd *exec.Cmd) Outcome {
	var stdout, stderr bytes.Buffer
	cmd.Stdout, cmd.Stderr, cmd.SysProcAttr, cmd.WaitDelay = &stdout, &stderr, childAttributes(), time.Second
	if err := cmd.Start(); err != nil {
		return Outcome{cmd.String(), -1, "", err.Error()}
	}
	defer time.AfterFunc(Patience, func() { _ = cmd.Process.Kill() }).Stop()
	_ = cmd.Wait() // The code tells.
	return Outcome{cmd.String(), cmd.ProcessState.ExitCode(), stdout.String(), stderr.String()}
}

// Want returns an error unless the command ended with this code, and printed each of these texts.
func (o Outcome) Want(code int, texts ...string) error {
	fits := o.Code == code
	for _, text := range texts {
		fits = fits && strings.Contains(o.Stdout+o.Stderr, text)
	}
	if !fits {
		return fmt.Errorf("%s: exit code %d, want %d and %q; it printed:\n%s%s", o.Command, o.Code, code, texts, o.Stdout, o.Stderr)
	}
	return nil
}

// Logged returns an error unless the node's log holds a text.
func (n *Node) Logged(text string) error {
	if !strings.Contains(n.Log(), text) {
		return fmt.Errorf("%s has not logged %q", n.ID, text)
	}
	return nil
}
