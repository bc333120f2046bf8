// Package load sends HTTP/1.1 requests as ready-made bytes over plain connections, and times the replies.
//
// It shares its cores with the server under test, so it checks only a reply's status, encoding and size.
// The caller decodes replies before and after a run.
package load

import (
	"cmp"
	"context"
	"crypto/tls"
	"slices"
	"sync"
	"sync/atomic"
	"time"
)

// Request is the bytes to send, and what the reply must be.
type Request struct {
	Bytes   []byte
	Status  int
	MinBody int
	Gzip    bool
}

// Source makes request number n. It is called concurrently, and may build the bytes in scratch.
type Source func(n int, scratch []byte) Request

// Cycle makes count requests once, and repeats them.
func Cycle(count int, request func(n int) Request) Source {
	requests := make([]Request, count)
	for n := range requests {
		requests[n] = request(n)
	}
	return func(n int, _ []byte) Request { return requests[n%count] }
}

// Alternate takes a request from each source in turn.
func Alternate(sources ...Source) Source {
	return func(n int, scratch []byte) Request { return sources[n%len(sources)](n/len(sources), scratch) }
}

// Target is one server.
type Target struct {
	Address string
	TLS     *tls.Config // nil for plain HTTP

	// Down sends this server's share to the next one, as a Eureka client would. That includes requests in flight
	// when the server is killed, so set it first.
	Down atomic.Bool
}

// Plan is one run. It ends at Count requests or after Duration, whichever is set and comes first.
type Plan struct {
	Source      Source
	Connections int     // spread evenly over the targets; each has one request in flight
	Rate        float64 // requests a second; 0 is as fast as the replies come
	Count       int
	Duration    time.Duration
	Reconnect   bool // a new connection for every request
}

// Result is what a run saw.
type Result struct {
	Elapsed    time.Duration
	Latencies  []time.Duration // one for each request, in ascending order
	BodyBytes  int64
	Errors     int
	FirstError error
}

// Requests returns how many requests were made.
func (r Result) Requests() int { return len(r.Latencies) }

// Rate returns the requests a second.
func (r Result) Rate() float64 { return float64(r.Requests()) / r.Elapsed.Seconds() }

// Percentile returns the latency that p percent of the requests kept to.
func (r Result) Percentile(p int) time.Duration {
	if r.Requests() == 0 {
		return 0
	}
	return r.Latencies[max(0, (r.Requests()*p+99)/100-1)]
}

// Fail counts err, unless it is nil.
func (r *Result) Fail(err error) {
	if err != nil {
		r.Errors++
		r.FirstError = cmp.Or(r.FirstError, err)
	}
}

// Repeat times count calls, one after another, of something that is not a single request.
// A call returns the size of what it read.
func Repeat(count int, call func(n int) (size int, err error)) (r Result) {
	start := time.Now()
	for n := range count {
		called := time.Now()
		size, err := call(n)
		r.record(called, size, err)
	}
	r.Elapsed = time.Since(start)
	slices.Sort(r.Latencies)
	return r
}

func (r *Result) record(since time.Time, size int, err error) {
	r.Latencies = append(r.Latencies, time.Since(since))
	r.BodyBytes += int64(size)
	r.Fail(err)
}

// Run carries out the plan, or as much of it as comes before the end of ctx.
func (p Plan) Run(ctx context.Context, targets []*Target) (total Result) {
	var (
		next    atomic.Int64
		workers sync.WaitGroup
		start   = time.Now()
		results = make([]Result, p.Connections)
	)
	for i := range results {
		workers.Go(func() { results[i] = p.work(ctx, &client{targets: targets, home: i}, start, &next) })
	}
	workers.Wait()
	total.Elapsed = time.Since(start)
	for _, r := range results {
		total.Latencies = append(total.Latencies, r.Latencies...)
		total.BodyBytes += r.BodyBytes
		total.Errors += r.Errors
		total.FirstError = cmp.Or(total.FirstError, r.FirstError)
	}
	slices.Sort(total.Latencies)
	return total
}

func (p Plan) work(ctx context.Context, c *client, start time.Time, next *atomic.Int64) (r Result) {
	defer c.close()
	scratch := make([]byte, 0, 32<<10)
	for ctx.Err() == nil {
		n := int(next.Add(1) - 1)
		// A paced request that had to wait for a connection counts from when it was due, or a stall would hide itself.
		due := time.Now()
		if p.Rate > 0 {
			due = start.Add(time.Duration(float64(n) / p.Rate * float64(time.Second)))
		}
		if p.ends(n, start, due) {
			break
		}
		if wait := time.Until(due); p.Rate > 0 && wait > 0 {
			time.Sleep(wait)
			due = time.Now()
		}
		size, err := c.do(p.Source(n, scratch))
		r.record(due, size, err)
		if p.Reconnect {
			c.close()
		}
	}
	return r
}

// maxBacklog is how long a paced run may go on past its end, for a server that cannot keep up.
const maxBacklog = 5 * time.Second

// ends reports whether request number n comes after the end of the run.
func (p Plan) ends(n int, start, due time.Time) bool {
	switch {
	case p.Count > 0 && n >= p.Count:
		return true
	case p.Duration == 0:
		return false
	case p.Rate > 0:
		return due.Sub(start) >= p.Duration || time.Since(start) >= p.Duration+maxBacklog
	}
	return n >= p.Connections && due.Sub(start) >= p.Duration // However busy the machine is, something is measured.
}
