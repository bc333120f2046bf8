// Package grpcresolver lets a gRPC client dial eureka:///orders. It is apart from the client package so that
// programs without gRPC do not link it.
package grpcresolver

import (
	"cmp"
	"context"
	"fmt"
	"net"
	"slices"
	"strings"

	"google.golang.org/grpc/resolver"

	"example.com/eurekad/client"
	"example.com/eurekad/eureka"
)

// New returns a builder, for grpc.WithResolvers, of the scheme eureka. A target is a service as
// [client.View.Service] finds it, and its UP instances of every zone are called in turn.
//
// An instance's port is its metadata's gRPC_port or gRPC.port, as Spring's gRPC starters set it, or else that of
// [client.Address].
func New(discovery *client.Discovery) resolver.Builder { return builder{discovery} }

type builder struct{ discovery *client.Discovery }

func (builder) Scheme() string { return "eureka" }

func (b builder) Build(target resolver.Target, conn resolver.ClientConn, options resolver.BuildOptions) (resolver.Resolver, error) {
	if target.Endpoint() == "" || target.URL.Host != "" {
		return nil, fmt.Errorf("%q names no service: write eureka:///name, with three slashes", target.URL.Redacted())
	}
	ctx, stop := context.WithCancel(context.Background())
	r := &follower{stop: stop, stale: make(chan struct{}, 1), done: make(chan struct{})}
	unsubscribe := b.discovery.Subscribe(func(client.Refresh) { r.ResolveNow(resolver.ResolveNowOptions{}) })
	state := resolver.State{}
	if !options.DisableServiceConfig {
		state.ServiceConfig = conn.ParseServiceConfig(`{"loadBalancingConfig":[{"round_robin":{}}]}`)
	}
	go func() {
		defer close(r.done)
		defer unsubscribe()
		var told []string
		for first := true; ctx.Err() == nil; first = false {
			if now := addresses(b.discovery.View().Service(target.Endpoint())); first || !slices.Equal(now, told) {
				told, state.Endpoints, state.Addresses = now, nil, nil
				for _, address := range now {
					state.Addresses = append(state.Addresses, resolver.Address{Addr: address})
				}
				// An empty list is refused, but takes effect: calls fail, or wait for the next list if they ask to.
				_ = conn.UpdateState(state)
			}
			select {
			case <-r.stale:
			case <-ctx.Done():
			}
		}
	}()
	return r, nil
}

func addresses(instances []*eureka.Instance) (list []string) {
	for _, in := range instances {
		address, _ := client.Address(in)
		if port := strings.TrimSpace(cmp.Or(in.Metadata.Get("gRPC_port"), in.Metadata.Get("gRPC.port"))); port != "" {
			host, _, _ := net.SplitHostPort(address)
			address = net.JoinHostPort(host, port)
		}
		if in.Status == eureka.Up && in.HostName != "" {
			list = append(list, address)
		}
	}
	slices.Sort(list)
	return slices.Compact(list)
}

// follower is the handle of one target's goroutine, which keeps gRPC's locks away from the discovery's listeners.
type follower struct {
	stop        context.CancelFunc
	stale, done chan struct{}
}

func (r *follower) ResolveNow(resolver.ResolveNowOptions) {
	select {
	case r.stale <- struct{}{}:
	default:
	}
}

func (r *follower) Close() {
	r.stop()
	<-r.done
}
