package cores

import (
	"runtime"
	"testing"
	"time"
)

func TestOneCoreDoesOnlyAfterACalmAndUntilTheNextBurst(t *testing.T) {
	var g governor
	for range 2 {
		for i := 1; i <= 2*calmIntervals; i++ {
			if got := g.oneWillDo(0.05); got != (i >= calmIntervals) {
				t.Fatalf("after %d calm intervals: %t", i, got)
			}
		}
		if g.oneWillDo(0.5) {
			t.Fatal("a burst did not get every core")
		}
	}
}

func TestAnIdleProcessGoesToOneCore(t *testing.T) {
	go Fit(t.Context())
	for deadline := time.Now().Add(30 * time.Second); runtime.GOMAXPROCS(0) != 1; time.Sleep(interval) {
		if time.Now().After(deadline) {
			t.Fatal("GOMAXPROCS is still", runtime.GOMAXPROCS(0))
		}
	}
}
