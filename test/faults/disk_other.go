//go:build !linux

package main

import (
	"errors"

	"example.com/eurekad/test/harness"
)

func fillDisk(*harness.Node) error { return errors.New("the disk faults need Linux") }
