package load_test

import (
	"net"
	"net/http"
	"net/http/httptest"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"example.com/eurekad/test/bench/load"
)

func serve(t *testing.T, handler http.HandlerFunc) (target *load.Target, connections *atomic.Int64) {
	server, connections := httptest.NewUnstartedServer(handler), new(atomic.Int64)
	server.Config.ConnState = func(_ net.Conn, state http.ConnState) {
		if state == http.StateNew {
			connections.Add(1)
		}
	}
	server.Start()
	t.Cleanup(server.Close)
	return &load.Target{Address: server.Listener.Addr().String()}, connections
}

// sized answers /N with N bytes: with a length when they are few, in chunks when they are many.
func sized(w http.ResponseWriter, r *http.Request) {
	size, _ := strconv.Atoi(r.URL.Path[1:])
	_, _ = w.Write(make([]byte, size))
}

func get(path string) load.Request {
	return load.Request{Bytes: []byte("GET " + path + " HTTP/1.1\r\nHost: x\r\n\r\n"), Status: http.StatusOK}
}

func only(request load.Request) load.Source {
	return load.Cycle(1, func(int) load.Request { return request })
}

func TestCountsEveryRequestAndByte(t *testing.T) {
	for reconnect, wantConnections := range map[bool]int64{false: 1, true: 30} {
		target, connections := serve(t, sized)
		source := load.Alternate(only(get("/0")), only(get("/10")), only(get("/300000")))
		r := load.Plan{Source: source, Connections: 1, Count: 30, Reconnect: reconnect}.Run(t.Context(), []*load.Target{target})
		if r.Requests() != 30 || r.BodyBytes != 3_000_100 || r.Errors != 0 || connections.Load() != wantConnections {
			t.Errorf("reconnect %t: %d requests, %d bytes, %d connections, %v", reconnect, r.Requests(), r.BodyBytes, connections.Load(), r.FirstError)
		}
	}
}

func TestAWrongReplyIsAnError(t *testing.T) {
	target, _ := serve(t, sized)
	for cause, request := range map[string]load.Request{
		"want 204":         {Bytes: get("/10").Bytes, Status: http.StatusNoContent},
		"want at least 11": {Bytes: get("/10").Bytes, Status: http.StatusOK, MinBody: 11},
		"not compressed":   {Bytes: get("/10").Bytes, Status: http.StatusOK, Gzip: true},
	} {
		r := load.Plan{Source: only(request), Connections: 2, Count: 5}.Run(t.Context(), []*load.Target{target})
		if r.Errors != 5 || !strings.Contains(r.FirstError.Error(), cause) {
			t.Errorf("got %d errors, the first %v; want 5 that say %q", r.Errors, r.FirstError, cause)
		}
	}
}

func TestOnlyAServerMarkedDownIsExcused(t *testing.T) {
	for marked, wantErrors := range map[bool]int{true: 0, false: 4} {
		var dying atomic.Pointer[load.Target]
		first, _ := serve(t, func(http.ResponseWriter, *http.Request) {
			dying.Load().Down.Store(marked)
			panic(http.ErrAbortHandler)
		})
		dying.Store(first)
		second, _ := serve(t, sized)
		r := load.Plan{Source: only(get("/1")), Connections: 1, Count: 4}.Run(t.Context(), []*load.Target{first, second})
		if r.Errors != wantErrors {
			t.Errorf("marked %t: got %d errors, want %d", marked, r.Errors, wantErrors)
		}
	}
}

func TestAStallCountsAgainstTheRequestsBehindIt(t *testing.T) {
	var stalled atomic.Bool
	target, _ := serve(t, func(http.ResponseWriter, *http.Request) {
		if !stalled.Swap(true) {
			time.Sleep(200 * time.Millisecond)
		}
	})
	r := load.Plan{Source: only(get("/")), Connections: 1, Rate: 100, Count: 10}.Run(t.Context(), []*load.Target{target})
	if r.Requests() != 10 || r.Percentile(1) < 100*time.Millisecond {
		t.Errorf("got the latencies %v, want 10 of at least 100 ms", r.Latencies)
	}
}
