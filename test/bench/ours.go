package main

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"example.com/eurekad/test/harness"
)

// option changes a cluster before its first start.
type option func(*group) error

func withFlags(flags ...string) option {
	return func(g *group) error {
		for _, node := range g.cluster.Nodes {
			node.Flags = append(node.Flags, flags...)
		}
		return nil
	}
}

// startEmpty starts our nodes, and leaves it to the caller to register the fleet.
func (b *bench) startEmpty(nodes int, f fleet, options ...option) (*group, error) {
	dir, err := os.MkdirTemp(b.dir, "")
	if err != nil {
		return nil, err
	}
	cluster, err := harness.NewCluster(dir, nodes, b.serverFlags...)
	if err != nil {
		return nil, err
	}
	g := &group{bench: b, name: "eurekad", cluster: cluster, fleet: f}
	for _, node := range cluster.Nodes {
		s := &server{api: node.API()}
		s.Address = strings.TrimPrefix(node.URL, "http://")
		g.servers = append(g.servers, s)
	}
	options = append(options, withFlags("--cluster-key-file", cluster.KeyFile)) // Admin commands need it on a lone node too.
	if b.profiles != "" {
		options = append(options, withFlags("--pprof"))
	}
	for _, apply := range options {
		if err := apply(g); err != nil {
			return nil, err
		}
	}
	if g.startUp, err = g.startNodes(); err != nil {
		g.close()
		return nil, err
	}
	return g, nil
}

// startOurs returns nodes that hold the fleet and have an empty delta. So as not to wait three minutes for that,
// it registers the fleet under a short delta retention, and then restarts the nodes without it.
func (b *bench) startOurs(nodes int, f fleet, options ...option) (*group, error) {
	const shortWindow = "--delta-retention=1s"
	g, err := b.startEmpty(nodes, f, append(options, withFlags(shortWindow))...)
	if err != nil {
		return nil, err
	}
	if err = g.fill(); err == nil {
		err = g.awaitEmptyDelta()
	}
	if err == nil {
		for _, node := range g.cluster.Nodes {
			node.Flags = slices.DeleteFunc(node.Flags, func(flag string) bool { return flag == shortWindow })
			err = errors.Join(err, node.Stop())
		}
	}
	if err == nil {
		g.restart, err = g.startNodes()
	}
	if err != nil {
		g.close()
		return nil, err
	}
	return g, nil
}

func (g *group) awaitEmptyDelta() error {
	time.Sleep(time.Second) // Reading the delta now would only make the node build one of the whole fleet.
	return harness.Poll(harness.Patience, func() error {
		count, err := countListed(g.servers[0].api.Get("apps/delta"))
		if count > 0 {
			return fmt.Errorf("the delta still has %d entries", count)
		}
		return err
	})
}

// startNodes starts the nodes that are not running, and returns how long it took until all were ready.
func (g *group) startNodes() (time.Duration, error) {
	start := time.Now()
	for i, node := range g.cluster.Nodes {
		if !node.Running() {
			if err := node.Start(); err != nil {
				return 0, err
			}
			g.servers[i].process = node.Process
		}
	}
	for i, node := range g.cluster.Nodes {
		for err := node.Ready(); err != nil; err = node.Ready() {
			if !node.Running() || time.Since(start) > 4*harness.Patience {
				return 0, fmt.Errorf("%s is not ready: %w\n%s", node.ID, err, harness.Tail(node.Log(), 10))
			}
			time.Sleep(5 * time.Millisecond)
		}
		g.servers[i].Down.Store(false)
	}
	return time.Since(start), nil
}

// base returns the URL under which a server has /eureka/ and /v1/.
func base(api harness.API) string { return strings.TrimSuffix(string(api), "/eureka/") }
