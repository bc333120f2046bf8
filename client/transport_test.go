package client

import (
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"strings"
	"sync/atomic"
	"testing"

	"example.com/eurekad/eureka"
	"example.com/eurekad/test/harness"
)

func instanceAt(url, zone string) eureka.Instance {
	_, address, _ := strings.Cut(url, "://")
	in := NewInstance("orders", "127.0.0.1", int(netip.MustParseAddrPort(address).Port()))
	in.Metadata = in.Metadata.With("zone", zone)
	return in
}

func echo(name string) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		w.Header().Set("Connection", "close") // so that a closed server refuses the next request
		fmt.Fprint(w, name, string(body))
	}
}

func transportTo(t *testing.T, instances ...eureka.Instance) *Transport {
	return discover(t, newClient(t, Config{Zone: "home"}, newMock(t, listing(instances...)).URL), DiscoveryConfig{AllStatuses: true}).Transport()
}

func post(transport *Transport, url string, body io.Reader) (string, error) {
	response, err := (&http.Client{Transport: transport}).Post(url, "text/plain", body)
	if err != nil {
		return "", err
	}
	defer response.Body.Close()
	reply, err := io.ReadAll(response.Body)
	return string(reply), err
}

func TestOwnZoneInTurnThenTheOthers(t *testing.T) {
	one, two, far := newMock(t, echo("one")), newMock(t, echo("two")), newMock(t, echo("far"))
	down := instanceAt(newMock(t, echo("down")).URL, "home")
	down.Status = eureka.Down
	transport := transportTo(t, instanceAt(one.URL, "home"), instanceAt(two.URL, "HOME"), instanceAt(nobody(), "home"), instanceAt(far.URL, ""), down)
	want := func(spread string) {
		t.Helper()
		counts := map[string]int{}
		for range 12 {
			reply, err := post(transport, "http://Orders/a%2Fb?c=d", strings.NewReader("!"))
			harness.Check(t, err)
			counts[reply]++
		}
		expect(t, counts, spread)
	}
	want("map[one!:6 two!:6]")
	expect(t, one.seen()[0], "POST /a%2Fb?c=d")
	one.Close()
	want("map[two!:12]")
	two.Close()
	want("map[far!:12]")
	far.Close()
	for _, url := range []string{"http://orders/", "http://unknown/"} {
		_, err := post(transport, url, nil)
		expect(t, errors.Is(err, ErrNoInstance), "true")
	}
}

type countedBody struct {
	io.Reader
	closes atomic.Int32
}

func (b *countedBody) Read(p []byte) (int, error) {
	if b.closes.Load() > 0 {
		return 0, io.ErrClosedPipe
	}
	return b.Reader.Read(p)
}

func (b *countedBody) Close() error {
	b.closes.Add(1)
	return nil
}

func TestAStreamedBodySurvivesARefusalAndIsClosedOnce(t *testing.T) {
	refusing := instanceAt(nobody(), "home")
	for _, test := range []struct {
		want      string
		instances []eureka.Instance
	}{
		{"far!", []eureka.Instance{refusing, instanceAt(newMock(t, echo("far")).URL, "")}},
		{"", []eureka.Instance{refusing}},
		{"", nil},
	} {
		body := &countedBody{Reader: strings.NewReader("!")}
		reply, _ := post(transportTo(t, test.instances...), "http://orders/", body)
		expect(t, reply, test.want)
		harness.Eventually(t, func() error { return differs(body.closes.Load(), "1") })
	}
}

func TestARequestThatArrivedIsNotRepeated(t *testing.T) {
	near, far := newMock(t, func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) }), newMock(t, echo("far"))
	_, err := post(transportTo(t, instanceAt(near.URL, "home"), instanceAt(far.URL, "")), "http://orders/", strings.NewReader("pay"))
	expect(t, []any{err != nil, len(near.seen()), len(far.seen())}, "[true 1 0]")
}

func TestHTTPSReachesOnlySecurePorts(t *testing.T) {
	secure, plain := httptest.NewTLSServer(echo("secure")), newMock(t, echo("plain"))
	defer secure.Close()
	in := instanceAt(secure.URL, "")
	in.Port, in.SecurePort, in.HostName = eureka.Port{}, in.Port, "localhost"
	transport := transportTo(t, in, instanceAt(plain.URL, "home"))
	transport.Base, transport.PreferIP = secure.Client().Transport, true // The certificate names only the address.
	for url, want := range map[string]string{"https://orders/": "secure", "http://orders/": "plain", secure.URL: "secure"} {
		reply, err := post(transport, url, nil)
		harness.Check(t, err)
		expect(t, reply, want)
	}
}
