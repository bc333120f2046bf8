package migrate

import (
	"fmt"
	"net/http"
	"net/netip"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"example.com/eurekad/eureka"
	"example.com/eurekad/server/bridge"
	"example.com/eurekad/test/harness"
)

// bridged starts a mock and a lone node that compares itself with it every second.
func bridged(t *testing.T, flags ...string) (*mock, *harness.Node) {
	t.Helper()
	t.Parallel()
	m := startMock(t)
	return m, harness.Start(t, 1, append([]string{"--bridge", m.url, "--bridge-interval", "1s"}, flags...)...).Nodes[0]
}

func instance(id string, lease ...eureka.Lease) eureka.Instance {
	in := harness.Instance("orders", id)
	in.Lease = append(lease, eureka.Lease{RenewalInterval: 30, Duration: 90})[0]
	return in
}

var shortLease = eureka.Lease{RenewalInterval: 1, Duration: 6}

func TestTheStartCopiesTheLivingBothWays(t *testing.T) {
	t.Parallel()
	m, c := startMock(t), harness.Start(t, 1)
	n, ours, live, drained, dead, cancelled := c.Nodes[0], instance("ours"), instance("live"), instance("drained"), instance("dead"), instance("cancelled")
	register(t, n.API(), ours)
	harness.Check(t, postBatch(n.API()).Want(http.StatusNotFound))
	harness.Check(t, eurekad(t, "migrate", "status", "--server", n.URL).Want(4, "--bridge"))
	harness.Check(t, n.Stop())

	drained.Status, drained.Override = eureka.OutOfService, eureka.OutOfService
	for _, in := range []eureka.Instance{live, drained, cancelled} {
		m.client(eureka.CallRegister, in)
	}
	dead.Lease.Registered = time.Now().Add(-time.Hour).UnixMilli()
	dead.Lease.Renewed = time.Now().Add(-10 * time.Second).UnixMilli() // so 100 s ago, within Eureka's doubled lease
	m.do(func() { m.instances[dead.Key()] = dead; m.cache = m.list() })
	m.client(eureka.CallCancel, cancelled)
	n.Flags = []string{"--bridge", m.url}
	harness.Check(t, c.Start())

	bridgeUntil(t, n, everCompared)
	shows(t, m.api(), ours.Key(), eureka.Up)
	if got, err := n.API().Registry(); err != nil || len(got) != 3 || got[live.Key()].Status != eureka.Up || got[drained.Key()].Status != eureka.OutOfService {
		t.Fatalf("the registry is %v, %v", got, err)
	}
	harness.Check(t, eurekad(t, "migrate", "status", "--check", "--server", n.URL).Want(1, "drained", "polling", "2 of 3"))
	harness.Check(t, eurekad(t, "migrate", "status", "--check", "--ignore-app", "orders", "--server", n.URL).Want(0, "Switch it off"))
	harness.Check(t, eurekad(t, "status", "--server", n.URL).Want(0, "2 on Eureka, 1 here", strings.TrimSuffix(m.url, "/eureka/")))

	done(t, func() harness.Reply { return n.API().DeleteOverride(drained.Key()) })
	shows(t, m.api(), drained.Key(), eureka.Up)
}

func TestAnInstanceThatCannotBeCopiedIsReported(t *testing.T) {
	m, n := bridged(t)
	bad := instance("bad")
	bad.Port.Number = 70000
	m.client(eureka.CallRegister, bad)
	harness.Eventually(t, func() error {
		return eurekad(t, "migrate", "status", "--check", "--server", n.URL).Want(1, "ORDERS/bad", "not a port number")
	})
}

