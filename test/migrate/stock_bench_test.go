//go:build stock

package migrate

import (
	"fmt"
	"net/http"
	"slices"
	"testing"

	"example.com/eurekad/eureka"
	"example.com/eurekad/server/bridge"
	"example.com/eurekad/test/harness"
)

// BenchmarkBridge times a new node's copy of a real Eureka, and then batches of heartbeats as large as Eureka's.
func BenchmarkBridge(b *testing.B) {
	stock := harness.StartStock(b)
	var heartbeats []eureka.BatchItem
	for _, size := range []int{250, 10_000} {
		var registrations []eureka.BatchItem
		for i := len(heartbeats); i < size; i++ {
			in := harness.Instance(fmt.Sprint("app-", i%500), fmt.Sprint(i))
			in.Lease.Duration = 3600
			registrations = append(registrations, eureka.BatchItem{Call: eureka.CallRegister, Key: in.Key(), Instance: &in})
			heartbeats = append(heartbeats, eureka.BatchItem{Call: eureka.CallHeartbeat, Key: in.Key(), LastDirty: in.LastDirty})
		}
		for batch := range slices.Chunk(registrations, 250) {
			harness.Check(b, postBatch(stock.API(), batch...).Want(http.StatusOK))
		}
		start := func(b *testing.B) *harness.Node {
			n := harness.Start(b, 1, "--bridge", stock.EurekaURL()).Nodes[0]
			harness.Eventually(b, func() error {
				var status bridge.Status
				if err := getJSON(n.URL+"/v1/bridge", &status); err != nil || status.Bridged == size {
					return err
				}
				return fmt.Errorf("the bridge is %+v", status)
			})
			return n
		}
		b.Run(fmt.Sprint("copy/instances=", size), func(b *testing.B) {
			for b.Loop() {
				start(b).Kill()
			}
		})
		b.Run(fmt.Sprint("batch/instances=", size), func(b *testing.B) {
			api := start(b).API()
			for b.Loop() {
				harness.Check(b, postBatch(api, heartbeats[:250]...).Want(http.StatusOK))
			}
		})
	}
}
