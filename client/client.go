// Package client is a Go client for eurekad and for Netflix's Eureka.
//
// A [Client] makes single calls, and moves to another server when one fails. Two jobs run on top of it, and a
// program starts either or both:
//
//   - [Client.StartRegistration] keeps an instance registered until it is closed.
//   - [Client.StartDiscovery] keeps a local copy of the registry, whose [Discovery.Transport] sends a request for
//     http://orders/path to an instance of ORDERS.
//
// Everything here is safe for concurrent use.
package client

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"log/slog"
	"net/http"
	"time"
)

// Config says where the servers are and how to reach them. It needs Servers, ZoneServers or DNS.
type Config struct {
	// Servers are URLs such as http://host:8761/eureka/, which may hold a user and password. One whose path does
	// not end in /eureka or /v2 is taken for a server's root, unless ExactURLs is set.
	Servers []string
	// ZoneServers are more such URLs, by zone.
	ZoneServers map[string][]string
	// DNS finds more servers in TXT records.
	DNS *DNS
	// ExactURLs takes each URL for the one above apps/, as a gateway that renames paths needs.
	ExactURLs bool
	// InOrder tries Servers in the order given. Otherwise clients spread over them at random.
	InOrder bool

	// Zone is where this program runs. Servers and instances there are tried first.
	Zone string

	// Username and Password are for the servers whose URLs hold none. No other host is sent them.
	Username, Password string
	// TLS holds the authorities to trust and the client's certificate. It cannot be combined with HTTPClient.
	TLS *tls.Config
	// HTTPClient makes the requests. Its Timeout, if it has one, also cuts each watch short.
	HTTPClient *http.Client
	// Header is sent with every request, for example [eureka.ConsistencyHeader].
	Header http.Header
	// Compact asks for lists without metadata, leases and URLs.
	Compact bool

	// Timeout is how long a server may be silent, before or within a reply, until the next is tried. Default 8 s.
	Timeout time.Duration
	// Quarantine is how long a server that failed is tried last. Default 1 minute.
	Quarantine time.Duration
	// Rebalance is about how long the client stays with a server that works. Default 20 minutes.
	Rebalance time.Duration
	// MaxReplyBytes limits a reply, once decompressed, or an event. The default, 2 GiB, holds a million instances.
	MaxReplyBytes int64

	// Logger hears of failures in the background. Default [slog.Default].
	Logger *slog.Logger
	// OnAttempt is called after each request to a server, for metrics.
	OnAttempt func(Attempt)
}

// Attempt is one request to one server.
type Attempt struct {
	Call     string // register, heartbeat, delta and so on
	Server   string // its root URL, without credentials
	Status   int    // 0 if there was no reply
	Duration time.Duration
	Err      error
}

// Client calls a set of servers. It runs nothing in the background, and needs no closing.
type Client struct {
	config  Config
	servers *servers
	http    *http.Client
}

// New checks config and makes a client. It contacts no server.
func New(config Config) (*Client, error) {
	if config.TLS != nil && config.HTTPClient != nil {
		return nil, errors.New("both TLS and HTTPClient are set: put the TLS settings in the HTTP client's transport")
	}
	if min(config.Timeout, config.Quarantine, config.Rebalance) < 0 || config.MaxReplyBytes < 0 {
		return nil, errors.New("a time-out, interval or limit is negative")
	}
	config.Timeout = cmp.Or(config.Timeout, 8*time.Second)
	config.Quarantine = cmp.Or(config.Quarantine, time.Minute)
	config.Rebalance = cmp.Or(config.Rebalance, 20*time.Minute)
	config.MaxReplyBytes = cmp.Or(config.MaxReplyBytes, 2<<30)
	config.Logger = cmp.Or(config.Logger, slog.Default())

	c := &Client{config: config}
	var err error
	if c.servers, err = newServers(&c.config); err != nil {
		return nil, err
	}
	c.http = new(*cmp.Or(config.HTTPClient, &http.Client{Transport: newHTTPTransport(config.TLS)}))
	c.http.Transport = authorizer{cmp.Or(c.http.Transport, http.DefaultTransport), c.servers}
	// net/http would turn a redirected heartbeat into a GET.
	c.http.CheckRedirect = func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
	return c, nil
}

// Servers returns the servers' root URLs, without credentials or a final slash, in the order of the next call.
func (c *Client) Servers(ctx context.Context) ([]string, error) {
	candidates, err := c.servers.candidates(ctx)
	roots := make([]string, len(candidates))
	for i, s := range candidates {
		roots[i] = s.root
	}
	return roots, err
}

// HTTPClient returns the client under the calls, for a request to one particular server. It adds that server's
// credentials, and has no time-out, failover or redirects.
func (c *Client) HTTPClient() *http.Client { return c.http }

func newHTTPTransport(config *tls.Config) *http.Transport {
	return &http.Transport{
		Proxy: http.ProxyFromEnvironment, TLSClientConfig: config.Clone(), ForceAttemptHTTP2: true,
		MaxIdleConnsPerHost: 32, IdleConnTimeout: 50 * time.Second, // Tomcat and most balancers close at 60 s.
	}
}

// authorizer adds credentials to the requests for known servers, so that a redirect cannot carry them off.
type authorizer struct {
	http.RoundTripper
	servers *servers
}

func (a authorizer) RoundTrip(request *http.Request) (*http.Response, error) {
	if user, _ := a.servers.user(request.URL); user != nil && request.Header.Get("Authorization") == "" {
		request = request.Clone(request.Context())
		password, _ := user.Password()
		request.SetBasicAuth(user.Username(), password)
	}
	return a.RoundTripper.RoundTrip(request)
}