func TestALateRegistrationDoesNotUndoACancel(t *testing.T) {
	m, n := bridged(t)
	for _, side := range []string{"eureka", "eurekad"} {
		in := instance("cancelled on " + side)
		late := m.client(eureka.CallRegister, in)
		replicate(t, n.API(), late)
		m.do(func() { m.cache = m.list() })
		if side == "eureka" {
			replicate(t, n.API(), m.client(eureka.CallCancel, in))
		} else {
			done(t, func() harness.Reply { return n.API().Cancel(in.Key()) })
		}
		lacks(t, m.api(), in.Key())
		// The 404 makes Eureka send the registration again.
		if got := replicate(t, n.API(), eureka.BatchItem{Call: eureka.CallHeartbeat, Key: in.Key()}, late); got[0] != http.StatusNotFound {
			t.Errorf("a heartbeat after the cancel got %d", got[0])
		}
		harness.Check(t, n.API().Read(in.Key()).Want(http.StatusNotFound))
		compared(t, n)
		harness.Check(t, n.API().Read(in.Key()).Want(http.StatusNotFound))
		lacks(t, m.api(), in.Key())

		replicate(t, n.API(), m.client(eureka.CallRegister, in)) // A new life, with the same timestamp.
		harness.Check(t, n.API().Read(in.Key()).Want(http.StatusOK))
	}

	removed := instance("removed before Eureka sent it")
	removed.Action = eureka.Deleted
	replicate(t, n.API(), eureka.BatchItem{Call: eureka.CallRegister, Key: removed.Key(), Instance: &removed})
	harness.Check(t, n.API().Read(removed.Key()).Want(http.StatusNotFound))
}

func TestAnInstanceMovesHereAndBack(t *testing.T) {
	m, n := bridged(t)
	in, itself := instance("mover"), harness.Instance("eureka", "itself")
	itself.Port.Number = int32(netip.MustParseAddrPort(strings.Split(m.url, "/")[2]).Port())
	replicate(t, n.API(), m.client(eureka.CallRegister, itself))
	first := m.client(eureka.CallRegister, in)
	replicate(t, n.API(), first)
	heartbeat, cancel := m.client(eureka.CallHeartbeat, in), m.client(eureka.CallCancel, in)

	in.LastDirty++
	register(t, n.API(), in)
	shows(t, m.api(), in.Key(), eureka.Up)
	if got := replicate(t, n.API(), first, heartbeat, cancel); !slices.Equal(got, []int{200, 409, 200}) {
		t.Errorf("the calls of its last life got %v", got)
	}
	harness.Check(t, n.API().Read(in.Key()).Want(http.StatusOK))
	harness.Eventually(t, func() error {
		return eurekad(t, "migrate", "status", "--check", "--server", n.URL).Want(0, "Switch it off")
	})

	done(t, func() harness.Reply { return n.API().Cancel(in.Key()) })
	lacks(t, m.api(), in.Key())
	in.LastDirty++
	replicate(t, n.API(), m.client(eureka.CallRegister, in), cancel) // in the order that Eureka's queue can give them
	harness.Check(t, n.API().Read(in.Key()).Want(http.StatusOK))
	bridgeUntil(t, n, func(s bridge.Status) bool { return s.Bridged == 2 && s.Direct == 0 })

	replicate(t, n.API(), m.client(eureka.CallCancel, in))
	harness.Check(t, n.API().Read(in.Key()).Want(http.StatusNotFound))
}

func TestEachSideExpiresItsOwn(t *testing.T) {
	m, n := bridged(t)
	ours, theirs := instance("ours", shortLease), instance("theirs", shortLease)
	register(t, n.API(), ours)
	replicate(t, n.API(), m.client(eureka.CallRegister, theirs), m.client(eureka.CallHeartbeat, theirs))
	shows(t, m.api(), ours.Key(), eureka.Up)

	lacks(t, m.api(), ours.Key())
	lacks(t, n.API(), theirs.Key())
	compared(t, n)
	m.client(eureka.CallRegister, theirs) // as a Eureka does that starts, and copies it from another
	compared(t, n)
	harness.Check(t, n.API().Read(theirs.Key()).Want(http.StatusNotFound))
	if got := m.received(theirs.Key()); len(got) > 0 {
		t.Errorf("Eureka was sent %v for an instance of its own", got)
	}

	m.client(eureka.CallHeartbeat, theirs) // It was not dead after all.
	shows(t, n.API(), theirs.Key(), eureka.Up)
}

