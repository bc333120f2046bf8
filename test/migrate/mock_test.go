package migrate

import (
	"io"
	"net/http"
	"net/http/httptest"
	"sync"
	"testing"
	"time"

	"example.com/eurekad/eureka"
	"example.com/eurekad/test/harness"
)

// mock is a Eureka server that evicts nothing, as in self-preservation, and replicates only what a test sends for it.
// TestTheMockAnswersLikeEureka holds it to the recording.
type mock struct {
	url string

	mu        sync.Mutex
	instances map[eureka.Key]eureka.Instance
	cache     []byte // if not nil, the full list
	items     []eureka.BatchItem
	bodies    []string
	down      bool
	frozen    chan struct{} // batches wait for it to close
}

func startMock(t *testing.T) *mock {
	m := &mock{instances: map[eureka.Key]eureka.Instance{}}
	routes := http.NewServeMux()
	routes.HandleFunc("POST /eureka/peerreplication/", m.serveBatch)
	routes.HandleFunc("GET /eureka/apps", func(w http.ResponseWriter, _ *http.Request) {
		if m.cache != nil {
			_, _ = w.Write(m.cache)
		} else {
			_, _ = w.Write(m.list())
		}
	})
	routes.HandleFunc("GET /eureka/apps/{app}/{id}", func(w http.ResponseWriter, r *http.Request) {
		if in, found := m.instances[eureka.NewKey(r.PathValue("app"), r.PathValue("id"))]; found {
			_, _ = w.Write(eureka.JSON.AppendInstance(nil, &in))
		} else {
			w.WriteHeader(http.StatusNotFound)
		}
	})
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var frozen chan struct{}
		if m.do(func() { frozen = m.frozen }); frozen != nil && r.Method == http.MethodPost {
			select {
			case <-frozen:
			case <-t.Context().Done():
			}
		}
		m.do(func() {
			if w.Header().Set("Content-Type", "application/json"); m.down {
				w.WriteHeader(http.StatusServiceUnavailable)
			} else {
				routes.ServeHTTP(w, r)
			}
		})
	}))
	t.Cleanup(server.Close)
	m.url = server.URL + "/eureka/"
	return m
}

func (m *mock) api() harness.API { return harness.API(m.url) }

func (m *mock) do(f func()) {
	m.mu.Lock()
	defer m.mu.Unlock()
	f()
}

func (m *mock) list() []byte {
	apps := map[string][]eureka.Instance{}
	for key, in := range m.instances {
		apps[key.App] = append(apps[key.App], in)
	}
	var list eureka.Applications
	for name, instances := range apps {
		list.Apps = append(list.Apps, eureka.Application{Name: name, Instances: instances})
	}
	return eureka.JSON.AppendApplications(nil, &list, false)
}

func (m *mock) serveBatch(w http.ResponseWriter, r *http.Request) {
	body, _ := io.ReadAll(r.Body)
	items, err := eureka.DecodeBatch(body)
	if err != nil {
		w.WriteHeader(http.StatusBadRequest)
		return
	}
	var results []eureka.BatchResult
	for _, item := range items {
		results = append(results, m.apply(item))
	}
	if m.items = append(m.items, items...); len(items) > 0 {
		m.bodies = append(m.bodies, string(body))
	}
	_, _ = w.Write(eureka.AppendBatchResults(nil, results))
}

func (m *mock) apply(item eureka.BatchItem) eureka.BatchResult {
	in, found := m.instances[item.Key]
	now, result := time.Now().UnixMilli(), eureka.BatchResult{Status: http.StatusOK}
	in.Lease.Renewed = now + int64(in.Lease.Duration)*1000
	switch {
	case item.Call == eureka.CallRegister && item.Instance == nil:
		return eureka.BatchResult{Status: http.StatusInternalServerError}
	case item.Call == eureka.CallRegister:
		if override := in.Override; item.Instance.LastDirty >= in.LastDirty {
			if in = *item.Instance; override != eureka.Unknown {
				in.Override = override
			}
		}
		in.Lease.Registered, in.Lease.Renewed, in.LastUpdated = now, now, now
	case !found:
		return eureka.BatchResult{Status: http.StatusNotFound}
	case item.Call == eureka.CallCancel:
		delete(m.instances, item.Key)
		return result
	case item.Call == eureka.CallSetOverride && in.Status != item.Status:
		in.Status, in.Override = item.Status, item.Status
	case item.Call == eureka.CallDeleteOverride && in.Override != eureka.Unknown:
		in.Status, in.Override = item.Status, eureka.Unknown
	case item.Call == eureka.CallHeartbeat && item.LastDirty > in.LastDirty:
		result.Status = http.StatusNotFound
	case item.Call == eureka.CallHeartbeat && item.LastDirty != 0 && item.LastDirty < in.LastDirty:
		result = eureka.BatchResult{Status: http.StatusConflict, Instance: new(in)}
	}
	m.instances[item.Key] = in
	return result
}

// client is a call of one of Eureka's own clients. It returns the item that Eureka would replicate.
func (m *mock) client(call eureka.Call, in eureka.Instance) eureka.BatchItem {
	item := eureka.BatchItem{Call: call, Key: in.Key(), Status: in.Status, LastDirty: in.LastDirty}
	if call == eureka.CallRegister {
		in.LastUpdated = time.Now().UnixMilli()
		item.Instance = &in
	}
	m.do(func() { m.apply(item) })
	return item
}

// received returns the calls that have come for an instance.
func (m *mock) received(key eureka.Key) (calls []eureka.Call) {
	m.do(func() {
		for _, item := range m.items {
			if item.Key == key {
				calls = append(calls, item.Call)
			}
		}
	})
	return calls
}

func postBatch(api harness.API, items ...eureka.BatchItem) harness.Reply {
	return harness.Do(http.MethodPost, string(api)+eureka.BatchPath, eureka.AppendBatch(nil, items))
}

// replicate sends a batch as Eureka does, again after a refusal, and returns each item's status.
func replicate(t *testing.T, api harness.API, items ...eureka.BatchItem) (statuses []int) {
	t.Helper()
	var reply harness.Reply
	done(t, func() harness.Reply { reply = postBatch(api, items...); return reply })
	results, err := eureka.DecodeBatchResults(reply.Body)
	harness.Check(t, err)
	for _, result := range results {
		statuses = append(statuses, result.Status)
	}
	return statuses
}
