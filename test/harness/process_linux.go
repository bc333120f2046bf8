package harness

import "syscall"

// childAttributes ends a child when its parent dies, so that a test that times out leaves nothing behind.
func childAttributes() *syscall.SysProcAttr { return &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL} }
