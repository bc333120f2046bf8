//go:build !linux

package socket

import "net"

// Wrap returns conn as it is: only Linux has a stable interface for raw system calls.
func Wrap(conn net.Conn) net.Conn { return conn }
