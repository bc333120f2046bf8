package dashboard

import (
	"context"
	"net/http"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"example.com/eurekad/eureka"
	"example.com/eurekad/fsm"
	"example.com/eurekad/httpapi"
	"example.com/eurekad/server"
)

const (
	sampleInterval = 5 * time.Second
	maxSamples     = int(30 * time.Minute / sampleInterval)
)

// sample is the registry at one time, and what happened since the sample before.
type sample struct {
	Time      int64    `json:"time"`
	Instances int      `json:"instances"`
	Up        int      `json:"up"`
	Expiries  int64    `json:"expiries"`
	Renewals  *float32 `json:"renewals"` // a second; nil without a leader, and across an election
	Expected  *float32 `json:"expected"`
}

// charts is a node's recent samples, so that a page has a past to show as soon as it opens.
type charts struct {
	node     *server.Server
	started  int64
	expiries atomic.Int64
	last     renewalCount

	mu      sync.Mutex
	samples []sample
}

// renewalCount is a reading of the leader's count, which starts again in each term.
type renewalCount struct {
	at          time.Time
	term, count uint64
}

func newCharts(node *server.Server) *charts {
	return &charts{node: node, started: time.Now().UnixMilli(), samples: []sample{}}
}

func (c *charts) countExpiries(changes []fsm.Change) {
	for i := range changes {
		if changes[i].Kind == fsm.Expired && changes[i].Time >= c.started { // and not replayed from the log
			c.expiries.Add(1)
		}
	}
}

func (c *charts) sample(ctx context.Context) {
	if !c.node.Cluster().HasState() {
		return
	}
	expiry, err := c.node.Expiry(ctx)
	now, counts := time.Now(), c.node.State().Summary().Counts
	s := sample{Time: now.UnixMilli(), Instances: counts.Total(), Up: counts[eureka.Up], Expiries: c.expiries.Swap(0)}
	if err == nil {
		reading := renewalCount{now, c.node.Cluster().Status().Term, expiry.Renewals}
		if reading.term == c.last.term && reading.count >= c.last.count {
			s.Renewals = new(float32(float64(reading.count-c.last.count) / now.Sub(c.last.at).Seconds()))
		}
		s.Expected, c.last = new(float32(expiry.ExpectedRenewals)), reading
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.samples = append(c.samples[max(0, len(c.samples)+1-maxSamples):], s)
}

func (c *charts) get(call *httpapi.Call) error {
	c.mu.Lock()
	samples := slices.Clone(c.samples)
	c.mu.Unlock()
	if len(samples) > 0 { // An expiry that the history shows should not be missing from the chart beside it.
		samples[len(samples)-1].Expiries += c.expiries.Load()
	}
	return call.JSON(http.StatusOK, samples)
}
