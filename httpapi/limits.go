package httpapi

import (
	"io"
	"net/http"
	"slices"
	"sync/atomic"

	"golang.org/x/time/rate"
)

// priority says which requests are shed first when too many are in progress at once.
type priority uint8

const (
	reads priority = iota // and any route that does not say
	fullFetches
	writes
	heartbeats
	unlimited
)

// maxInProgress is how many requests of all kinds may be in progress, for one of each priority to be let in.
// The lowest leaves room for all that 100,000 instances send while an election holds them.
var maxInProgress = [...]int64{fullFetches: 4096, reads: 8192, writes: 12288, heartbeats: 32768}

var (
	errOverloaded  = Errorf(http.StatusServiceUnavailable, "too many requests are in progress")
	errBodies      = Errorf(http.StatusServiceUnavailable, "too many large bodies are arriving at once")
	errRateLimited = Errorf(http.StatusServiceUnavailable, "the rate limit for fetches is reached")
)

// Rates is the optional limits on fetches of the full list, the delta and applications, for one node.
type Rates struct {
	Fetches     float64 // a second, of all three kinds; 0 for no limit
	FullFetches float64
	Burst       int

	Privileged       []string // values of DiscoveryIdentity-Name that are never limited
	ThrottleStandard bool     // Netflix's own clients and servers are limited like any other
}

var standardClients = []string{"DefaultClient", "Jersey2DefaultClient", "Jersey3DefaultClient", "DefaultServer"}

type limiter struct {
	inProgress atomic.Int64
	bodyBytes  atomic.Int64
	privileged []string
	all, full  *rate.Limiter // nil for no limit
}

func newLimiter(r Rates) *limiter {
	l := &limiter{privileged: r.Privileged}
	if !r.ThrottleStandard {
		l.privileged = slices.Concat(r.Privileged, standardClients)
	}
	if r.Fetches > 0 {
		l.all = rate.NewLimiter(rate.Limit(r.Fetches), r.Burst)
	}
	if r.FullFetches > 0 {
		l.full = rate.NewLimiter(rate.Limit(r.FullFetches), r.Burst)
	}
	return l
}

// enter must be followed by leave, whatever it returns.
func (l *limiter) enter(p priority) bool { return l.inProgress.Add(1) <= maxInProgress[p] }

func (l *limiter) leave() { l.inProgress.Add(-1) }

func (l *limiter) allowFetch(agent string, full bool) bool {
	if l.all == nil && l.full == nil || slices.Contains(l.privileged, agent) {
		return true
	}
	return (!full || l.full == nil || l.full.Allow()) && (l.all == nil || l.all.Allow())
}

// Thousands of large bodies that stall before their end would fill the memory, and gzip makes each cost its sender
// a kilobyte. So they share an allowance. An ordinary registration is small, and is never refused for it.
const (
	smallBody    = 16 << 10
	maxBodyBytes = 64 << 20
)

// meteredBody counts what has been read of it among all bodies in progress, until release.
type meteredBody struct {
	io.Reader
	all  *atomic.Int64
	read int64
}

func (b *meteredBody) Read(p []byte) (int, error) {
	n, err := b.Reader.Read(p)
	if b.read += int64(n); b.all.Add(int64(n)) > maxBodyBytes && b.read > smallBody {
		return n, errBodies
	}
	return n, err
}

func (b *meteredBody) release() { b.all.Add(-b.read) }
