package client_test

import (
	"log"
	"os"
	"sync"
	"testing"

	"example.com/eurekad/test/harness"
)

var examplesCluster *harness.Cluster

// registryURL starts the real node against which the examples run.
var registryURL = sync.OnceValue(func() string {
	dir, err := os.MkdirTemp("", "eurekad-examples")
	if err == nil {
		examplesCluster, err = harness.NewCluster(dir, 1)
	}
	if err == nil {
		err = examplesCluster.Start()
	}
	if err != nil {
		log.Fatal(err)
	}
	return examplesCluster.Nodes[0].EurekaURL()
})

func TestMain(m *testing.M) {
	m.Run()
	if examplesCluster != nil {
		examplesCluster.Close()
		os.RemoveAll(examplesCluster.Dir)
	}
}
