//go:build realclients

package goclient

import (
	"context"
	"fmt"
	"math/rand/v2"
	"net"
	"net/http"
	"sync/atomic"
	"testing"
	"time"

	"github.com/hudl/fargo"
	"github.com/op/go-logging"
	"golang.org/x/sync/errgroup"

	"example.com/eurekad/client"
	"example.com/eurekad/eureka"
	"example.com/eurekad/test/harness"
)

const fleetSize, fleetApps = 10_000, 200

// startFleet fills one real node, which serves both clients.
func startFleet(b *testing.B) (url string) {
	logging.SetLevel(logging.ERROR, "fargo")
	url = harness.Start(b, 1).Nodes[0].EurekaURL()
	var writers errgroup.Group
	writers.SetLimit(32)
	for i := range fleetSize {
		writers.Go(func() error { return harness.API(url).Register(fleetMember(i)).Want(http.StatusNoContent) })
	}
	harness.Check(b, writers.Wait())
	return url
}

// fleetMember is what Spring Cloud registers from a pod. Its lease outlasts the benchmark.
func fleetMember(i int) eureka.Instance {
	random := rand.New(rand.NewPCG(1, uint64(i)))
	app, ip := fmt.Sprint("service-", i%fleetApps), fmt.Sprintf("127.%d.%d.%d", random.IntN(8), random.IntN(256), 1+random.IntN(254))
	in := client.NewInstance(app, ip, 8080)
	in.ID = fmt.Sprintf("%s-%08x:%s:8080", app, random.Uint32(), app)
	in.HomePageURL = "http://" + ip + ":8080/"
	in.StatusPageURL, in.HealthCheckURL = in.HomePageURL+"actuator/info", in.HomePageURL+"actuator/health"
	in.Metadata = eureka.NewMetadata(map[string]string{"management.port": "8080", "zone": fmt.Sprint("zone-", random.IntN(3))})
	in.Lease.Duration, in.LastDirty = 3600, 1_700_000_000_000+random.Int64N(1e9)
	return in
}

func fetchWithFargo(b *testing.B, url string, json bool) {
	conn := fargo.NewConn(url[:len(url)-1])
	conn.UseJson = json
	apps, err := conn.GetApps()
	harness.Check(b, err)
	count := 0
	for _, app := range apps {
		count += len(app.Instances)
	}
	expect(b, count, fmt.Sprint(fleetSize))
}

// BenchmarkFullFetch times a full fetch, from the request until look-ups can be answered.
func BenchmarkFullFetch(b *testing.B) {
	url := startFleet(b)
	c := connect(b, client.Config{}, url)
	for _, contender := range []struct {
		name  string
		fetch func(*testing.B)
	}{
		{"client", func(b *testing.B) {
			d, err := c.StartDiscovery(b.Context(), client.DiscoveryConfig{Required: true, DisableWatch: true})
			harness.Check(b, err)
			d.Close()
			expect(b, d.View().Counts().Total(), fmt.Sprint(fleetSize))
		}},
		{"fargo-json", func(b *testing.B) { fetchWithFargo(b, url, true) }},
		{"fargo-xml", func(b *testing.B) { fetchWithFargo(b, url, false) }},
	} {
		b.Run(contender.name, func(b *testing.B) {
			contender.fetch(b) // The server encodes each format once.
			b.ReportAllocs()
			for b.Loop() {
				contender.fetch(b)
			}
		})
	}
}

// BenchmarkSteadyTraffic counts the bytes, in both directions, that keep a whole copy fresh for 30 s. That is
// fargo's poll interval, and it has no delta, so it makes one full fetch: the smaller of its two formats counts.
func BenchmarkSteadyTraffic(b *testing.B) {
	const window = 30 * time.Second
	url := startFleet(b)
	var ours, theirs atomic.Int64
	fargo.HttpClient = countingClient(&theirs)
	d := discover(b, connect(b, client.Config{HTTPClient: countingClient(&ours)}, url), client.DiscoveryConfig{Interval: window})
	await(b, "watch", func() any { return d.State().Source })
	writer := connect(b, client.Config{}, url)

	for _, changes := range []int{0, 1, 10} {
		b.Run(fmt.Sprint("changes=", changes), func(b *testing.B) {
			var fargoBytes int64
			ours.Store(0)
			for b.Loop() {
				end := time.After(window)
				for i := range changes {
					key, value := new(fleetMember(i)).Key(), time.Now().Format(time.StampMicro)
					harness.Check(b, writer.SetMetadata(b.Context(), key, map[string]string{"build": value}))
					await(b, value, func() any { return d.View().Instance(key).Metadata.Get("build") })
				}
				fetchWithFargo(b, url, true)
				json := theirs.Swap(0)
				fetchWithFargo(b, url, false)
				fargoBytes += min(json, theirs.Swap(0))
				<-end
			}
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(float64(ours.Load())/float64(b.N), "client-B/30s")
			b.ReportMetric(float64(fargoBytes)/float64(b.N), "fargo-B/30s")
			b.ReportMetric(float64(fargoBytes)/float64(ours.Load()), "times-less")
		})
	}
}

// countingClient asks for gzip, as both clients do by default.
func countingClient(count *atomic.Int64) *http.Client {
	return &http.Client{Transport: &http.Transport{DialContext: func(ctx context.Context, network, address string) (net.Conn, error) {
		conn, err := new(net.Dialer).DialContext(ctx, network, address)
		return countingConn{conn, count}, err
	}}}
}

type countingConn struct {
	net.Conn
	count *atomic.Int64
}

func (c countingConn) Read(p []byte) (int, error) {
	n, err := c.Conn.Read(p)
	c.count.Add(int64(n))
	return n, err
}

func (c countingConn) Write(p []byte) (int, error) {
	c.count.Add(int64(len(p)))
	return c.Conn.Write(p)
}
