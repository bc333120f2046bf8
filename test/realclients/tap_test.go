//go:build realclients

package realclients

import (
	"fmt"
	"net"
	"net/http"
	"net/http/httputil"
	"net/url"
	"path"
	"sync"
	"testing"

	"example.com/eurekad/test/harness"
)

// The exchanges that a client has with a working registry.
const (
	registration = "POST 204"
	heartbeat    = "PUT 200"
	forgotten    = "PUT 404"
	cancellation = "DELETE 200"
	fullFetch    = "GET apps 200"
	deltaFetch   = "GET delta 200"
)

// tap passes a client's requests on to the nodes unchanged, and counts them. It is how a test knows of a hash
// mismatch, which a client answers with a full fetch.
type tap struct {
	urls    []string // for the client
	servers map[*harness.Node]*http.Server

	mu     sync.Mutex
	counts map[string]int
	last   *harness.Node // that took a heartbeat
}

func newTap(t *testing.T, nodes []*harness.Node) *tap {
	p := &tap{servers: map[*harness.Node]*http.Server{}, counts: map[string]int{}}
	for _, n := range nodes {
		address := harness.FreeAddress()
		p.urls = append(p.urls, "http://"+address+"/eureka/")
		p.open(t, n, address)
	}
	return p
}

func (p *tap) open(t *testing.T, n *harness.Node, address string) {
	target, err := url.Parse(n.URL)
	harness.Check(t, err)
	listener, err := net.Listen("tcp", address)
	harness.Check(t, err)
	server := &http.Server{Addr: address, Handler: &httputil.ReverseProxy{
		Rewrite:        func(r *httputil.ProxyRequest) { r.SetURL(target) },
		Transport:      &http.Transport{DisableCompression: true},
		ModifyResponse: func(r *http.Response) error { p.note(n, r); return nil },
	}}
	p.servers[n] = server
	t.Cleanup(func() { server.Close() })
	go func() { _ = server.Serve(listener) }() // It ends with Close.
}

func (p *tap) note(n *harness.Node, r *http.Response) {
	exchange := r.Request.Method
	if exchange == http.MethodGet {
		exchange += " " + path.Base(r.Request.URL.Path)
	}
	exchange = fmt.Sprintf("%s %d", exchange, r.StatusCode)
	p.mu.Lock()
	defer p.mu.Unlock()
	p.counts[exchange]++
	if exchange == heartbeat {
		p.last = n
	}
}

func (p *tap) count(exchange string) int {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.counts[exchange]
}

func (p *tap) String() string {
	p.mu.Lock()
	defer p.mu.Unlock()
	return fmt.Sprint(p.counts)
}

// await waits for more exchanges of one kind.
func (p *tap) await(t *testing.T, more int, exchange string) {
	t.Helper()
	want := p.count(exchange) + more
	harness.Eventually(t, func() error {
		if p.count(exchange) < want {
			return fmt.Errorf("want %d of %s, got %v", want, exchange, p)
		}
		return nil
	})
}

// killNodeInUse kills the node that took the last heartbeat. Its URL refuses connections from then on.
func (p *tap) killNodeInUse() *harness.Node {
	p.mu.Lock()
	n := p.last
	p.mu.Unlock()
	p.servers[n].Close()
	n.Kill()
	return n
}

// revive undoes killNodeInUse.
func (p *tap) revive(t *testing.T, n *harness.Node) {
	harness.Check(t, n.Start())
	harness.Check(t, n.WaitReady())
	p.open(t, n, p.servers[n].Addr)
}
