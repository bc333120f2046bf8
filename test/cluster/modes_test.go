package cluster

import (
	"cmp"
	"fmt"
	"net/http"
	"testing"
	"time"

	"example.com/eurekad/eureka"
	"example.com/eurekad/test/harness"
)

// choices is what a request can ask for. The empty one leaves it to the node's flag.
var choices = []string{"", "strict", "available", "local"}

func choose(mode string) []string {
	if mode == "" {
		return nil
	}
	return []string{eureka.ConsistencyHeader + ": " + mode}
}

func TestModesWithTwoNodesDown(t *testing.T) {
	t.Parallel()
	for _, test := range []struct {
		mode        string
		survivorLed bool
	}{{"strict", true}, {"available", true}, {"available", false}, {"local", false}} {
		t.Run(test.mode, func(t *testing.T) {
			t.Parallel()
			c := harness.Start(t, 3, "--consistency", test.mode)
			f := startFleet(t, c, 4)
			survivor := leader(t, c)
			if !test.survivorLed {
				survivor = c.Others(survivor)[0]
			}
			acknowledged(t, func() harness.Reply { return survivor.API().Override(f[0].key, eureka.OutOfService) })
			state := list(t, survivor, "apps", choose("strict")...)
			for _, choice := range choices {
				got := map[string]string{"strict": "strict", "available": "strict", "local": "local"}[cmp.Or(choice, test.mode)]
				harness.Eventually(t, func() error { return served(survivor.API().Get("apps", choose(choice)...), got, state) })
			}

			for _, n := range c.Others(survivor) {
				n.Kill()
			}
			back := time.After(fleetLease + time.Second)
			checkAlone(t, survivor, test.mode, state, f[1].key)

			survivor.Kill()
			harness.Check(t, survivor.Start())
			harness.Eventually(t, func() error { return probe(survivor, "/healthz").Want(http.StatusOK) })
			checkAlone(t, survivor, test.mode, state, f[1].key)

			<-back
			f.survivesOutage(t, c)
		})
	}
}

// checkAlone checks every kind of answer of a node that has no quorum.
func checkAlone(t *testing.T, n *harness.Node, mode string, state instances, key eureka.Key) {
	t.Helper()
	api := n.API()
	for _, choice := range choices {
		for _, path := range []string{"apps", "apps/delta"} { // Every change is recent, so the two list the same.
			if reply := api.Get(path, choose(choice)...); cmp.Or(choice, mode) == "strict" {
				wantRefusal(t, reply)
			} else {
				harness.Check(t, served(reply, "local", state))
			}
		}
	}
	wantRefusal(t, api.Renew(key))
	// A refused write may still take effect later, so these are about an instance of their own.
	stranger := harness.Instance("stranger", "one")
	for _, write := range writes {
		harness.Check(t, write.do(api, stranger).Want(http.StatusServiceUnavailable))
	}

	reads := http.StatusOK
	if mode == "strict" {
		reads = http.StatusServiceUnavailable
	}
	harness.Check(t, probe(n, "/readyz").Want(http.StatusServiceUnavailable))
	harness.Check(t, probe(n, "/readyz?reads").Want(reads))
	harness.Check(t, probe(n, "/healthz").Want(http.StatusOK))
	if view, err := n.View(); err != nil || view.Leader != "" || len(view.Members) != 3 {
		t.Errorf("got %+v and %v, want three members and no leader", view, err)
	}
}

// An empty list would erase the clients' caches.
func TestNodeThatNeverHadTheStateRefusesEveryMode(t *testing.T) {
	t.Parallel()
	n := harness.Lay(t, 3, "--consistency", "local").Nodes[0]
	harness.Check(t, n.Start())
	harness.Eventually(t, func() error { return probe(n, "/healthz").Want(http.StatusOK) })
	for _, choice := range choices {
		wantRefusal(t, n.API().Get("apps", choose(choice)...))
	}
	harness.Check(t, probe(n, "/readyz?reads").Want(http.StatusServiceUnavailable))
}

func probe(n *harness.Node, path string) harness.Reply {
	return harness.Do(http.MethodGet, n.URL+path, nil)
}

// served returns an error unless a reply lists this state, and says that it got this mode.
func served(reply harness.Reply, mode string, state instances) error {
	list, err := reply.List()
	if err != nil {
		return err
	}
	if got := reply.Header.Get(eureka.ConsistencyHeader); got != mode || reply.Header.Get(eureka.RevisionHeader) == "" {
		return fmt.Errorf("want the mode %s and a revision, got %v", mode, reply.Header)
	}
	return content(list).equal(state)
}

// wantRefusal expects a 503 that sends clients on to another node.
func wantRefusal(t *testing.T, reply harness.Reply) {
	t.Helper()
	harness.Check(t, reply.Want(http.StatusServiceUnavailable))
	if len(reply.Body) > 0 || reply.Header.Get("Retry-After") != "" || reply.Header.Get(eureka.ErrorHeader) == "" {
		t.Errorf("want no body, no Retry-After and the cause in a header, got %q and %v", reply.Body, reply.Header)
	}
}
