package client

import (
	"fmt"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"slices"
	"sync"
	"testing"

	"example.com/eurekad/eureka"
	"example.com/eurekad/test/harness"
)

// mock is a server for the faults that a real one cannot be made to show. test/goclient has the real ones.
type mock struct {
	*httptest.Server

	mu       sync.Mutex
	handler  http.HandlerFunc
	requests []string // method and URL
}

func newMock(t testing.TB, handler http.HandlerFunc) *mock {
	m := &mock{handler: handler}
	m.Server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		m.mu.Lock()
		m.requests = append(m.requests, r.Method+" "+r.RequestURI)
		handler := m.handler
		m.mu.Unlock()
		handler(w, r)
	}))
	t.Cleanup(m.Close)
	return m
}

func (m *mock) set(handler http.HandlerFunc) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.handler = handler
}

func (m *mock) seen() []string {
	m.mu.Lock()
	defer m.mu.Unlock()
	return slices.Clone(m.requests)
}

func answer(status int) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(status) }
}

func hang(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() }

func listing(instances ...eureka.Instance) http.HandlerFunc {
	data := document(instances...)
	return func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write(data) }
}

func document(instances ...eureka.Instance) []byte {
	return eureka.JSON.AppendApplications(nil, new(applications(instances...)), false)
}

func applications(instances ...eureka.Instance) (list eureka.Applications) {
	var counts eureka.Counts
	for _, in := range instances {
		list.Apps = append(list.Apps, eureka.Application{Name: in.App, Instances: []eureka.Instance{in}})
		counts[in.Status]++
	}
	list.Hash = counts.Hash()
	return list
}

func newClient(t testing.TB, config Config, servers ...string) *Client {
	t.Helper()
	config.Servers, config.InOrder, config.Logger = servers, true, slog.New(slog.DiscardHandler)
	c, err := New(config)
	harness.Check(t, err)
	return c
}

func discover(t testing.TB, c *Client, config DiscoveryConfig) *Discovery {
	t.Helper()
	d, err := c.StartDiscovery(t.Context(), config)
	harness.Check(t, err)
	t.Cleanup(d.Close)
	return d
}

func nobody() string { return "http://" + harness.FreeAddress() }

func ids(instances []*eureka.Instance) (list []string) {
	for _, in := range instances {
		list = append(list, in.ID)
	}
	slices.Sort(list)
	return list
}

// differs compares a value's printed form with want.
func differs(got any, want string) error {
	if text := fmt.Sprint(got); text != want {
		return fmt.Errorf("got %s, want %s", text, want)
	}
	return nil
}

func expect(t testing.TB, got any, want string) {
	t.Helper()
	harness.Check(t, differs(got, want))
}

var someKey = eureka.NewKey("orders", "a")
