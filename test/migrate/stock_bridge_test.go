//go:build stock

package migrate

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"example.com/eurekad/eureka"
	"example.com/eurekad/test/harness"
)

// startPeer starts a real Eureka that replicates to these URLs. Its cache is on, and trails by two seconds.
func startPeer(t *testing.T, stock *harness.Stock, peers ...string) {
	t.Helper()
	stock.Peers, stock.JavaFlags = peers, harness.QuickJava
	stock.Flags = append(stock.Flags,
		"--eureka.server.my-url="+stock.EurekaURL(), // or it takes every URL on its own host for itself
		"--eureka.server.peer-node-read-timeout-ms=3000", "--eureka.server.response-cache-update-interval-ms=2000",
		"--eureka.client.register-with-eureka=false", "--eureka.client.fetch-registry=false")
	harness.Check(t, stock.Start())
	harness.Own(t, stock.Process)
	harness.Check(t, stock.WaitReady())
}

// fleet is Spring services, each of which is a consumer of all.
type fleet struct {
	mu       sync.Mutex
	services []*harness.Spring // those that everybody has seen, and that are not being stopped
	checks   int
}

func (f *fleet) missing(consumers, wanted []*harness.Spring) (err error) {
	for _, consumer := range consumers {
		seen, err := consumer.Seen()
		for _, s := range wanted {
			if err == nil && seen[s.Key()] != eureka.Up {
				err = fmt.Errorf("%s misses %s; it sees %v", consumer.Key(), s.Key(), seen)
			}
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// watch fails the test if a consumer ever misses a live instance.
func (f *fleet) watch(t *testing.T) (stop func()) {
	stopped := make(chan struct{})
	var watcher sync.WaitGroup
	watcher.Go(func() {
		for {
			select {
			case <-stopped:
				return
			case <-time.After(100 * time.Millisecond):
			}
			f.mu.Lock()
			err := f.missing(f.services, f.services)
			f.checks++
			if f.mu.Unlock(); err != nil {
				t.Error(err)
				return
			}
		}
	})
	return func() { close(stopped); watcher.Wait() }
}

func (f *fleet) start(t *testing.T, name string, urls []string) *harness.Spring {
	t.Helper()
	s := harness.StartSpring(t, name, urls)
	all := append(slices.Clone(f.services), s)
	harness.Eventually(t, func() error { return f.missing(all, all) })
	f.mu.Lock()
	defer f.mu.Unlock()
	f.services = all
	return s
}

// move replaces a service with one that uses other URLs, as a rolling deployment does.
func (f *fleet) move(t *testing.T, old *harness.Spring, urls []string) *harness.Spring {
	t.Helper()
	moved := f.start(t, old.Name, urls)
	f.mu.Lock()
	f.services = slices.DeleteFunc(f.services, func(s *harness.Spring) bool { return s == old })
	f.mu.Unlock()
	harness.Check(t, old.Stop())
	for _, consumer := range f.services {
		harness.Eventually(t, func() error {
			seen, err := consumer.Seen()
			if _, still := seen[old.Key()]; still {
				return fmt.Errorf("%s still sees %s", consumer.Key(), old.Key())
			}
			return err
		})
		harness.Check(t, consumer.Call(old.Name))
	}
	return moved
}

// TestStockMigration is the steps of docs/migration.md.
func TestStockMigration(t *testing.T) {
	stock := harness.NewStock(t.TempDir())
	c := harness.Lay(t, 3, "--bridge", stock.EurekaURL())
	startPeer(t, stock, c.EurekaURLs()...)
	oldSide, newSide := []string{stock.EurekaURL()}, c.EurekaURLs()
	status := func(wantCode int, want string) {
		t.Helper()
		var out harness.Outcome
		harness.Eventually(t, func() error {
			out = eurekad(t, "migrate", "status", "--check", "--server", strings.Join(newSide, ","))
			return out.Want(wantCode, want)
		})
		t.Log("\n" + out.Stdout)
	}

	f := new(fleet)
	orders, billing := f.start(t, "orders", oldSide), f.start(t, "billing", oldSide)
	defer f.watch(t)()
	harness.Check(t, c.Start())
	status(1, "2 of 2")

	orders = f.move(t, orders, newSide)
	status(1, "1 of 2")

	killed := leader(t, c)
	killed.Kill()
	time.Sleep(22 * time.Second) // Eureka's doubled lease, in which both sides must keep hearing of the other's instance.
	orders = f.move(t, orders, oldSide)
	status(1, "2 of 2")
	harness.Check(t, c.Start()) // Eureka now sends the killed node all that it missed.

	billing = f.move(t, billing, newSide)
	orders = f.move(t, orders, newSide)
	status(0, "Switch it off")

	harness.Check(t, stock.Stop())
	for _, n := range c.Nodes {
		harness.Check(t, n.Stop())
		n.Flags = nil
		harness.Check(t, c.Start())
	}
	time.Sleep(12 * time.Second) // more than a lease
	harness.Check(t, orders.Call("billing"))
	harness.Check(t, billing.Call("orders"))
	if registry, err := killed.API().Registry(); err != nil || len(registry) != 2 {
		t.Errorf("the registry is %v, %v; want the two live instances", registry, err)
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	t.Logf("every consumer saw every live instance in %d checks", f.checks)
}

func TestStockSharesEveryCall(t *testing.T) {
	users := filepath.Join(t.TempDir(), "users.yml")
	harness.Check(t, os.WriteFile(users, []byte("- {name: peer, password: secret, role: register}"), 0o600))
	stock := harness.NewStock(t.TempDir())
	n := harness.Start(t, 1, "--bridge", stock.EurekaURL(), "--bridge-interval", "1h", "--users-file", users).Nodes[0]
	n = &harness.Node{URL: strings.Replace(n.URL, "://", "://peer:secret@", 1)}
	startPeer(t, stock, n.EurekaURL())
	bridgeUntil(t, n, everCompared)

	sides := map[string]harness.API{"eureka": stock.API(), "eurekad": n.API()}
	for home, registry := range sides {
		for place, operator := range sides {
			t.Run(fmt.Sprintf("an instance on %s and an operator on %s", home, place), func(t *testing.T) {
				t.Parallel()
				in := harness.Instance("orders", home+":"+place)
				both := func(status eureka.Status, team string) {
					t.Helper()
					for _, side := range sides {
						harness.Eventually(t, func() error {
							if got := shows(t, side, in.Key(), status).Metadata.Get("team"); got != team {
								return fmt.Errorf("%s has the team %q, want %q", side, got, team)
							}
							return nil
						})
					}
				}
				register(t, registry, in)
				both(eureka.Up, "")
				done(t, func() harness.Reply { return operator.Override(in.Key(), eureka.OutOfService) })
				both(eureka.OutOfService, "")
				done(t, func() harness.Reply { return registry.Renew(in.Key()) })
				done(t, func() harness.Reply { return operator.SetMetadata(in.Key(), "team", "blue") })
				both(eureka.OutOfService, "blue")
				done(t, func() harness.Reply {
					return harness.Do(http.MethodDelete, string(operator)+harness.Path(in.Key())+"/status?value=UP", nil)
				})
				both(eureka.Up, "blue")
				done(t, func() harness.Reply { return operator.Cancel(in.Key()) })
				for _, side := range sides {
					lacks(t, side, in.Key())
				}
				for _, side := range sides {
					throughout(t, 2*time.Second, side, in.Key(), http.StatusNotFound)
				}
			})
		}
	}
}

// Eureka is not given our URL here, and in self-preservation it lists the dead for ever.
func TestStockIsPolledUntilItReplicates(t *testing.T) {
	stock := harness.NewStock(t.TempDir())
	startPeer(t, stock)
	live, dead := harness.Instance("orders", "live"), harness.Instance("orders", "dead")
	live.Lease, dead.Lease = eureka.Lease{RenewalInterval: 1, Duration: 8}, eureka.Lease{RenewalInterval: 1, Duration: 8}
	c := harness.Lay(t, 1, "--bridge", stock.EurekaURL(), "--bridge-interval", "1s")
	register(t, stock.API(), live, dead)
	stock.API().Renew(dead.Key())
	keepRenewing(t, stock.API(), live.Key())
	harness.Check(t, c.Start()) // Only now: a list that Eureka builds during a registration can stay in its cache without it.
	n := c.Nodes[0]

	shows(t, n.API(), live.Key(), eureka.Up)
	shows(t, n.API(), dead.Key(), eureka.Up)
	lacks(t, n.API(), dead.Key())
	throughout(t, 5*time.Second, n.API(), dead.Key(), http.StatusNotFound)
	throughout(t, 8*time.Second, n.API(), live.Key(), http.StatusOK)
	shows(t, stock.API(), dead.Key(), eureka.Up)
	if got := strings.Count(n.Log(), "msg=registered"); got != 2 {
		t.Errorf("there were %d registrations, want one of each instance", got)
	}
}
