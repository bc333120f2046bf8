package cluster

import (
	"sync"
	"testing"
	"testing/synctest"
	"time"
)

// runLane answers each batch after a millisecond, and notes its size.
func runLane(t *testing.T, sizes *[]int) *lane {
	l, v := newLane(readCrowd), newView(t.Context(), "leader", 1)
	var running sync.WaitGroup
	running.Go(func() {
		l.run(t.Context(), func() *view { return v }, func(b *batch) (message, error) {
			*sizes = append(*sizes, len(b.requests))
			time.Sleep(time.Millisecond)
			return message{data: make([]byte, len(b.items))}, nil
		})
	})
	t.Cleanup(running.Wait)
	return &l
}

func ask(t *testing.T, l *lane) time.Duration {
	start := time.Now()
	if _, _, err := l.do([][]byte{{1}}, start.Add(time.Second)); err != nil {
		t.Error(err)
	}
	return time.Since(start)
}

func TestALoneRequestNeverWaitsForOthers(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		l := runLane(t, new([]int))
		for range 5 {
			if took := ask(t, l); took != time.Millisecond {
				t.Errorf("it took %v, want only its own round", took)
			}
		}
	})
}

func TestBusyCallersComeToShareOneBatch(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const callers = 20
		var sizes []int
		l := runLane(t, &sizes)
		var all sync.WaitGroup
		for i := range callers {
			all.Go(func() {
				time.Sleep(time.Duration(i) * 50 * time.Microsecond)
				for range 10 {
					if took := ask(t, l); took > 3*time.Millisecond {
						t.Errorf("a request took %v", took)
					}
					time.Sleep(100 * time.Microsecond)
				}
			})
		}
		all.Wait()
		if sizes[5] != callers {
			t.Errorf("the batches had %v requests", sizes)
		}
	})
}
