package migrate

import (
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"
	"testing"

	"example.com/eurekad/eureka"
	"example.com/eurekad/server/regions"
	"example.com/eurekad/test/harness"
)

// lists waits until a list has these instances, each APP/id, with each application once and the hash of them all.
func lists(t *testing.T, api harness.API, path, want string, headers ...string) {
	t.Helper()
	harness.Eventually(t, func() error {
		list, err := api.Get(path, headers...).List()
		var keys []string
		var counts eureka.Counts
		apps := map[string]bool{}
		for _, app := range list.Apps {
			apps[app.Name] = true
			for _, in := range app.Instances {
				keys = append(keys, in.Key().String())
				counts[in.Status]++
			}
		}
		if got := strings.Join(slices.Sorted(slices.Values(keys)), " "); err == nil && (got != want || list.Hash != counts.Hash() || len(apps) != len(list.Apps)) {
			err = fmt.Errorf("%s%s lists %q in %d applications with the hash %s, want %q", api, path, got, len(list.Apps), list.Hash, want)
		}
		return err
	})
}

func regionUntil(t *testing.T, n *harness.Node, want func(regions.RegionStatus) bool) {
	t.Helper()
	harness.Eventually(t, func() error {
		var status regions.Status
		if err := getJSON(n.URL+"/v1/regions", &status); err != nil || want(status.Regions[0]) {
			return err
		}
		return fmt.Errorf("the regions are %+v", status)
	})
}

func TestRegionsAreMergedOnlyWhenNamed(t *testing.T) {
	t.Parallel()
	eu, us := harness.Start(t, 1).Nodes[0], startMock(t)
	n := harness.Start(t, 1, "--remote-region", "EU="+eu.URL, "--remote-region", "us="+us.url,
		"--remote-region-apps", "us=orders, ledger", "--remote-region-interval", "1s").Nodes[0]
	register(t, n.API(), harness.Instance("orders", "local"), harness.Instance("orders", "twin"))
	register(t, eu.API(), harness.Instance("orders", "eu"), harness.Instance("billing", "eu"), harness.Instance("orders", "twin"))
	us.client(eureka.CallRegister, harness.Instance("orders", "us"))
	us.client(eureka.CallRegister, harness.Instance("private", "us"))

	const local, all = "ORDERS/local ORDERS/twin", "BILLING/eu ORDERS/eu ORDERS/local ORDERS/twin ORDERS/us"
	lists(t, n.API(), "apps?regions=US,%20eu,mars", all)
	lists(t, n.API(), "apps/delta?regions=eu,us", all, "Accept: application/xml")
	lists(t, n.API(), "apps?regions=us", local+" ORDERS/us")
	lists(t, n.API(), "vips/orders?regions=eu", "ORDERS/eu "+local)
	for _, path := range []string{"apps", "apps/delta", "apps?regions=", "apps?regions=mars", "vips/orders"} {
		lists(t, n.API(), path, local)
	}
	harness.Check(t, n.API().Get("apps/billing").Want(http.StatusNotFound))
	harness.Check(t, harness.Do(http.MethodGet, eu.URL+"/v1/regions", nil).Want(http.StatusNotFound))

	done(t, func() harness.Reply { return eu.API().Cancel(eureka.NewKey("billing", "eu")) })
	done(t, func() harness.Reply { return n.API().Cancel(eureka.NewKey("orders", "twin")) })
	lists(t, n.API(), "apps?regions=eu", "ORDERS/eu ORDERS/local ORDERS/twin")
	delta, err := n.API().Get("apps/delta?regions=eu").List()
	harness.Check(t, err)
	changes := harness.ByKey(delta)
	maps.DeleteFunc(changes, func(_ eureka.Key, in eureka.Instance) bool { return in.Action != eureka.Deleted })
	if _, gone := changes[eureka.NewKey("billing", "eu")]; !gone || len(changes) != 1 || delta.Hash != "UP_3_" {
		t.Errorf("the delta has the hash %s and deletes %v", delta.Hash, changes)
	}
}

func TestARegionThatIsDownKeepsItsCopy(t *testing.T) {
	t.Parallel()
	remote := harness.Start(t, 1)
	eu := remote.Nodes[0]
	c := harness.Start(t, 1, "--remote-region", "eu="+eu.URL, "--remote-region-interval", "1s")
	n := c.Nodes[0]
	register(t, eu.API(), harness.Instance("orders", "eu"))
	lists(t, n.API(), "apps?regions=eu", "ORDERS/eu")

	eu.Kill()
	regionUntil(t, n, func(r regions.RegionStatus) bool { return !r.Reachable && r.Error != "" && r.Instances == 1 })
	harness.Check(t, eurekad(t, "status", "--server", n.URL).Want(0, "REGION", "refused"))
	harness.Check(t, n.Stop())
	harness.Check(t, c.Start())
	register(t, n.API(), harness.Instance("orders", "local"))
	lists(t, n.API(), "apps?regions=eu", "ORDERS/eu ORDERS/local")

	harness.Check(t, remote.Start())
	done(t, func() harness.Reply { return eu.API().Cancel(eureka.NewKey("orders", "eu")) })
	lists(t, n.API(), "apps?regions=eu", "ORDERS/local")
	regionUntil(t, n, func(r regions.RegionStatus) bool { return r.Reachable })
}

func TestRegionsWithFallbackThatFollowEachOtherDoNotLoop(t *testing.T) {
	t.Parallel()
	a, b := harness.Lay(t, 1), harness.Lay(t, 1)
	eu, us := a.Nodes[0], b.Nodes[0]
	eu.Flags = []string{"--remote-region", "us=" + us.URL, "--remote-region-fallback", "--remote-region-interval", "1s"}
	us.Flags = []string{"--remote-region", "eu=" + eu.URL, "--remote-region-fallback", "--remote-region-interval", "1s"}
	harness.Check(t, a.Start())
	harness.Check(t, b.Start())
	billing := harness.Instance("billing", "eu")
	register(t, eu.API(), billing, harness.Instance("orders", "eu"))
	register(t, us.API(), harness.Instance("orders", "us"))
	lists(t, us.API(), "apps", "BILLING/eu ORDERS/eu ORDERS/us")
	lists(t, us.API(), "vips/orders", "ORDERS/eu ORDERS/us")
	lists(t, us.API(), "apps", "ORDERS/us", "DiscoveryIdentity-Name: "+eureka.ServerIdentity)
	for _, path := range []string{"apps/billing", "apps/billing/eu", "instances/eu"} {
		harness.Check(t, us.API().Get(path).Want(http.StatusOK))
	}
	if app, err := eureka.JSON.DecodeApplication(us.API().Get("apps/orders").Body); err != nil || len(app.Instances) != 1 || app.Instances[0].ID != "us" {
		t.Errorf("an application with a local instance is %v, %v", app, err)
	}
	if revision := us.API().Get("apps").Header.Get(eureka.RevisionHeader); revision != "" {
		t.Errorf("the revision %s invites a watch, which would miss the other region", revision)
	}

	harness.Check(t, eu.Stop()) // so that it fetches in full from a region that lists its instances
	harness.Check(t, a.Start())
	regionUntil(t, eu, func(r regions.RegionStatus) bool { return r.Reachable && r.Instances == 1 })
	done(t, func() harness.Reply { return eu.API().Cancel(billing.Key()) })
	for _, n := range []*harness.Node{eu, us} {
		lists(t, n.API(), "apps", "ORDERS/eu ORDERS/us")
	}
}
