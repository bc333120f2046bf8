//go:build stock

package goclient

import (
	"testing"

	"example.com/eurekad/client"
	"example.com/eurekad/test/harness"
)

func TestStock(t *testing.T) {
	// Eureka can cache a reply that a concurrent write has just made stale, by default for three minutes.
	stock := harness.StartStock(t, "--eureka.server.response-cache-auto-expiration-in-seconds=0")
	onAnyServer(t, "http://"+stock.Address, client.FromPoll)
}
