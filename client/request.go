package client

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"
)

// Request is a request that any of the servers can answer.
type Request struct {
	Method string // default GET
	// Path is escaped, and may have a query. One with a leading slash, such as /v1/cluster, is below a server's
	// root, and one without, such as apps/delta, below its service URL.
	Path   string
	Header http.Header
	Body   []byte
	// Timeout replaces [Config.Timeout].
	Timeout time.Duration
	// Once is for a request that must not take effect twice. It goes to another server only if it was never sent.
	Once bool
}

// Do sends a request to one server after another, until one answers. A status other than 2xx is a [*StatusError].
// The caller closes the body.
func (c *Client) Do(ctx context.Context, request Request) (response *http.Response, err error) {
	_, err = c.send(ctx, call{Request: request, name: "other", keepBody: true, read: func(r *http.Response) error {
		response = r
		return nil
	}})
	return response, err
}

// call is a request with the way to read its reply.
type call struct {
	Request
	name     string
	read     func(*http.Response) error // given a 2xx; after an error the next server is tried
	keepBody bool                       // after read succeeds, the body stays open
	faults   []int                      // the 4xx statuses that are the server's fault here
}

// send returns the server that answered.
func (c *Client) send(ctx context.Context, call call) (*server, error) {
	candidates, err := c.servers.candidates(ctx)
	if err != nil {
		return nil, err
	}
	var failures []string
	for _, s := range candidates {
		at, err := c.followRedirects(ctx, call, c.servers.endpoint(s))
		switch {
		case err == nil:
			c.servers.worked(s, at)
			return s, nil
		case call.isAnswer(err):
			c.servers.worked(s, at)
			return s, fmt.Errorf("%s: %w", at.root, err)
		case errors.Is(ctx.Err(), context.Canceled):
			return nil, ctx.Err()
		}
		c.servers.failed(s) // Also at the caller's deadline, or a hasty caller would never leave a frozen server.
		failures = append(failures, at.root+": "+err.Error())
		if ctx.Err() != nil {
			return nil, fmt.Errorf("%w: %s: %w", ErrUnavailable, at.root, ctx.Err())
		}
		if call.Once && !neverSent(err) {
			break
		}
	}
	return nil, fmt.Errorf("%w: %s", ErrUnavailable, strings.Join(failures, "; "))
}

// isAnswer reports whether err is a refusal that another server would repeat.
func (call call) isAnswer(err error) bool {
	status := statusOf(err)
	return status/100 == 4 && status != http.StatusRequestTimeout && status != http.StatusTooManyRequests &&
		!slices.Contains(call.faults, status)
}

func neverSent(err error) bool {
	failure, ok := errors.AsType[*net.OpError](err)
	return ok && failure.Op == "dial"
}

const maxRedirects = 10

// followRedirects returns the endpoint that it reached.
func (c *Client) followRedirects(ctx context.Context, call call, at endpoint) (endpoint, error) {
	for range maxRedirects {
		err := c.attempt(ctx, call, at)
		refusal, _ := errors.AsType[*StatusError](err)
		if refusal == nil || refusal.Status/100 != 3 {
			return at, err
		}
		next, err := at.redirect(call.Path, refusal.Header.Get("Location"))
		if err != nil {
			return at, err
		}
		at = next
	}
	return at, fmt.Errorf("redirected %d times", maxRedirects)
}

func (e endpoint) url(path string) string {
	if strings.HasPrefix(path, "/") {
		return e.root + path
	}
	return e.service + path
}

// redirect accepts only the same call on another server: a login page's 200 would pass for a heartbeat's.
func (e endpoint) redirect(path, location string) (endpoint, error) {
	path, _, _ = strings.Cut(path, "?")
	from, _ := url.Parse(e.url(path)) // It has just been requested.
	to, err := from.Parse(location)
	if err != nil || location == "" {
		return e, errors.New("redirected without a valid Location")
	}
	tail, _ := url.PathUnescape("/" + strings.TrimPrefix(path, "/"))
	base, found := strings.CutSuffix(strings.TrimSuffix(to.Path, "/"), tail)
	if !found || from.Scheme == "https" && to.Scheme != "https" {
		return e, fmt.Errorf("redirected to %.200q, which is no registry or drops TLS", origin(to)+to.Path)
	}
	base = origin(to) + (&url.URL{Path: base}).EscapedPath()
	if strings.HasPrefix(path, "/") {
		return endpoint{base, base + strings.TrimPrefix(e.service, e.root)}, nil
	}
	return serviceEndpoint(base + "/"), nil
}

func (c *Client) attempt(ctx context.Context, call call, at endpoint) (err error) {
	start, status := time.Now(), 0
	if c.config.OnAttempt != nil {
		defer func() { c.config.OnAttempt(Attempt{call.name, at.root, status, time.Since(start), err}) }()
	}
	request, err := http.NewRequestWithContext(ctx, call.Method, at.url(call.Path), bytes.NewReader(call.Body))
	if err != nil {
		return err
	}
	request.Header.Set("Accept", "application/json")
	request.Header.Set("DiscoveryIdentity-Name", "DefaultClient") // Servers throttle the names that they do not know.
	if call.Body != nil {
		request.Header.Set("Content-Type", "application/json")
	}
	for _, header := range []http.Header{c.config.Header, call.Header} {
		for name, values := range header {
			request.Header[http.CanonicalHeaderKey(name)] = values
		}
	}
	if _, known := c.servers.user(request.URL); !known { // a redirect's target
		request.Header.Del("Authorization")
		request.Header.Del("Cookie")
	}
	response, err := doWithin(c.http, request, cmp.Or(call.Timeout, c.config.Timeout))
	if err != nil {
		return err
	}
	if status = response.StatusCode; status/100 != 2 {
		err = newStatusError(response)
	} else if call.read != nil {
		err = call.read(response)
	}
	if err != nil || !call.keepBody {
		response.Body.Close()
	}
	return err
}
