package client_test

import (
	"context"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httptest"
	"os"

	"example.com/eurekad/client"
	"example.com/eurekad/eureka"
)

func check(err error) {
	if err != nil {
		log.Panic(err)
	}
}

// One service registers itself, and another calls it by name.
func Example() {
	ctx := context.Background()
	registry, err := client.New(client.Config{Servers: []string{registryURL()}}) // such as http://127.0.0.1:8761
	check(err)

	orders := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		fmt.Fprintln(w, "this is", r.URL.Path)
	}))
	defer orders.Close()
	instance := client.NewInstance("orders", "127.0.0.1", orders.Listener.Addr().(*net.TCPAddr).Port)
	registration, err := registry.StartRegistration(ctx, instance, client.RegistrationConfig{})
	check(err)
	defer registration.Close()

	discovery, err := registry.StartDiscovery(ctx, client.DiscoveryConfig{})
	check(err)
	defer discovery.Close()
	services := &http.Client{Transport: discovery.Transport()}
	response, err := services.Get("http://orders/order/42")
	check(err)
	defer response.Body.Close()
	_, err = io.Copy(os.Stdout, response.Body)
	check(err)
	// Output: this is /order/42
}

// A health check gives the status, and closing marks the instance DOWN before it cancels it.
func ExampleClient_StartRegistration() {
	registry, err := client.New(client.Config{Servers: []string{registryURL()}, Zone: "eu-west-1a"})
	check(err)

	instance := client.NewInstance("billing", "127.0.0.1", 8080)
	instance.Status = eureka.Starting
	instance.Lease = eureka.Lease{RenewalInterval: 5, Duration: 15}
	registration, err := registry.StartRegistration(context.Background(), instance, client.RegistrationConfig{
		Required: true,
		Health:   func(context.Context) (eureka.Status, error) { return eureka.Up, nil },
		OnStatus: func(previous, current eureka.Status) { fmt.Println(previous, "to", current) },
	})
	check(err)
	check(registration.SetMetadata("version", "1.4.2"))
	check(registration.Close())
	// Output:
	// STARTING to UP
	// UP to DOWN
}

// A listener hears of each change, and a look-up reads the local copy.
func ExampleDiscovery_Subscribe() {
	ctx := context.Background()
	registry, err := client.New(client.Config{Servers: []string{registryURL()}})
	check(err)
	discovery, err := registry.StartDiscovery(ctx, client.DiscoveryConfig{Apps: []string{"stock"}, Required: true})
	check(err)
	defer discovery.Close()

	changes := make(chan client.Change, 10)
	stop := discovery.Subscribe(func(refresh client.Refresh) {
		for _, change := range refresh.Changes {
			changes <- change
		}
	})
	defer stop()
	check(registry.Register(ctx, new(client.NewInstance("stock", "127.0.0.1", 8080))))

	change := <-changes
	fmt.Println(change.Kind, change.Instance.Key())
	for _, instance := range discovery.View().App("stock") {
		fmt.Println(instance.HostName, instance.Port.Number)
	}
	// Output:
	// registered STOCK/127.0.0.1:stock:8080
	// 127.0.0.1 8080
}

// An operator's tool drains an instance.
func ExampleClient_SetOverride() {
	ctx := context.Background()
	registry, err := client.New(client.Config{Servers: []string{registryURL()}})
	check(err)
	instance := client.NewInstance("search", "127.0.0.1", 8080)
	check(registry.Register(ctx, &instance))

	check(registry.SetOverride(ctx, instance.Key(), eureka.OutOfService))
	drained, err := registry.Instance(ctx, instance.Key())
	check(err)
	fmt.Println(drained.Status)
	// Output: OUT_OF_SERVICE
}
