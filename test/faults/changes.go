package main

import (
	"bufio"
	"context"
	"fmt"
	"net/http"
	"strconv"
	"strings"
	"sync"
	"time"

	"example.com/eurekad/eureka"
	"example.com/eurekad/test/harness"
)

// change is one revision, as a node's watch tells it.
type change struct {
	event  string
	key    eureka.Key
	action eureka.Action
	record record
}

// token returns the token of the write that made the change, if it had one.
func (c change) token() string {
	if c.event == eureka.EventRegistered || c.action == eureka.Added && c.record.Note == "" {
		return c.record.Registration
	} else if c.action == eureka.Added {
		return c.record.Note
	}
	return ""
}

// ledger is every change that any node has told of.
type ledger struct {
	mu      sync.Mutex
	changes map[uint64]change
	tokens  map[string]uint64
}

// enter returns the check that a change breaks, and how.
func (l *ledger) enter(revision uint64, c change) (check, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if known, seen := l.changes[revision]; seen && known != c {
		return sameState, fmt.Errorf("revision %d is both %+v and %+v", revision, known, c)
	} else if seen {
		return "", nil
	}
	l.changes[revision] = c
	if first, seen := l.tokens[c.token()]; seen && c.token() != "" {
		return appliedOnce, fmt.Errorf("write %s made both revision %d and revision %d", c.token(), first, revision)
	}
	l.tokens[c.token()] = revision
	return "", nil
}

// watch enters a node's changes in the ledger, through all its restarts.
func (t *trial) watch(ctx context.Context, n *harness.Node) {
	for revision := uint64(0); sleep(ctx, 100*time.Millisecond); {
		request, _ := http.NewRequestWithContext(ctx, http.MethodGet, n.URL+"/v1/watch", nil) // The URL is sound.
		request.Header.Set("Last-Event-ID", strconv.FormatUint(revision, 10))
		response, err := http.DefaultClient.Do(request)
		if err != nil {
			continue
		}
		event, lines := map[string]string{}, bufio.NewReader(response.Body)
		for line, err := lines.ReadString('\n'); err == nil; line, err = lines.ReadString('\n') {
			if name, value, isField := strings.Cut(strings.TrimSpace(line), ": "); isField {
				event[name] = value
			} else if id, err := strconv.ParseUint(event["id"], 10, 64); err == nil {
				revision = id
				t.enter(revision, event["event"], event["data"])
				clear(event)
			}
		}
		response.Body.Close()
	}
}

func (t *trial) enter(revision uint64, event, data string) {
	if event != "" && event != eureka.EventSnapshot {
		in, err := eureka.JSON.DecodeInstance([]byte(data))
		t.check(sameState, err)
		t.check(t.ledger.enter(revision, change{event, in.Key(), in.Action, recordOf(in)}))
	}
}
