//go:build stock

package migrate

import (
	"fmt"
	"maps"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"strings"
	"sync/atomic"
	"testing"

	"example.com/eurekad/eureka"
	"example.com/eurekad/test/harness"
)

// inZone returns an instance that is shaped like one on Amazon, since Java clients tell regions apart only by that.
func inZone(app, id, zone string) eureka.Instance {
	in := harness.Instance(app, id)
	in.DataCenter = eureka.DataCenter{Name: eureka.Amazon, Metadata: eureka.NewMetadata(map[string]string{"availability-zone": zone, "instance-id": id})}
	return in
}

// A Java client that finds a delta's hash wrong fetches in full, so the full fetches are counted.
func TestStockSpringAcceptsRemoteRegions(t *testing.T) {
	west, eu := harness.StartStock(t), harness.Start(t, 1).Nodes[0]
	register(t, west.API(), inZone("orders", "west-1", "us-west-2a"), harness.Instance("plain", "west"))
	n := harness.Start(t, 1, "--remote-region", "us-west-2="+west.EurekaURL()+",eu-west-1="+eu.URL, "--remote-region-interval", "1s").Nodes[0]
	register(t, n.API(), inZone("orders", "east-1", "us-east-1a"))
	register(t, eu.API(), inZone("orders", "eu-1", "eu-west-1a"))
	const query = "apps?regions=us-west-2,eu-west-1"
	lists(t, n.API(), query, "ORDERS/east-1 ORDERS/eu-1 ORDERS/west-1 PLAIN/west")

	var fulls, deltas atomic.Int64
	target, _ := url.Parse(n.URL)
	proxy := httputil.NewSingleHostReverseProxy(target)
	tap := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if strings.HasSuffix(r.URL.Path, "/delta") {
			deltas.Add(1)
		} else {
			fulls.Add(1)
		}
		proxy.ServeHTTP(w, r)
	}))
	t.Cleanup(tap.Close)
	spring := harness.StartSpring(t, "consumer", []string{tap.URL + "/eureka/"},
		"eureka.client.register-with-eureka=false", "eureka.client.fetch-remote-regions-registry=us-west-2,eu-west-1")
	threeDeltas := func() {
		t.Helper()
		want := deltas.Load() + 3
		harness.Eventually(t, func() error {
			if deltas.Load() < want {
				return fmt.Errorf("%d deltas and %d full lists were fetched", deltas.Load(), fulls.Load())
			}
			return nil
		})
	}
	threeDeltas()

	register(t, west.API(), inZone("orders", "west-2", "us-west-2b"))
	register(t, eu.API(), inZone("billing", "eu-2", "eu-west-1b"))
	register(t, n.API(), inZone("orders", "east-2", "us-east-1c"))
	done(t, func() harness.Reply {
		return west.API().Override(eureka.NewKey("orders", "west-1"), eureka.OutOfService)
	})
	done(t, func() harness.Reply { return eu.API().Cancel(eureka.NewKey("orders", "eu-1")) })
	lists(t, n.API(), query, "BILLING/eu-2 ORDERS/east-1 ORDERS/east-2 ORDERS/west-1 ORDERS/west-2 PLAIN/west")
	threeDeltas()

	west.Kill()
	threeDeltas()
	if got := fulls.Load(); got != 1 {
		t.Errorf("the client fetched in full %d times, want only at its start", got)
	}
	// The client keeps other regions apart, and can tell only Amazon's zones.
	want := map[eureka.Key]eureka.Status{{App: "ORDERS", ID: "east-1"}: eureka.Up, {App: "ORDERS", ID: "east-2"}: eureka.Up, {App: "PLAIN", ID: "west"}: eureka.Up}
	if seen, err := spring.Seen(); err != nil || !maps.Equal(seen, want) {
		t.Errorf("the client's own region is %v, %v; want %v", seen, err, want)
	}
}
