package cluster

import (
	"sync"
	"sync/atomic"
	"time"
)

// progress is an index that only grows, and that can be waited for.
type progress struct {
	index atomic.Uint64

	mu    sync.Mutex
	moved chan struct{} // nil while nobody waits
}

func (p *progress) get() uint64 { return p.index.Load() }

func (p *progress) set(index uint64) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.index.Store(index); p.moved != nil {
		close(p.moved)
		p.moved = nil
	}
}

// await reports whether the index was reached before the deadline.
func (p *progress) await(index uint64, deadline time.Time) bool {
	if p.get() >= index {
		return true
	}
	timer := time.NewTimer(time.Until(deadline))
	defer timer.Stop()
	for moved := p.next(); p.get() < index; moved = p.next() {
		select {
		case <-moved:
		case <-timer.C:
			return false
		}
	}
	return true
}

func (p *progress) next() <-chan struct{} {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.moved == nil {
		p.moved = make(chan struct{})
	}
	return p.moved
}
