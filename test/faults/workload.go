package main

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"net/http"
	"strconv"
	"sync"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/anishathalye/porcupine"

	"example.com/eurekad/eureka"
	"example.com/eurekad/test/harness"
)

const (
	clientsPerNode = 2
	idsPerFault    = 4
	maxThought     = 40 * time.Millisecond  // between a client's requests
	afterFailure   = 300 * time.Millisecond // Each unknown outcome can double the checker's work.
)

var verbs = []verb{register, register, register, cancel, override, deleteOverride, setMetadata, setMetadata, renew, renew, read, read, read, read, read}

// workload is the clients that run through one fault, on the ids of an application of their own.
type workload struct {
	t       *trial
	app     string
	began   time.Time
	tokens  atomic.Int64
	clients sync.WaitGroup
	stop    context.CancelFunc

	mu      sync.Mutex
	history []porcupine.Operation
}

func (t *trial) startWorkload(app string) *workload {
	ctx, stop := context.WithCancel(context.Background())
	w := &workload{t: t, app: app, began: time.Now(), stop: stop}
	for range clientsPerNode {
		for _, n := range t.Nodes {
			random := t.fork()
			w.clients.Go(func() {
				for sleep(ctx, between(random, 0, maxThought)) {
					if !w.step(n, random) {
						sleep(ctx, afterFailure)
					}
				}
			})
		}
	}
	return w
}

// burst sends a node one request of each kind at once, from new clients.
func (w *workload) burst(n *harness.Node) {
	for _, verb := range verbs {
		random := w.t.fork()
		w.clients.Go(func() { w.do(n, verb, random) })
	}
}

// finish stops the clients, reads what they left from every node, and returns the history.
func (w *workload) finish() []porcupine.Operation {
	w.stop()
	w.clients.Wait()
	for _, n := range w.t.Nodes {
		w.readList(n, "apps")
	}
	for _, id := range ids() {
		w.t.ask(w.t.Nodes[0], func(api harness.API) harness.Reply { return api.Cancel(eureka.NewKey(w.app, id)) })
	}
	return w.history
}

func ids() (all []string) {
	for i := range idsPerFault {
		all = append(all, "i"+strconv.Itoa(i))
	}
	return all
}

// step makes one request, and reports whether it was answered.
func (w *workload) step(n *harness.Node, random *rand.Rand) bool {
	return w.do(n, pick(random, verbs...), random)
}

func (w *workload) do(n *harness.Node, v verb, random *rand.Rand) bool {
	c := call{v, pick(random, ids()...), fmt.Sprint(w.app, "-", w.tokens.Add(1)), pick(random, eureka.Down, eureka.OutOfService)}
	if v == read && random.IntN(2) == 0 {
		vip := harness.Instance(w.app, "").VIPAddress
		return w.readList(n, pick(random, "apps", "apps/delta", "vips/"+vip))
	}
	start := time.Since(w.began)
	reply := w.t.ask(n, func(api harness.API) harness.Reply { return w.send(api, c) })
	o := outcome{Unknown: !answered(reply), Found: reply.Status != http.StatusNotFound}
	if o.Unknown && (v == read || v == renew || errors.Is(reply.Err, syscall.ECONNREFUSED)) {
		return false // It has changed nothing.
	}
	if v == read && o.Found {
		in, err := reply.Instance()
		w.t.check(linearizability, err)
		o.Record = recordOf(in)
	}
	w.note(c, o, start)
	return !o.Unknown
}

func (w *workload) send(api harness.API, c call) harness.Reply {
	key := eureka.NewKey(w.app, c.ID)
	switch c.Verb {
	case register:
		in := harness.Instance(w.app, c.ID)
		in.Lease.Duration, in.Metadata = 3600, eureka.NewMetadata(map[string]string{registrationKey: c.Token})
		return api.Register(in)
	case cancel:
		return api.Cancel(key)
	case override:
		return api.Override(key, c.Status)
	case deleteOverride:
		return api.DeleteOverride(key)
	case setMetadata:
		return api.SetMetadata(key, noteKey, c.Token)
	case renew:
		return api.Renew(key)
	}
	return api.Read(key)
}

// readList can take a delta for the whole truth, because the ids are younger than its retention.
func (w *workload) readList(n *harness.Node, path string) bool {
	start := time.Since(w.began)
	reply := w.t.ask(n, func(api harness.API) harness.Reply { return api.Get(path) })
	if !answered(reply) {
		return false
	}
	list, err := reply.List()
	w.t.check(linearizability, err)
	instances := harness.ByKey(list)
	for _, id := range ids() {
		var o outcome
		if in, found := instances[eureka.NewKey(w.app, id)]; found {
			o.Record = recordOf(in)
		}
		w.note(call{Verb: read, ID: id}, o, start)
	}
	return true
}

func (w *workload) note(c call, o outcome, start time.Duration) {
	op := operation(c, o, start, time.Since(w.began))
	w.mu.Lock()
	defer w.mu.Unlock()
	w.history = append(w.history, op)
}
