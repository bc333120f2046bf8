package bridge

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	"example.com/eurekad/client"
	"example.com/eurekad/eureka"
)

// A bridge names itself in this header, so that one which is pointed at a eurekad is found out.
const (
	IdentityHeader = "DiscoveryIdentity-Id"
	Identity       = "eurekad"
)

const (
	// MaxBatchBytes limits a batch, its reply, or one instance.
	MaxBatchBytes = 64 << 20
	// callTimeout is how long a peer may be silent within a call.
	callTimeout = 5 * time.Second
	// listTimeout leaves a large Eureka time to build its list.
	listTimeout = time.Minute
)

// Peer is one Eureka server.
type Peer struct {
	url    string // without credentials
	host   string
	port   string
	client *client.Client
}

// NewPeer checks a service URL, which may hold a user and password. Its errors never quote it.
func NewPeer(serviceURL string) (*Peer, error) {
	c, err := client.New(client.Config{
		Servers: []string{serviceURL}, Timeout: listTimeout,
		Header: http.Header{"DiscoveryIdentity-Name": {eureka.ServerIdentity}, IdentityHeader: {Identity}},
	})
	if err != nil {
		return nil, err
	}
	roots, err := c.Servers(context.Background())
	if err != nil {
		return nil, err
	}
	root, err := url.Parse(roots[0])
	if err != nil {
		return nil, err
	}
	return &Peer{roots[0], root.Hostname(), cmp.Or(root.Port(), map[string]string{"http": "80", "https": "443"}[root.Scheme]), c}, nil
}

// is reports whether an instance is the peer's registration of itself.
func (p *Peer) is(in *eureka.Instance) bool {
	serves := func(port eureka.Port) bool { return port.Enabled && strconv.Itoa(int(port.Number)) == p.port }
	return (strings.EqualFold(in.HostName, p.host) || in.IPAddr == p.host) && (serves(in.Port) || serves(in.SecurePort))
}

// URL returns the server's root, without credentials.
func (p *Peer) URL() string { return p.url }

func (p *Peer) call(ctx context.Context, request client.Request) ([]byte, http.Header, error) {
	request.Timeout = callTimeout
	response, err := p.client.Do(ctx, request)
	if err != nil {
		return nil, nil, err
	}
	defer response.Body.Close()
	body, err := io.ReadAll(http.MaxBytesReader(nil, response.Body, MaxBatchBytes))
	return body, response.Header, err
}

// replicate sends a batch, which may be empty, and returns a result for each item.
func (p *Peer) replicate(ctx context.Context, items []eureka.BatchItem) ([]eureka.BatchResult, error) {
	body, _, err := p.call(ctx, client.Request{Method: http.MethodPost, Path: eureka.BatchPath, Body: eureka.AppendBatch(nil, items)})
	if err != nil {
		return nil, err
	}
	results, err := eureka.DecodeBatchResults(body)
	if err != nil {
		return nil, fmt.Errorf("the reply to a batch is unreadable: %w", err)
	} else if len(results) != len(items) {
		return nil, fmt.Errorf("a batch of %d items got %d results", len(items), len(results))
	}
	return results, nil
}

// list returns the peer's own region. It comes from a cache: it may miss the last 30 s of changes, and minutes of renewals.
func (p *Peer) list(ctx context.Context) (eureka.Applications, error) {
	return p.client.Applications(ctx, eureka.NoRegion)
}

// sighting is an instance as a peer holds it now.
type sighting struct {
	eureka.Instance
	renewed bool      // it has sent a heartbeat since it registered
	heard   time.Time // on our clock; it registered or renewed then, or up to two seconds later
}

// look reads one instance, which Eureka never caches. It returns nil if the peer does not hold it.
func (p *Peer) look(ctx context.Context, key eureka.Key) (*sighting, error) {
	body, header, err := p.call(ctx, client.Request{Path: "apps/" + url.PathEscape(key.App) + "/" + url.PathEscape(key.ID)})
	// Tomcat refuses an id with a slash. Such an instance is taken as absent, and travels in batches alone.
	if refusal, ok := errors.AsType[*client.StatusError](err); ok && (refusal.Status == http.StatusNotFound || refusal.Status == http.StatusBadRequest) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	in, err := eureka.JSON.DecodeInstance(body)
	if err != nil {
		return nil, fmt.Errorf("%s is unreadable: %w", key, err)
	}
	return sight(in, header, time.Now()), nil
}

// sight measures the instance's silence against the reply's Date, so that the two clocks need not agree.
func sight(in eureka.Instance, header http.Header, now time.Time) *sighting {
	theirNow := now
	if date, err := http.ParseTime(header.Get("Date")); err == nil {
		// It was rounded down, and Tomcat may use it for a second more, which a short lease cannot allow for.
		theirNow = date.Add(time.Second + min(time.Second, leaseOf(&in)/20))
	}
	// Eureka adds the lease to the time of a renewal, but not to that of a registration.
	renewal := in.Lease.Renewed - int64(in.Lease.Duration)*1000
	last := cmp.Or(max(renewal, in.Lease.Registered, 0), theirNow.UnixMilli())
	return &sighting{in, in.Lease.Renewed > in.Lease.Registered, now.Add(-max(0, theirNow.Sub(time.UnixMilli(last))))}
}
