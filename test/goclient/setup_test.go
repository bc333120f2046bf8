package goclient

import (
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"net/http/httptest"
	"slices"
	"sync"
	"testing"
	"time"

	"example.com/eurekad/client"
	"example.com/eurekad/eureka"
	"example.com/eurekad/test/harness"
)

// onAnyServer runs what must hold on eurekad and on Eureka alike. Each test has its own applications, and its own
// ids, because Eureka applies an override to an id in every application.
func onAnyServer(t *testing.T, url string, source client.Source) {
	for name, test := range map[string]func(*testing.T, string){
		"calls": testCalls, "registration": testRegistration, "grpc": testGRPC,
		"commands": testCommands, "escapes": testEscapes, "watch command": testWatchCommand, "sidecar": testSidecar,
		"discovery": func(t *testing.T, url string) { testDiscovery(t, url, source) },
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			test(t, url)
		})
	}
}

func TestEurekad(t *testing.T) {
	t.Parallel()
	onAnyServer(t, harness.Start(t, 1).Nodes[0].URL, client.FromWatch)
}

func connect(t testing.TB, config client.Config, urls ...string) *client.Client {
	t.Helper()
	config.Servers, config.InOrder = urls, true
	config.Logger = slog.New(slog.NewTextHandler(t.Output(), nil))
	c, err := client.New(config)
	harness.Check(t, err)
	return c
}

// discover polls often, unless config says otherwise.
func discover(t testing.TB, c *client.Client, config client.DiscoveryConfig) *client.Discovery {
	t.Helper()
	if config.Required = true; config.Interval == 0 {
		config.Interval = 100 * time.Millisecond
	}
	d, err := c.StartDiscovery(t.Context(), config)
	harness.Check(t, err)
	t.Cleanup(d.Close)
	return d
}

func announce(t *testing.T, c *client.Client, in eureka.Instance) *client.Registration {
	t.Helper()
	in.Lease = eureka.Lease{RenewalInterval: 1, Duration: 60}
	r, err := c.StartRegistration(t.Context(), in, client.RegistrationConfig{Required: true})
	harness.Check(t, err)
	t.Cleanup(func() { r.Close() })
	return r
}

func serve(t *testing.T, handler http.HandlerFunc) (port int) {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return server.Listener.Addr().(*net.TCPAddr).Port
}

func ids(instances []*eureka.Instance) (list []string) {
	for _, in := range instances {
		list = append(list, in.ID)
	}
	slices.Sort(list)
	return list
}

func expect(t testing.TB, got any, want string) {
	t.Helper()
	if text := fmt.Sprint(got); text != want {
		t.Fatalf("got %s, want %s", text, want)
	}
}

// await polls until what get returns prints as want.
func await(t testing.TB, want string, get func() any) {
	t.Helper()
	harness.Eventually(t, func() error {
		if got := fmt.Sprint(get()); got != want {
			return fmt.Errorf("got %s, want %s", got, want)
		}
		return nil
	})
}

// statusOf reads an instance's status, or "absent".
func statusOf(url string, key eureka.Key) func() any {
	return func() any {
		reply := harness.API(url + "/eureka/").Read(key)
		if in, err := reply.Instance(); err == nil {
			return in.Status
		} else if reply.Status != http.StatusNotFound {
			return err
		}
		return "absent"
	}
}

// record gathers what listeners hear.
type record struct {
	mu    sync.Mutex
	items []string
}

func (r *record) add(item ...any) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.items = append(r.items, fmt.Sprint(item...))
}

func (r *record) all() any {
	r.mu.Lock()
	defer r.mu.Unlock()
	return slices.Clone(r.items)
}

func (r *record) changes(refresh client.Refresh) {
	for _, change := range refresh.Changes {
		r.add(change.Kind, ":", change.Instance.ID)
	}
}
