package metrics

import (
	"strconv"
	"sync"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"
)

// requests counts and times HTTP requests.
type requests struct {
	counts    *prometheus.CounterVec
	durations *prometheus.HistogramVec
	known     sync.Map // outcome to *series: finding series by their labels costs more than using them
}

type outcome struct {
	operation string
	status    int
}

type series struct {
	count    prometheus.Counter
	duration prometheus.Observer
}

func newRequests(factory promauto.Factory) *requests {
	return &requests{
		counts: factory.NewCounterVec(prometheus.CounterOpts{
			Name: "eurekad_requests_total", Help: "HTTP requests that this node has answered.",
		}, []string{"operation", "code"}),
		durations: factory.NewHistogramVec(prometheus.HistogramOpts{
			Name: "eurekad_request_duration_seconds", Help: "Time to answer an HTTP request. For a watch, how long it was open.", Buckets: latencyBuckets,
		}, []string{"operation"}),
	}
}

func (r *requests) observe(operation string, status int, took time.Duration) {
	found, ok := r.known.Load(outcome{operation, status})
	if !ok {
		found = &series{r.counts.WithLabelValues(operation, strconv.Itoa(status)), r.durations.WithLabelValues(operation)}
		r.known.Store(outcome{operation, status}, found)
	}
	s := found.(*series)
	s.count.Inc()
	s.duration.Observe(took.Seconds())
}
