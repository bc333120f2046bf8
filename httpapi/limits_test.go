package httpapi

import (
	"errors"
	"testing"
)

// test/security fills a real node up to the lower limits. These would take more connections than a test may open.

func TestEachPriorityIsShedFromItsStatedLimit(t *testing.T) {
	l, entered := newLimiter(Rates{}), 0
	for _, step := range []struct {
		priority priority
		limit    int
	}{{fullFetches, 4096}, {reads, 8192}, {writes, 12288}, {heartbeats, 32768}} {
		for entered <= step.limit && l.enter(step.priority) {
			entered++
		}
		if l.leave(); entered != step.limit {
			t.Fatalf("priority %d was shed at %d requests, want %d", step.priority, entered, step.limit)
		}
	}
}

func TestAWatcherPastTheLimitIsRefusedAndNotCounted(t *testing.T) {
	a := new(API)
	a.watchers.Store(100_000)
	if err := watch(&Call{api: a}); !errors.Is(err, errOverloaded) || a.Watchers() != 100_000 {
		t.Errorf("got %v, and then %d watchers", err, a.Watchers())
	}
}
