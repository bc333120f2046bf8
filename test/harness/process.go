// Package harness runs real eurekad and Eureka processes on loopback, for tests and scripts.
//
// Tests call Start, which cleans up and prints the logs of a failed test. Scripts call NewCluster and Close.
package harness

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"syscall"
	"time"
)

// Process is a child process whose output goes to a file.
type Process struct {
	cmd     *exec.Cmd
	exited  chan struct{}
	logPath string
}

// Launch starts cmd, appending its output to the file at logPath.
func Launch(cmd *exec.Cmd, logPath string) (*Process, error) {
	log, err := os.OpenFile(logPath, os.O_CREATE|os.O_WRONLY|os.O_APPEND, 0o600)
	if err != nil {
		return nil, err
	}
	defer log.Close()
	cmd.Stdout, cmd.Stderr, cmd.SysProcAttr = log, log, childAttributes()
	if err := cmd.Start(); err != nil {
		return nil, err
	}
	p := &Process{cmd, make(chan struct{}), logPath}
	go func() {
		_ = cmd.Wait() // ExitCode tells the outcome.
		close(p.exited)
	}()
	return p, nil
}

func readLog(path string) string {
	data, _ := os.ReadFile(path) // A process that never ran has no log.
	return string(data)
}

// Output returns all that is in the process's log.
func (p *Process) Output() string { return readLog(p.logPath) }

// PID returns the process id.
func (p *Process) PID() int { return p.cmd.Process.Pid }

// Exited is closed when the process has ended.
func (p *Process) Exited() <-chan struct{} { return p.exited }

// Running reports whether the process has been started and has not ended.
func (p *Process) Running() bool {
	if p == nil {
		return false
	}
	select {
	case <-p.exited:
		return false
	default:
		return true
	}
}

// ExitCode waits for the end, and returns the exit code, or -1 after a signal.
func (p *Process) ExitCode() int {
	<-p.exited
	return p.cmd.ProcessState.ExitCode()
}

// Signal sends a signal, unless the process has ended.
func (p *Process) Signal(signal os.Signal) {
	if p.Running() {
		_ = p.cmd.Process.Signal(signal) // It can only have ended meanwhile.
	}
}

// Kill is kill -9, and waits for the end.
func (p *Process) Kill() {
	if p != nil {
		p.Signal(syscall.SIGKILL)
		<-p.exited
	}
}

// Stop sends SIGTERM and waits for the end. It is an error if the process has to be killed.
func (p *Process) Stop() error {
	p.Signal(syscall.SIGTERM)
	select {
	case <-p.exited:
		return nil
	case <-time.After(30 * time.Second):
		p.Kill()
		return errors.New("the process ignored SIGTERM for 30 s")
	}
}

// Freeze is SIGSTOP.
func (p *Process) Freeze() { p.Signal(syscall.SIGSTOP) }

// Thaw is SIGCONT.
func (p *Process) Thaw() { p.Signal(syscall.SIGCONT) }

// Poll calls check until it returns nil, and returns its last error if that takes longer than limit.
func Poll(limit time.Duration, check func() error) error {
	for deadline := time.Now().Add(limit); ; time.Sleep(20 * time.Millisecond) {
		err := check()
		if err == nil {
			return nil
		}
		if time.Now().After(deadline) {
			return fmt.Errorf("after %v: %w", limit, err)
		}
	}
}