func TestEurekasInstancesLiveOnWithoutItsBatches(t *testing.T) {
	m, n := bridged(t)
	in := instance("unreplicated", shortLease)
	m.client(eureka.CallRegister, in)
	go func() {
		for ; t.Context().Err() == nil; time.Sleep(300 * time.Millisecond) {
			m.client(eureka.CallHeartbeat, in)
		}
	}()
	shows(t, n.API(), in.Key(), eureka.Up)
	throughout(t, 10*time.Second, n.API(), in.Key(), http.StatusOK)

	in2 := in
	in2.Status = eureka.OutOfService
	m.client(eureka.CallSetOverride, in2)
	shows(t, n.API(), in.Key(), eureka.OutOfService)
	m.client(eureka.CallDeleteOverride, in)
	shows(t, n.API(), in.Key(), eureka.Up)
}

func TestEurekasInstancesAreHeldWhileItIsDown(t *testing.T) {
	m, n := bridged(t)
	ours, theirs := instance("ours", shortLease), instance("theirs", shortLease)
	replicate(t, n.API(), m.client(eureka.CallRegister, theirs))
	m.do(func() { m.down = true })
	register(t, n.API(), ours)

	lacks(t, n.API(), ours.Key())
	throughout(t, 2*time.Second, n.API(), theirs.Key(), http.StatusOK)
	bridgeUntil(t, n, func(s bridge.Status) bool { return !s.Peers[0].Reachable && strings.Contains(s.Peers[0].Error, "503") })
	lacks(t, n.API(), theirs.Key()) // after three leases
}

func TestANewLeaderSendsWhatTheLastCouldNot(t *testing.T) {
	t.Parallel()
	m := startMock(t)
	c := harness.Start(t, 3, "--bridge", m.url, "--bridge-interval", "1h")
	old := leader(t, c)
	api := c.Others(old)[0].API()
	cancelled, drained, restored, added, movedBack := instance("cancelled"), instance("drained"), instance("restored"), instance("added"), instance("moved back")
	register(t, api, cancelled, movedBack)
	replicate(t, api, m.client(eureka.CallRegister, drained), m.client(eureka.CallRegister, restored))
	done(t, func() harness.Reply { return api.Override(restored.Key(), eureka.OutOfService) })
	shows(t, m.api(), restored.Key(), eureka.OutOfService)
	shows(t, m.api(), movedBack.Key(), eureka.Up)
	shows(t, m.api(), cancelled.Key(), eureka.Up)

	m.do(func() { m.down = true })
	register(t, api, added)
	done(t, func() harness.Reply { return api.Cancel(cancelled.Key()) })
	done(t, func() harness.Reply { return api.Cancel(movedBack.Key()) })
	done(t, func() harness.Reply { return api.Override(drained.Key(), eureka.OutOfService) })
	done(t, func() harness.Reply { return api.DeleteOverride(restored.Key()) })
	movedBack.LastDirty++
	m.client(eureka.CallRegister, movedBack)
	old.Kill()
	m.do(func() { m.down = false })

	for _, side := range []harness.API{m.api(), api} {
		shows(t, side, added.Key(), eureka.Up)
		shows(t, side, drained.Key(), eureka.OutOfService)
		shows(t, side, restored.Key(), eureka.Up)
		shows(t, side, movedBack.Key(), eureka.Up)
		lacks(t, side, cancelled.Key())
	}
	if slices.Contains(m.received(movedBack.Key()), eureka.CallCancel) {
		t.Error("a live instance was cancelled on Eureka")
	}
}

func TestAFrozenPeerHoldsUpNeitherClientsNorOtherPeers(t *testing.T) {
	t.Parallel()
	frozen, healthy, thaw := startMock(t), startMock(t), make(chan struct{})
	frozen.do(func() { frozen.frozen = thaw })
	n := harness.Start(t, 1, "--bridge", frozen.url+", "+healthy.url).Nodes[0]
	const count = 20
	for range 10 {
		for i := range count {
			in := instance(fmt.Sprint(i))
			register(t, n.API(), in)
			done(t, func() harness.Reply { return n.API().Renew(in.Key()) })
		}
	}
	last := instance(fmt.Sprint(count - 1))
	shows(t, healthy.api(), last.Key(), eureka.Up)
	if status := bridgeUntil(t, n, func(s bridge.Status) bool { return !s.Peers[0].Reachable }); status.Peers[0].Queued > count {
		t.Errorf("%d places in the queue hold the news of %d instances", status.Peers[0].Queued, count)
	}
	close(thaw)
	shows(t, frozen.api(), last.Key(), eureka.Up)
}

