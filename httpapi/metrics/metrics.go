// Package metrics serves a node's metrics at /metrics, in Prometheus's format. No label grows with the registry.
//
// Call New, Configure before the node is opened, then Attach.
package metrics

import (
	"context"
	"net/http"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"example.com/eurekad/fsm"
	"example.com/eurekad/httpapi"
	"example.com/eurekad/httpapi/access"
	"example.com/eurekad/server"
	"example.com/eurekad/server/regions"
)

// latencyBuckets reach from a cached reply to the longest that a node holds a request.
var latencyBuckets = []float64{.0001, .00025, .0005, .001, .0025, .005, .01, .025, .05, .1, .25, .5, 1, 2.5, 5}

// Metrics is the metrics of one node.
type Metrics struct {
	registry *prometheus.Registry
	factory  promauto.Factory
}

// New returns the metrics of the process, and as yet none of the node.
func New() *Metrics {
	registry := prometheus.NewRegistry()
	registry.MustRegister(collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	return &Metrics{registry, promauto.With(registry)}
}

// Configure has the node report how long its work takes.
func (m *Metrics) Configure(node *server.Config, api *httpapi.Config) {
	api.Observe = newRequests(m.factory).observe
	node.Cluster.OnCommit = m.timer("eurekad_commit_duration_seconds", "Time from proposing a log entry to applying it, on the leader.")
	node.Cluster.OnDiskWrite = m.timer("eurekad_disk_write_duration_seconds", "Time to write entries to the log and sync them.")
}

func (m *Metrics) timer(name, help string) func(time.Duration) {
	histogram := m.factory.NewHistogram(prometheus.HistogramOpts{Name: name, Help: help, Buckets: latencyBuckets})
	return func(took time.Duration) { histogram.Observe(took.Seconds()) }
}

func (m *Metrics) counter(name, help string) prometheus.Counter {
	return m.factory.NewCounter(prometheus.CounterOpts{Name: name, Help: help})
}

// Attach adds what is counted as it happens, what is read at each scrape, and the route. Remote may be nil.
func (m *Metrics) Attach(node *server.Server, api *httpapi.API, remote *regions.Set) {
	renewals := m.counter("eurekad_renewals_total", "Heartbeats that this node accepted as the leader.")
	won := m.counter("eurekad_elections_won_total", "Times that this node became the leader.")
	node.Attach(server.Extension{
		Name:    "metrics",
		Lead:    func(context.Context) { won.Inc() },
		Renewed: func(*fsm.Record, string) { renewals.Inc() },
		Changed: m.countEvents(),
	})
	m.registry.MustRegister(readings(func(set setter) {
		readRegistry(set, node.State().Summary())
		readCluster(set, node.Cluster().Status())
		if expiry, leads := node.OwnExpiry(); leads {
			readLeases(set, expiry)
			readBridge(set, node)
		}
		if remote != nil {
			readRegions(set, remote.Status())
		}
		set(watchers, float64(api.Watchers()))
	}))

	handler := promhttp.HandlerFor(m.registry, promhttp.HandlerOpts{})
	api.Handle(http.MethodGet, "/metrics", httpapi.Route{Operation: "metrics", Role: access.Read, Handler: func(c *httpapi.Call) error {
		handler.ServeHTTP(c.Writer, c.Request)
		return nil
	}}.Vital())
}

func (m *Metrics) countEvents() func([]fsm.Change) {
	events := m.factory.NewCounterVec(prometheus.CounterOpts{
		Name: "eurekad_events_total", Help: "Changes to the registry since this node started. Every node counts every change.",
	}, []string{"kind"})
	byKind := map[fsm.Kind]prometheus.Counter{}
	for _, kind := range fsm.Kinds {
		byKind[kind] = events.WithLabelValues(string(kind))
	}
	started := time.Now().UnixMilli()
	return func(changes []fsm.Change) {
		for i := range changes {
			if changes[i].Time >= started { // Or a replay of the log would look like a wave of expiries.
				byKind[changes[i].Kind].Inc()
			}
		}
	}
}
