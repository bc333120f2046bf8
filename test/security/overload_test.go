package security

import (
	"compress/gzip"
	"context"
	"io"
	"net/http"
	"strings"
	"sync"
	"testing"

	"example.com/eurekad/test/harness"
)

// stall starts posts whose bodies begin and never end. HTTP/2 keeps thousands of them to a few connections.
func stall(ctx context.Context, t *testing.T, count int, url string, begin func(io.Writer), headers ...string) {
	const perConnection = 128
	var posts sync.WaitGroup
	t.Cleanup(posts.Wait)
	var client *http.Client
	for i := range count {
		if i%perConnection == 0 {
			client = &http.Client{Transport: &http.Transport{TLSClientConfig: trusting(root), ForceAttemptHTTP2: true, MaxConnsPerHost: 1}}
		}
		body, writer := io.Pipe()
		context.AfterFunc(ctx, func() { body.Close() })
		request, err := http.NewRequestWithContext(ctx, http.MethodPost, url, body)
		harness.Check(t, err)
		for _, header := range headers {
			name, value, _ := strings.Cut(header, ": ")
			request.Header.Set(name, value)
		}
		posts.Go(func() { begin(writer) })
		client := client
		posts.Go(func() {
			if response, err := client.Do(request); err == nil {
				response.Body.Close()
			}
		})
	}
}

func TestOverloadShedsFullFetchesFirstAndHeartbeatsLast(t *testing.T) {
	t.Parallel()
	n, admin := startHTTPS(t, "--users-file", writeFile(t, "- {name: a, password: b, role: operate}")), basic("a", "b")
	in := harness.Instance("app", "i")
	in.Lease.Duration = 3600
	want(t, register(n.Node, in, admin), http.StatusNoContent)
	inOrder := []func() harness.Reply{
		func() harness.Reply { return n.API().Get("apps", admin) },
		func() harness.Reply { return n.API().Get("apps/delta", admin) },
		func() harness.Reply { return register(n.Node, in, admin) },
		func() harness.Reply { return harness.Do(http.MethodPut, n.EurekaURL()+"apps/app/i", nil, admin) },
	}
	ctx, relent := context.WithCancel(t.Context())
	defer relent()
	for shed := range 3 {
		stall(ctx, t, 4096, n.URL+"/v1/admin/restore", func(io.Writer) {}, admin) // A restore may take an hour over its body.
		harness.Eventually(t, func() error { return inOrder[shed]().Want(http.StatusServiceUnavailable) })
		for _, request := range inOrder[shed+1:] {
			if reply := request(); reply.Status/100 != 2 {
				t.Errorf("at stage %d: %v", shed+1, reply.Want(http.StatusOK))
			}
		}
		want(t, harness.Do(http.MethodGet, n.URL+"/healthz", nil), http.StatusOK)
	}
	relent()
	harness.Eventually(t, func() error { return inOrder[0]().Want(http.StatusOK) })
}

func TestStalledLargeBodiesShareAnAllowance(t *testing.T) {
	t.Parallel()
	n := startHTTPS(t)
	post := func(size int) harness.Reply {
		return harness.Do(http.MethodPost, n.EurekaURL()+"apps/APP", padded(size))
	}
	ctx, relent := context.WithCancel(t.Context())
	defer relent()
	harness.Eventually(t, func() error {
		stall(ctx, t, 8, n.EurekaURL()+"apps/APP", func(body io.Writer) {
			z, _ := gzip.NewWriterLevel(body, gzip.BestSpeed)
			_, _ = z.Write(padded(maxBody - 1))
			z.Flush()
		}, "Content-Type: application/json", "Content-Encoding: gzip")
		return harness.Do(http.MethodPost, n.EurekaURL()+"apps/APP", gzipped(padded(maxBody)), "Content-Encoding: gzip").Want(http.StatusServiceUnavailable)
	})
	want(t, post(16<<10), http.StatusNoContent)
	relent()
	harness.Eventually(t, func() error { return post(maxBody).Want(http.StatusNoContent) })
}

func TestFetchRates(t *testing.T) {
	t.Parallel()
	const limited, once = http.StatusServiceUnavailable, "0.0001" // a second
	named := func(name string) string { return "DiscoveryIdentity-Name: " + name }
	full, delta := []string{"GET /eureka/apps"}, []string{"GET /eureka/apps/delta", "GET /eureka/apps/app"}

	n := startLone(t, "--full-fetch-rate", once, "--fetch-burst", "1", "--privileged-client", "gateway")
	want(t, register(n, harness.Instance("app", "i")), http.StatusNoContent)
	expect(t, n, full, "", allowed)
	expect(t, n, full, "", limited, named("script"))
	expect(t, n, full, "", allowed, named("gateway"))
	expect(t, n, full, "", allowed, named("DefaultClient"))
	expect(t, n, delta, "", allowed)

	n = startLone(t, "--fetch-rate", once, "--fetch-burst", "2", "--throttle-standard-clients")
	want(t, register(n, harness.Instance("app", "i")), http.StatusNoContent)
	expect(t, n, delta, "", allowed)
	expect(t, n, append(full, delta...), "", limited, named("DefaultClient"))
	if wait := n.API().Get("apps").Header.Get("Retry-After"); wait != "" {
		t.Errorf("Spring would sleep on Retry-After: %s", wait)
	}
	expect(t, n, append([]string{"GET /eureka/apps/app/i", "GET /eureka/vips/app"}, writes...), "app", allowed)
}
