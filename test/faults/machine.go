package main

import (
	"context"
	"os"
	"path/filepath"
	"sync"
	"time"
)

// machineWatch notices when the machine itself stalls, by sleeping and syncing a file as a node does.
type machineWatch struct {
	mu       sync.Mutex
	began    time.Time // the round in progress
	stall    time.Duration
	stallEnd time.Time
}

const (
	// A failover takes a second and about six synced writes in a row, so stalls this long can use up a node's patience.
	minStall = 200 * time.Millisecond
	// stallMemory covers a request or a recovery that began before the stall.
	stallMemory = 5 * time.Second
)

func (m *machineWatch) run(ctx context.Context, dir string) error {
	const nap = 50 * time.Millisecond
	file, err := os.OpenFile(filepath.Join(dir, "stall-probe"), os.O_CREATE|os.O_WRONLY|os.O_SYNC, 0o600)
	if err != nil {
		return err
	}
	defer file.Close()
	for err == nil && ctx.Err() == nil {
		m.lap(time.Now().Add(nap))
		time.Sleep(nap)
		_, err = file.WriteAt([]byte{0}, 0)
	}
	return err
}

func (m *machineWatch) lap(next time.Time) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if took := time.Since(m.began); !m.began.IsZero() && took > minStall {
		m.stall, m.stallEnd = took, time.Now()
	}
	m.began = next
}

// recentStall returns the length of a stall that has just ended or still lasts, or 0.
func (m *machineWatch) recentStall() time.Duration {
	m.mu.Lock()
	defer m.mu.Unlock()
	if took := time.Since(m.began); !m.began.IsZero() && took > minStall {
		return took
	} else if time.Since(m.stallEnd) < stallMemory {
		return m.stall
	}
	return 0
}
