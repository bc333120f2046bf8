package client

import (
	"fmt"
	"net"
	"net/http"
	"sync"
	"sync/atomic"
	"time"

	"example.com/eurekad/eureka"
)

// avoidFor is how long an instance that took no connection is tried last.
const avoidFor = 10 * time.Second

// Transport is an [http.RoundTripper] for URLs whose host is a service, as [View.Service] finds it.
//
// It takes the UP instances of [Config.Zone] in turn, and those of other zones only when ours has none that takes a
// connection. A request that may have reached an instance is never sent to another. An https URL reaches only
// secure ports. A URL with a port is no service's, and is sent as it is.
type Transport struct {
	// Base makes the requests. The default gives up on a connection after 3 s.
	Base http.RoundTripper
	// PreferIP connects to an instance's IP address, not its host name.
	PreferIP bool

	discovery *Discovery
	rotations sync.Map // service → *rotation
	avoided   sync.Map // address → struct{}
}

// Transport returns a new transport to the services in the local copy. Set its fields before its first request.
func (d *Discovery) Transport() *Transport {
	base := newHTTPTransport(nil)
	base.DialContext, base.TLSHandshakeTimeout = (&net.Dialer{Timeout: 3 * time.Second}).DialContext, 10*time.Second
	return &Transport{Base: base, discovery: d}
}

// RoundTrip sends a request to an instance. With none to send it to, the error is [ErrNoInstance].
func (t *Transport) RoundTrip(request *http.Request) (*http.Response, error) {
	if request.URL.Port() != "" {
		return t.Base.RoundTrip(request)
	}
	body := &replayedBody{request: request}
	defer body.release()
	failure := fmt.Errorf("%w: %s", ErrNoInstance, request.URL.Host)
	for to := range t.rotation(request).order(&t.avoided) {
		attempt := request.WithContext(request.Context())
		attempt.URL = new(*request.URL)
		attempt.URL.Scheme, attempt.URL.Host = to.scheme, to.address
		if request.Host == request.URL.Host {
			attempt.Host = ""
		}
		var err error
		if attempt.Body, err = body.next(); err != nil {
			return nil, err
		}
		response, err := t.Base.RoundTrip(attempt) //nolint:bodyclose // It is the caller's.
		if !neverSent(err) {
			return response, err
		}
		if _, known := t.avoided.LoadOrStore(to.address, struct{}{}); !known {
			time.AfterFunc(avoidFor, func() { t.avoided.Delete(to.address) })
		}
		if request.Context().Err() != nil {
			return nil, err
		}
		failure = fmt.Errorf("%w: %s: %w", ErrNoInstance, request.URL.Host, err)
	}
	return nil, failure
}

// CloseIdleConnections is that of Base, for [http.Client.CloseIdleConnections].
func (t *Transport) CloseIdleConnections() { (&http.Client{Transport: t.Base}).CloseIdleConnections() }

type service struct {
	name   string
	secure bool
}

// rotation returns a service's targets, which are worked out again only when its instances have changed.
func (t *Transport) rotation(request *http.Request) *rotation {
	key := service{eureka.AppName(request.URL.Hostname()), request.URL.Scheme == "https"}
	instances := t.discovery.View().Service(key.name)
	if len(instances) == 0 {
		t.rotations.Delete(key)
		return &rotation{}
	}
	if known, found := t.rotations.Load(key); found && known.(*rotation).first == &instances[0] {
		return known.(*rotation)
	}
	r := &rotation{first: &instances[0]}
	for _, in := range instances {
		if to, usable := t.target(in, key.secure); usable && sameZone(t.discovery.client.config.Zone, in.Zone()) {
			r.zones[0].targets = append(r.zones[0].targets, to)
		} else if usable {
			r.zones[1].targets = append(r.zones[1].targets, to)
		}
	}
	t.rotations.Store(key, r)
	return r
}

type target struct{ scheme, address string }

func (t *Transport) target(in *eureka.Instance, secure bool) (to target, usable bool) {
	host, scheme, port := in.HostName, "http", in.Port
	if t.PreferIP {
		host = in.IPAddr
	}
	if secure || !port.Enabled {
		scheme, port = "https", in.SecurePort
	}
	// An empty host would be dialled as this machine.
	return target{scheme, hostPort(host, port)}, in.Status == eureka.Up && port.Enabled && port.Number > 0 && host != ""
}

// rotation is the targets of one version of a service: those of our zone, and the rest.
type rotation struct {
	first **eureka.Instance // tells the version, because a changed service gets a new slice
	zones [2]struct {
		targets []target
		turn    atomic.Uint64
	}
}

// order yields each target once, those to be avoided last.
func (r *rotation) order(avoided *sync.Map) func(yield func(target) bool) {
	return func(yield func(target) bool) {
		var last []target
		for i := range r.zones {
			zone := &r.zones[i]
			turn := zone.turn.Add(1)
			for j := range uint64(len(zone.targets)) {
				if j > 0 {
					zone.turn.Add(1) // or this target would get its neighbour's turn as well as its own
				}
				to := zone.targets[(turn+j)%uint64(len(zone.targets))]
				if _, avoid := avoided.Load(to.address); avoid {
					last = append(last, to)
				} else if !yield(to) {
					return
				}
			}
		}
		for _, to := range last {
			if !yield(to) {
				return
			}
		}
	}
}
