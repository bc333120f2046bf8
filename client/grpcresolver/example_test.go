package grpcresolver_test

import (
	"context"
	"log"

	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials/insecure"

	"example.com/eurekad/client"
	"example.com/eurekad/client/grpcresolver"
)

func ExampleNew() {
	registry, err := client.New(client.Config{Servers: []string{"http://127.0.0.1:8761"}})
	if err != nil {
		log.Panic(err)
	}
	discovery, err := registry.StartDiscovery(context.Background(), client.DiscoveryConfig{})
	if err != nil {
		log.Panic(err)
	}
	defer discovery.Close()

	conn, err := grpc.NewClient("eureka:///orders",
		grpc.WithResolvers(grpcresolver.New(discovery)), grpc.WithTransportCredentials(insecure.NewCredentials()))
	if err != nil {
		log.Panic(err)
	}
	defer conn.Close() // Hand conn to a generated client.
}
