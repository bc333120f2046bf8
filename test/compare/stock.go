package main

import (
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httputil"
	"net/url"
	"strings"
	"sync/atomic"
	"time"

	"example.com/eurekad/test/harness"
)

const stockNote = `Eureka's sweep, cache and start-up copy run at the story's pace. Its self-preservation cannot: it counts renewals by
whole minutes, and holds every lease in a node's first minute. It has no leader, so its first node stands for one.`

// stock is three real Eureka peers, which replicate through proxies.
type stock struct {
	nodes    []*harness.Stock
	proxies  []*http.Server
	interval time.Duration
	isolated atomic.Pointer[harness.Stock]
}

func newStock(dir string, interval time.Duration) (*stock, error) {
	s := &stock{interval: interval}
	for node := range nodeCount {
		n := harness.NewStock(dir)
		n.Address, n.JavaFlags = onOwnHost(n.Address, node), harness.QuickJava
		s.nodes = append(s.nodes, n)
	}
	for _, from := range s.nodes {
		for node, to := range s.nodes {
			if from == to {
				continue
			}
			listener, err := net.Listen("tcp", onOwnHost(harness.FreeAddress(), node))
			if err != nil {
				s.close()
				return nil, err
			}
			proxy := &http.Server{Handler: s.route(from, to)}
			go func() { _ = proxy.Serve(listener) }() // until close
			s.proxies, from.Peers = append(s.proxies, proxy), append(from.Peers, "http://"+listener.Addr().String()+"/eureka/")
		}
	}
	return s, nil
}

// onOwnHost gives each node a loopback address of its own, since Eureka tells a peer from itself by host.
func onOwnHost(address string, node int) string {
	return strings.Replace(address, "127.0.0.1", fmt.Sprint("127.0.0.", node+2), 1)
}

// route leaves a request unanswered while either end is cut off, and breaks its connection if the peer is down.
func (s *stock) route(from, to *harness.Stock) http.HandlerFunc {
	proxy := httputil.NewSingleHostReverseProxy(&url.URL{Scheme: "http", Host: to.Address})
	proxy.ErrorLog = log.New(io.Discard, "", 0)
	proxy.ErrorHandler = func(http.ResponseWriter, *http.Request, error) { panic(http.ErrAbortHandler) }
	return func(w http.ResponseWriter, r *http.Request) {
		if isolated := s.isolated.Load(); isolated != from && isolated != to {
			proxy.ServeHTTP(w, r)
			return
		}
		_, _ = io.Copy(io.Discard, r.Body) // Only then does the server notice that the sender gives up.
		<-r.Context().Done()
	}
}

func (s *stock) api(node int) harness.API { return s.nodes[node].API() }

func (s *stock) start(selfPreservation bool) error {
	interval := s.interval.Milliseconds()
	for _, n := range s.nodes {
		if n.Running() {
			continue
		}
		// At an interval of 30 s these are Eureka's defaults.
		n.Flags = []string{
			fmt.Sprint("--eureka.server.enable-self-preservation=", selfPreservation),
			fmt.Sprint("--eureka.server.expected-client-renewal-interval-seconds=", interval/1000),
			fmt.Sprint("--eureka.server.eviction-interval-timer-in-ms=", 2*interval),
			fmt.Sprint("--eureka.server.response-cache-update-interval-ms=", interval),
			fmt.Sprint("--eureka.server.registry-sync-retry-wait-ms=", interval),
			fmt.Sprint("--eureka.client.registry-fetch-interval-seconds=", interval/1000),
		}
		if err := n.Start(); err != nil {
			return err
		}
	}
	for _, n := range s.nodes {
		if err := n.WaitReady(); err != nil {
			return fmt.Errorf("%w\n%s", err, harness.Tail(n.Output(), 10))
		}
	}
	return nil
}

func (*stock) leader() (int, error) { return 0, nil }
func (s *stock) kill(node int)      { s.nodes[node].Kill() }
func (s *stock) isolate(node int)   { s.isolated.Store(s.nodes[node]) }
func (s *stock) heal()              { s.isolated.Store(nil) }

func (s *stock) close() {
	for _, n := range s.nodes {
		n.Kill()
	}
	for _, proxy := range s.proxies {
		proxy.Close()
	}
}
