package main

import (
	"golang.org/x/sys/unix"

	"example.com/eurekad/test/harness"
)

// fillDisk makes a node's writes fail past the start of a file, where bolt keeps only its two head pages.
func fillDisk(n *harness.Node) error {
	return unix.Prlimit(n.PID(), unix.RLIMIT_FSIZE, &unix.Rlimit{Cur: 8192, Max: 8192}, nil)
}
