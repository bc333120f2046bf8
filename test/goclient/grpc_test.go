package goclient

import (
	"context"
	"fmt"
	"maps"
	"net"
	"slices"
	"testing"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials/insecure"
	"google.golang.org/grpc/health"
	"google.golang.org/grpc/health/grpc_health_v1"
	"google.golang.org/grpc/peer"

	"example.com/eurekad/client"
	"example.com/eurekad/client/grpcresolver"
	"example.com/eurekad/test/harness"
)

func serveGRPC(t *testing.T) (port int) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	harness.Check(t, err)
	server := grpc.NewServer()
	grpc_health_v1.RegisterHealthServer(server, health.NewServer())
	go server.Serve(listener) //nolint:errcheck // It ends with Stop.
	t.Cleanup(server.Stop)
	return listener.Addr().(*net.TCPAddr).Port
}

func testGRPC(t *testing.T, url string) {
	c := connect(t, client.Config{}, url)
	conn, err := grpc.NewClient("eureka:///rpc", grpc.WithNoProxy(), grpc.WithTransportCredentials(insecure.NewCredentials()),
		grpc.WithResolvers(grpcresolver.New(discover(t, c, client.DiscoveryConfig{}))))
	harness.Check(t, err)
	defer conn.Close()
	one, two := serveGRPC(t), serveGRPC(t)
	reached := func() any {
		ctx, cancel := context.WithTimeout(t.Context(), 5*time.Second)
		defer cancel()
		names := map[string]bool{}
		for range 4 {
			var from peer.Peer
			if _, err := grpc_health_v1.NewHealthClient(conn).Check(ctx, &grpc_health_v1.HealthCheckRequest{}, grpc.Peer(&from)); err == nil {
				names[map[int]string{one: "one", two: "two"}[from.Addr.(*net.TCPAddr).Port]] = true
			}
		}
		return slices.Sorted(maps.Keys(names))
	}
	expect(t, reached(), "[]")

	spring := client.NewInstance("rpc", "127.0.0.1", 8080)
	spring.Metadata = spring.Metadata.With("gRPC_port", fmt.Sprint(two))
	first, second := announce(t, c, client.NewInstance("rpc", "127.0.0.1", one)), announce(t, c, spring)
	await(t, "[one two]", reached)
	harness.Check(t, first.Close())
	await(t, "[two]", reached)
	harness.Check(t, second.Close())
	await(t, "[]", reached)
}