func TestEurekasAnswersToHeartbeatsAreHeeded(t *testing.T) {
	m, n := bridged(t, "--bridge-interval", "1h")
	bridgeUntil(t, n, everCompared)
	in := instance("ours")
	register(t, n.API(), in)
	shows(t, m.api(), in.Key(), eureka.Up)

	m.do(func() { clear(m.instances) }) // Eureka has restarted.
	done(t, func() harness.Reply { return n.API().Renew(in.Key()) })
	shows(t, m.api(), in.Key(), eureka.Up)

	in.LastDirty, in.Status = in.LastDirty+1, eureka.Down
	m.client(eureka.CallRegister, in)
	done(t, func() harness.Reply { return n.API().Renew(in.Key()) })
	shows(t, n.API(), in.Key(), eureka.Down)
}

func TestABatchWritesOnlyWhatItsUserMay(t *testing.T) {
	users := filepath.Join(t.TempDir(), "users.yml")
	harness.Check(t, os.WriteFile(users, []byte(`
- {name: orders, password: secret, role: register, apps: [orders]}
- {name: reader, password: secret, role: read}`), 0o600))
	_, n := bridged(t, "--users-file", users)
	as := func(user string) harness.API {
		return harness.API(strings.Replace(n.EurekaURL(), "://", "://"+user+":secret@", 1))
	}
	harness.Check(t, postBatch(n.API()).Want(http.StatusUnauthorized))
	harness.Check(t, postBatch(as("reader")).Want(http.StatusForbidden))

	own, other := instance("1"), harness.Instance("billing", "1")
	got := replicate(t, as("orders"),
		eureka.BatchItem{Call: eureka.CallRegister, Key: own.Key(), Instance: &own},
		eureka.BatchItem{Call: eureka.CallRegister, Key: other.Key(), Instance: &other},
		eureka.BatchItem{Call: eureka.CallRegister, Key: own.Key(), Instance: &other},
		eureka.BatchItem{Call: "Promote", Key: own.Key()})
	if registry, err := as("reader").Registry(); !slices.Equal(got, []int{200, 403, 400, 400}) || len(registry) != 1 {
		t.Errorf("the statuses are %v, and the registry is %v, %v", got, registry, err)
	}
	harness.Check(t, harness.Do(http.MethodPost, string(as("orders"))+eureka.BatchPath, []byte("{")).Want(http.StatusBadRequest))
}

func TestABridgeToEurekadIsRefused(t *testing.T) {
	t.Parallel()
	c := harness.Lay(t, 1)
	n := c.Nodes[0]
	n.Flags = []string{"--bridge", strings.Replace(n.EurekaURL(), "://", "://user:hunter2@", 1)}
	harness.Check(t, c.Start())
	status := bridgeUntil(t, n, func(s bridge.Status) bool { return strings.Contains(s.Peers[0].Error, "only Eureka servers") })
	if strings.Contains(fmt.Sprint(status)+n.Log(), "hunter2") {
		t.Error("the password is in the status or the log")
	}
}

func TestBadFlagsAreNamedWithoutTheirPasswords(t *testing.T) {
	t.Parallel()
	for want, flags := range map[string][]string{
		"--bridge, URL 2":   {"--bridge", `http://127.0.0.1:1/eureka/,ftp://u:hunter2"@127.0.0.1`},
		"--bridge-interval": {"--bridge-interval", "0"},
		"a region's name":   {"--remote-region", "http://u:hunter2=@127.0.0.1:1"},
		`region "eu"`:       {"--remote-region", "eu=ftp://u:hunter2@127.0.0.1:1"},
		"a name is letters": {"--remote-region", "none=http://127.0.0.1:1"},
		`the region "us"`:   {"--remote-region", "eu=http://127.0.0.1:1", "--remote-region-apps", "us=orders"},
	} {
		out := eurekad(t, append([]string{"serve", "--http", harness.FreeAddress(), "--data-dir", t.TempDir()}, flags...)...)
		if err := out.Want(2, want); err != nil || strings.Contains(out.Stderr, "hunter2") {
			t.Errorf("%v: %s", err, out.Stderr)
		}
	}
}
