package main

import (
	"errors"
	"fmt"
	"math"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"sync"
	"time"

	"example.com/eurekad/cluster"
	"example.com/eurekad/httpapi/access"
	"example.com/eurekad/test/harness"
)

var notFileName = regexp.MustCompile(`[^A-Za-z0-9]+`)

// profile starts a CPU profile of each of our nodes, if profiles are wanted. Save waits for it, and adds a heap profile.
func (g *group) profile(row string) (save func() error) {
	if g.profiles == "" || g.cluster == nil || !g.wants(row) {
		return func() error { return nil }
	}
	var fetches sync.WaitGroup
	errs := make([]error, len(g.servers))
	for i, node := range g.cluster.Nodes {
		if g.servers[i].Down.Load() {
			continue
		}
		name := notFileName.ReplaceAllString(fmt.Sprintf("%s %s %d %s", g.suite, row, g.fleet.size, node.ID), "-")
		path, url := filepath.Join(g.profiles, name), base(g.servers[i].api)
		seconds := math.Ceil(g.lasting(briefRow).Seconds())
		fetches.Go(func() {
			errs[i] = errors.Join(g.download(url, fmt.Sprint("/debug/pprof/profile?seconds=", seconds), path+".cpu.prof"),
				g.download(url, "/debug/pprof/heap", path+".heap.prof"))
		})
	}
	return func() error {
		fetches.Wait()
		return errors.Join(errs...)
	}
}

// download saves what a node serves to holders of the cluster key.
func (g *group) download(url, target, path string) error {
	text, readErr := os.ReadFile(g.cluster.KeyFile)
	key, keyErr := cluster.ParseKey(string(text))
	if err := errors.Join(readErr, keyErr); err != nil {
		return err
	}
	reply := harness.Do(http.MethodGet, url+target, nil, access.ProofHeader+": "+access.Prove(key, time.Now(), http.MethodGet, target, nil))
	if err := reply.Want(http.StatusOK); err != nil {
		return err
	}
	return os.WriteFile(path, reply.Body, 0o644)
}
