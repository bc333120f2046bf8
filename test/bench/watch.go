package main

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"net/http"
	"slices"
	"time"

	"example.com/eurekad/eureka"
	"example.com/eurekad/test/bench/load"
	"example.com/eurekad/test/harness"
)

// watched opens watches of the whole registry on a follower, and sends writes, one at a time, to the other two nodes
// in turn. A latency is from sending a write until the last watcher has read its event.
func (g *group) watched(name string, watchers, writes int) sample {
	g.progress("%s: %s", g.name, name)
	leader, err := g.cluster.Leader()
	if err != nil {
		return failure(err)
	}
	follower := g.cluster.Others(leader)[0]
	writers := g.cluster.Others(follower)
	key := g.fleet.member(0).Key
	// Resuming from the present spares each watcher a snapshot.
	resume := "Last-Event-ID: " + follower.API().Read(key).Header.Get(eureka.RevisionHeader) + "\r\n"
	request := g.fleet.request(http.MethodGet, "/v1/watch", resume)

	var streams lingerers
	defer streams.close()
	told := make(chan error, watchers*(writes+1))
	first := editions.Add(int64(writes)) - int64(writes)
	for range watchers {
		err := streams.open(g.servers[slices.Index(g.cluster.Nodes, follower)], request, func(body io.Reader) { follow(body, first, told) })
		if err != nil {
			return failure(err)
		}
	}
	return g.measure(name, func() load.Result {
		var broken error
		return load.Repeat(writes, func(n int) (int, error) {
			if broken == nil {
				broken = tell(writers[n%len(writers)].API(), key, first+int64(n), watchers, told)
			}
			return 0, broken
		})
	})
}

// tell makes one change, and waits until so many watchers have been told.
func tell(api harness.API, key eureka.Key, mark int64, watchers int, told <-chan error) error {
	if err := api.SetMetadata(key, "mark", fmt.Sprint(mark)).Want(http.StatusOK); err != nil {
		return err
	}
	limit := time.After(harness.Patience)
	for missing := watchers; missing > 0; missing-- {
		select {
		case err := <-told:
			if err != nil {
				return err
			}
		case <-limit:
			return fmt.Errorf("%d watchers were not told", missing)
		}
	}
	return nil
}

// follow reports each event of a stream, which must carry the marks from next on, in order.
func follow(stream io.Reader, next int64, told chan<- error) {
	lines := bufio.NewScanner(stream)
	for lines.Scan() {
		if !bytes.HasPrefix(lines.Bytes(), []byte("data:")) {
			continue
		}
		if !bytes.Contains(lines.Bytes(), fmt.Appendf(nil, `"mark":"%d"`, next)) {
			told <- fmt.Errorf("got the event %.100s, want the change marked %d", lines.Bytes(), next)
			return
		}
		next++
		told <- nil
	}
	told <- errors.Join(errors.New("a watch ended"), lines.Err())
}
