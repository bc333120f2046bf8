//go:build realclients

package goclient

import (
	"fmt"
	"io"
	"net/http"
	"testing"

	"example.com/eurekad/client"
	"example.com/eurekad/test/harness"
)

func TestGoAndSpringFindAndCallEachOther(t *testing.T) {
	cluster := harness.Start(t, 3)
	c := connect(t, client.Config{}, cluster.EurekaURLs()...)
	port := serve(t, func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, "hello from gopher") })
	registration := announce(t, c, client.NewInstance("gopher", "127.0.0.1", port))
	services := &http.Client{Transport: discover(t, c, client.DiscoveryConfig{}).Transport()}
	callSpring := func() any {
		response, err := services.Get("http://greeter/hello")
		if err != nil {
			return err
		}
		defer response.Body.Close()
		body, _ := io.ReadAll(response.Body)
		return string(body)
	}

	spring := harness.StartSpring(t, "greeter", cluster.EurekaURLs())
	await(t, "hello from greeter", callSpring)
	harness.Eventually(t, func() error { return spring.Call("gopher") })

	harness.Check(t, registration.Close())
	await(t, "503", func() any { return harness.Do(http.MethodGet, spring.URL()+"/call/gopher", nil).Status })
	harness.Check(t, spring.Stop())
	await(t, `Get "http://greeter/hello": no instance is available: greeter`, callSpring)
}
