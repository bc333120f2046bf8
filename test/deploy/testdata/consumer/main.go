// Consumer stands for another module: it registers an instance through the client package, and prints it as read back.
package main

import (
	"context"
	"fmt"
	"log"
	"os"

	"example.com/eurekad/client"
	"example.com/eurekad/eureka"
)

func main() {
	registry, err := client.New(client.Config{Servers: os.Args[1:]})
	if err != nil {
		log.Fatal(err)
	}
	in := eureka.Instance{
		App: "ORDERS", ID: "orders-1", HostName: "localhost", IPAddr: "127.0.0.1", Status: eureka.Up,
		DataCenter: eureka.DataCenter{Name: eureka.MyOwn},
	}
	if err := registry.Register(context.Background(), &in); err != nil {
		log.Fatal(err)
	}
	if in, err = registry.Instance(context.Background(), in.Key()); err != nil {
		log.Fatal(err)
	}
	fmt.Println(in.App, in.ID, in.Status)
}
