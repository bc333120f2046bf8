package harness

import (
	"fmt"
	"math/rand/v2"
	"net"
	"sync"
	"syscall"
)

var (
	claimsMu sync.Mutex
	claims   []net.PacketConn
)

// FreeAddress returns a loopback host:port that stays free until this process ends, also while its server is down.
// The port is below the kernel's range for outgoing connections, and its UDP twin marks it as taken for other tests.
func FreeAddress() string {
	claimsMu.Lock()
	defer claimsMu.Unlock()
	syscall.ForkLock.RLock() // A child that is forked meanwhile would hold the probe's port for a moment.
	defer syscall.ForkLock.RUnlock()
	for range 1000 {
		address := fmt.Sprintf("127.0.0.1:%d", 20000+rand.IntN(12000))
		claim, err := net.ListenPacket("udp", address)
		if err != nil {
			continue
		}
		claims = append(claims, claim)
		if listener, err := net.Listen("tcp", address); err == nil {
			listener.Close()
			return address
		}
	}
	panic("no free port on 127.0.0.1")
}
