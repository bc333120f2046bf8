package client

import (
	"errors"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"example.com/eurekad/eureka"
	"example.com/eurekad/test/harness"
)

var orderA, orderB, orderC = harness.Instance("orders", "a"), harness.Instance("orders", "b"), harness.Instance("orders", "c")

func waitForOrders(t *testing.T, d *Discovery, want string) {
	t.Helper()
	harness.Eventually(t, func() error { return differs(ids(d.View().App("orders")), want) })
}

// byPath answers the paths that end in suffix with special.
func byPath(suffix string, special, rest http.HandlerFunc) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		if strings.HasSuffix(r.URL.Path, suffix) {
			special(w, r)
		} else {
			rest(w, r)
		}
	}
}

func TestPollsFallBackToAFullFetch(t *testing.T) {
	for name, test := range map[string]struct {
		delta http.HandlerFunc
		age   time.Duration
		want  string
	}{
		"not after a good delta": {listing(orderA, orderB), 0, "[a b] [GET /eureka/apps/delta]"},
		"after a wrong hash":     {listing(orderB), 0, "[c] [GET /eureka/apps/delta GET /eureka/apps]"},
		"after a refusal":        {answer(403), 0, "[c] [GET /eureka/apps/delta GET /eureka/apps]"},
		"after a long outage":    {listing(orderA), 3 * time.Minute, "[c] [GET /eureka/apps]"},
		"not during an outage":   {answer(503), 0, "[a] [GET /eureka/apps/delta]"},
	} {
		t.Run(name, func(t *testing.T) {
			m := newMock(t, listing(orderA))
			d := discover(t, newClient(t, Config{}, m.URL), DiscoveryConfig{Interval: time.Hour})
			m.set(byPath("/delta", test.delta, listing(orderC)))
			_ = (&follower{Discovery: d, heardAt: time.Now().Add(-test.age)}).poll(t.Context())
			expect(t, fmt.Sprint(ids(d.View().App("orders")), m.seen()[1:]), test.want)
		})
	}
}

func TestAFailedFetchKeepsTheCopy(t *testing.T) {
	m := newMock(t, listing(orderA))
	d := discover(t, newClient(t, Config{}, m.URL), DiscoveryConfig{Interval: 10 * time.Millisecond})
	m.set(answer(503))
	harness.Eventually(t, func() error { return differs(errors.Is(d.State().Err, ErrUnavailable), "true") })
	expect(t, ids(d.View().App("orders")), "[a]")
	m.set(listing(orderB))
	waitForOrders(t, d, "[b]")
	harness.Eventually(t, func() error { return d.State().Err })
}

func TestRemoteRegionsAreAskedForAndKeptApart(t *testing.T) {
	remote := orderB
	remote.Metadata = remote.Metadata.With("zone", "east-1a")
	m := newMock(t, listing(orderA, remote))
	d := discover(t, newClient(t, Config{}, m.URL), DiscoveryConfig{Region: "home", RemoteRegions: regionZones{"east-1": nil}})
	v := d.View()
	expect(t, fmt.Sprint(ids(v.Region("HOME").App("orders")), ids(v.Region("East-1").VIP("orders")), v.Region("mars").App("orders")), "[a] [b] []")
	expect(t, m.seen(), "[GET /eureka/apps?regions=east-1]")
}

func TestTheBackupServesUntilAServerAnswers(t *testing.T) {
	file := filepath.Join(t.TempDir(), "new", "registry.json")
	m, config := newMock(t, answer(503)), DiscoveryConfig{Backup: BackupFile(file), Required: true, Interval: 10 * time.Millisecond}
	registry := newClient(t, Config{}, m.URL)
	_, err := registry.StartDiscovery(t.Context(), config)
	expect(t, errors.Is(err, ErrUnavailable), "true")

	m.set(listing(orderA))
	discover(t, registry, config).Close()
	info, err := os.Stat(file)
	harness.Check(t, err)
	expect(t, info.Mode(), "-rw-------")

	m.set(answer(503))
	discover(t, registry, config).Close() // An outage must not spoil the file.
	d := discover(t, registry, config)
	expect(t, []any{ids(d.View().App("orders")), d.State().Source, d.State().Err != nil}, "[[a] backup true]")
	m.set(listing(orderB))
	waitForOrders(t, d, "[b]")
}

// withWatch is a eurekad at revision 1.
func withWatch(watch, rest http.HandlerFunc) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set(eureka.RevisionHeader, "1")
		byPath("/v1/watch", watch, rest)(w, r)
	}
}

func streaming(text string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "text/event-stream")
		fmt.Fprint(w, text)
	}
}

func registered(revision int, in eureka.Instance) string {
	return fmt.Sprintf("event: registered\nid: %d\ndata: %s\n\n", revision, eureka.JSON.AppendInstance(nil, &in))
}

func TestTheWatchResumesAfterTheLastWholeEvent(t *testing.T) {
	streams := map[string]string{
		"1": registered(2, orderB) + "event: novel\ndata: ?\nid: 3\n\n" + registered(4, orderC)[:40],
		"3": fmt.Sprintf("event: snapshot\nid: 9\ndata: %s\n\n", document(orderB, orderC)),
		"9": "id: 9\n\n",
	}
	m := newMock(t, withWatch(func(w http.ResponseWriter, r *http.Request) {
		streaming(streams[r.Header.Get("Last-Event-ID")])(w, r)
	}, listing(orderA)))
	var heard []string
	d := discover(t, newClient(t, Config{}, m.URL), DiscoveryConfig{OnRefresh: func(r Refresh) {
		for _, change := range r.Changes {
			heard = append(heard, change.Kind+":"+change.Instance.ID+change.Revision)
		}
	}})
	waitForOrders(t, d, "[b c]")
	d.Close()
	expect(t, heard, "[registered:a registered:b2 registered:c cancelled:a]")
}

func TestAWatchThatDoesNotWorkIsReplacedByPolls(t *testing.T) {
	for name, watch := range map[string]http.HandlerFunc{
		"404": answer(404), "502": answer(502), "no stream": answer(200), "only headers": streaming(""),
		"nonsense": streaming("id: 1\n\nevent: changed\nid: 2\ndata: {\n\n"),
	} {
		t.Run(name, func(t *testing.T) {
			m := newMock(t, withWatch(watch, listing(orderA)))
			d := discover(t, newClient(t, Config{}, m.URL), DiscoveryConfig{Interval: 10 * time.Millisecond})
			m.set(withWatch(watch, listing(orderB)))
			waitForOrders(t, d, "[b]")
		})
	}
}
