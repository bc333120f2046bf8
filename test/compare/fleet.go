package main

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"time"

	"example.com/eurekad/eureka"
	"example.com/eurekad/test/harness"
)

const (
	fleetSize      = 60
	leaseIntervals = 3 // as Eureka's 90 s is to its 30 s

	liveApp, deadApp, probeApp = "LIVE", "DEAD", "PROBE"
)

func (r *run) instance(app, id string) eureka.Instance {
	in, seconds := harness.Instance(app, id), int32(r.interval/time.Second)
	in.Lease = eureka.Lease{RenewalInterval: seconds, Duration: leaseIntervals * seconds}
	return in
}

// live does as Eureka's Java client does: it keeps to one node until that fails, and registers again after a 404.
func (r *run) live(ctx context.Context, number int) {
	in, node := r.instance(liveApp, fmt.Sprint(number)), number%nodeCount
	sleep(ctx, r.interval*time.Duration(number)/fleetSize)
	for due := time.Now(); sleep(ctx, time.Until(due)); due = due.Add(r.interval) {
		if r.silent.Load() && number%2 == 0 {
			continue
		}
		for range nodeCount {
			reply := r.cluster.api(node).Renew(in.Key())
			if reply.Status == http.StatusNotFound {
				reply = r.cluster.api(node).Register(in)
			}
			if reply.Status/100 == 2 {
				break
			}
			node = next(node)
		}
	}
}

// doom registers an instance through each node, which renews once and dies. Its id begins with the number of the act.
func (r *run) doom(act int) error {
	for node := range nodeCount {
		in := r.instance(deadApp, fmt.Sprint(act, "-", node))
		api := r.cluster.api(node)
		err := harness.Poll(harness.Patience, func() error {
			return cmp.Or(api.Register(in).Want(http.StatusNoContent), api.Renew(in.Key()).Want(http.StatusOK))
		})
		if err != nil {
			return err
		}
	}
	return nil
}
