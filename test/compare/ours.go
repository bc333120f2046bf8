package main

import (
	"fmt"
	"os"
	"slices"

	"example.com/eurekad/test/harness"
)

// ours is three eurekad nodes in one mode, with default settings otherwise.
type ours struct {
	*harness.Cluster
	network *harness.Network
	mode    string
}

func newOurs(dir, mode string) (*ours, error) {
	if err := os.Mkdir(dir, 0o700); err != nil {
		return nil, err
	}
	c, err := harness.NewCluster(dir, nodeCount)
	if err != nil {
		return nil, err
	}
	network, err := c.Proxy()
	return &ours{c, network, mode}, err
}

func (o *ours) api(node int) harness.API { return o.Nodes[node].API() }

func (o *ours) start(selfPreservation bool) error {
	for _, n := range o.Nodes {
		n.Flags = []string{"--consistency", o.mode, fmt.Sprint("--self-preservation=", selfPreservation)}
	}
	return o.Start()
}

func (o *ours) leader() (int, error) {
	n, err := o.Leader()
	return slices.Index(o.Nodes, n), err
}

func (o *ours) kill(node int)    { o.Nodes[node].Kill() }
func (o *ours) isolate(node int) { o.network.Isolate(o.Nodes[node]) }
func (o *ours) heal()            { o.network.Heal() }

func (o *ours) close() {
	o.Close()
	o.network.Close()
}
