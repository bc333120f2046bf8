package main

import (
	"bytes"
	"fmt"
	"net/http"

	"example.com/eurekad/eureka"
	"example.com/eurekad/test/bench/load"
	"example.com/eurekad/test/harness"
)

var bridgeFeatures = []feature{
	{"eurekad migrate status", command("migrate", "status")},
	{"batch of up to 250 heartbeats from Eureka", func(g *group, name string) sample {
		return g.briefly(name, heartbeatBatches(g.fleet), load.Plan{Connections: 8})
	}},
	{"heartbeat, passed on to Eureka", func(g *group, name string) sample { return g.briefly(name, heartbeat(g), load.Plan{}) }},
	{"register, passed on to Eureka", func(g *group, name string) sample { return g.briefly(name, register(g), load.Plan{}) }},
}

// bridge starts an empty node beside a Eureka that holds the fleet.
func (b *bench) bridge() error {
	if b.noStock {
		b.printf("Left out: this needs Eureka.\n\n")
		return nil
	}
	f := newFleet(b.scaled(10_000))
	stock, err := b.startStock(1, f)
	if err != nil {
		return err
	}
	defer stock.close()
	g, err := b.startEmpty(1, f, withFlags("--bridge", string(stock.servers[0].api)))
	if err != nil {
		return err
	}
	defer g.close()
	copied := load.Repeat(1, func(int) (int, error) {
		return 0, harness.Poll(stock.patience, func() error { return fullList()(g).check(g.servers[0].api) })
	})
	if copied.FirstError != nil {
		return copied.FirstError
	}
	b.printf("%s instances, all copied from Eureka %s after the node's start. CPU and memory are ours alone.\n\n",
		number(float64(f.size)), latency(g.startUp+copied.Elapsed))
	g.printFeatures(bridgeFeatures)
	return nil
}

// heartbeatBatches renews the fleet as a Eureka peer does.
func heartbeatBatches(f fleet) work {
	size := min(250, f.size) // Eureka's largest batch
	body := func(batch int) []byte {
		b := []byte(`{"replicationList":[`)
		for i := range size {
			m := f.member(batch*size + i)
			b = fmt.Appendf(b, `{"appName":%q,"id":%q,"lastDirtyTimestamp":%d,"status":"UP","action":"Heartbeat"},`, m.App, m.ID, m.started)
		}
		return append(b[:len(b)-1], "]}"...)
	}
	return work{
		source: load.Cycle(f.size/size, func(batch int) load.Request { return f.post("/eureka/"+eureka.BatchPath, body(batch), http.StatusOK) }),
		check: func(api harness.API) error {
			reply := harness.Do(http.MethodPost, string(api)+eureka.BatchPath, body(0))
			if reply.Status == http.StatusOK && bytes.Count(reply.Body, []byte(`"statusCode":200`)) != size {
				return fmt.Errorf("a batch of %d heartbeats got %.200s", size, reply.Body)
			}
			return reply.Want(http.StatusOK)
		},
	}
}
