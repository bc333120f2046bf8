//go:build stock

package wire

import (
	"slices"
	"testing"

	"example.com/eurekad/test/harness"
)

// TestStock proves the recordings and their comparison against the server that they came from.
func TestStock(t *testing.T) {
	addresses := []string{harness.StartStock(t).Address}
	playScenarios(t, slices.DeleteFunc(load[scenario](t, "scenarios.json"), func(s scenario) bool {
		return slices.ContainsFunc(s.Steps, func(s step) bool { return s.Differs != "" })
	}), addresses)
	playClients(t, addresses)
}
