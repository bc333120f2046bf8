package wire

import (
	"strings"
	"testing"

	"example.com/eurekad/test/harness"
)

type scenario struct {
	Name, Rule string
	Apps       []string
	Steps      []step
}

type step struct {
	Request request
	Expect  expectation
	Differs string // what stock does, where we differ on purpose
}

func TestScenarios(t *testing.T) {
	t.Parallel()
	playScenarios(t, load[scenario](t, "scenarios.json"), threeNodes(t))
}

func threeNodes(t *testing.T) (addresses []string) {
	for _, n := range harness.Start(t, 3).Nodes {
		addresses = append(addresses, strings.TrimPrefix(n.URL, "http://"))
	}
	return addresses
}

// playScenarios sends each step to the next server. It goes on after a failure, so that each scenario cleans up.
func playScenarios(t *testing.T, scenarios []scenario, addresses []string) {
	for _, s := range scenarios {
		t.Run(s.Name, func(t *testing.T) {
			for k, step := range s.Steps {
				for _, problem := range step.play(addresses[k%len(addresses)], s.Apps) {
					t.Errorf("step %d, %s %s: %s", k, step.Request.Method, step.Request.Path, problem)
				}
			}
			if t.Failed() {
				t.Log("the rule:", s.Rule)
			}
		})
	}
}

func (s step) play(address string, apps []string) (problems []string) {
	got, err := s.Request.send(address)
	if err != nil {
		return []string{err.Error()}
	}
	return s.Expect.compare(got, normalizer{s.Request.Path, apps, func() string { return countedHash(address) }})
}
