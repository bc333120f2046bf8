package dashboard

import (
	"sync"
	"time"

	"example.com/eurekad/fsm"
)

// memoLife is how long an unused memo may keep old records alive.
const memoLife = time.Minute

// memo remembers a result for each page of the registry. Pages never change, so after a write only one is new.
type memo[T any] struct {
	mu      sync.Mutex
	results map[pageKey]T
	used    time.Time
}

// pageKey holds on to its page, so that no other can get the same address.
type pageKey struct {
	first  **fsm.Record
	length int
}

// over returns compute's result for each page, and forgets all other pages. Compute must be the same at each call.
func (m *memo[T]) over(pages fsm.Pages, compute func([]*fsm.Record) T) []T {
	m.mu.Lock()
	defer m.mu.Unlock()
	results, kept := make([]T, len(pages)), make(map[pageKey]T, len(pages))
	for i, records := range pages {
		key := pageKey{&records[0], len(records)}
		result, known := m.results[key]
		if !known {
			result = compute(records)
		}
		results[i], kept[key] = result, result
	}
	m.results, m.used = kept, time.Now()
	return results
}

func (m *memo[T]) dropIfIdle() {
	m.mu.Lock()
	defer m.mu.Unlock()
	if time.Since(m.used) > memoLife {
		m.results = nil
	}
}
