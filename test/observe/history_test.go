package observe

import (
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"os/exec"
	"strings"
	"testing"
	"time"

	"example.com/eurekad/eureka"
	"example.com/eurekad/fsm"
	"example.com/eurekad/httpapi/history"
	"example.com/eurekad/test/harness"
)

// events returns the kind and id of each event that a query finds.
func events(t *testing.T, root, query string) (found []string) {
	t.Helper()
	for _, e := range getJSON[history.Reply](t, root+"/v1/events?"+query).Events {
		found = append(found, string(e.Kind)+":"+e.ID)
	}
	return found
}

func TestHistoryTellsWhyAndByWhomAfterAChangeOfLeader(t *testing.T) {
	t.Parallel()
	c := harness.Start(t, 3, withUsers(t), "--log-format=json")
	var old *harness.Node
	harness.Eventually(t, func() error {
		for _, old = range c.Nodes {
			if getJSON[harness.View](t, old.URL+"/v1/cluster", as("reader")).Leader == old.ID {
				return nil
			}
		}
		return errors.New("no node leads")
	})
	follower := c.Others(old)[0]
	root, start := signedIn("reader", follower.URL), time.Now()
	silent := harness.Instance("orders", "silent")
	silent.Lease = harness.ShortLease
	register(t, harness.API(signedIn("shop", follower.EurekaURL())), lasting("orders", "cancelled"))
	harness.Check(t, harness.Do(http.MethodDelete, follower.EurekaURL()+"apps/orders/cancelled", nil, as("admin"), "DiscoveryIdentity-Name: deployer").Want(http.StatusOK))
	register(t, harness.API(signedIn("shop", follower.EurekaURL())), silent)
	harness.Eventually(t, func() error { return differ(events(t, root, "kind=expired"), "[expired:silent]") })

	before := getJSON[history.Reply](t, root+"/v1/events")
	expired, cancelled := before.Events[0], before.Events[2]
	expect(t, "who cancelled", cancelled.By, fsm.Actor{User: "admin", Address: "127.0.0.1", Agent: "deployer", Via: follower.ID})
	if cancelled.Time.Before(start.Truncate(time.Millisecond)) || cancelled.Time.After(expired.Time) || !strings.HasSuffix(expired.Detail, "s of silence") {
		t.Errorf("got %+v, and then %+v", cancelled, expired)
	}
	harness.Eventually(t, func() error { return logged(c, `"msg":"expired","app":"ORDERS","id":"silent"`, `"user":"admin"`) })

	old.Kill()
	for _, n := range c.Others(old) {
		harness.Check(t, n.WaitReady())
		expect(t, "the history on "+n.ID, getJSON[history.Reply](t, n.URL+"/v1/events", as("reader")), before)
	}
}

func logged(c *harness.Cluster, texts ...string) error {
	var all strings.Builder
	for _, n := range c.Nodes {
		all.WriteString(n.Log())
	}
	for _, text := range texts {
		if !strings.Contains(all.String(), text) {
			return fmt.Errorf("no node has logged %s", text)
		}
	}
	return nil
}

func TestHistoryFilters(t *testing.T) {
	t.Parallel()
	node := harness.Start(t, 1).Nodes[0]
	api, a := node.API(), lasting("orders", "a")
	register(t, api, a, lasting("orders", "Big b"), lasting("billing", "c"))
	harness.Check(t, api.Override(a.Key(), eureka.OutOfService).Want(http.StatusOK))
	harness.Check(t, harness.Do(http.MethodDelete, string(api)+"apps/orders/a", nil, "DiscoveryIdentity-Name: deployer").Want(http.StatusOK))

	for query, want := range map[string]string{
		"app=Billing":                             "[registered:c]",
		"app=billing&app=none&since=1H":           "[registered:c]",
		"app=orders&id=a":                         "[cancelled:a overridden:a registered:a]",
		"kind=Cancelled,+overridden&kind=expired": "[cancelled:a overridden:a]",
		"by=deployer":                             "[cancelled:a]",
		"by=127.0.0.1&limit=1":                    "[cancelled:a]",
		"q=bIG":                                   "[registered:Big b]",
		"before=3":                                "[registered:Big b registered:a]",
		"since=2999-01-01T00:00:00+02:00":         "[]",
	} {
		expect(t, query, events(t, node.URL, query), want)
	}
	expect(t, "more, at the limit", getJSON[history.Reply](t, node.URL+"/v1/events?limit=5").More, false)
	expect(t, "more, past the limit", getJSON[history.Reply](t, node.URL+"/v1/events?limit=4").More, true)
	for _, query := range []string{"kind=died", "since=yesterday", "limit=0", "limit=10001", "before=x"} {
		name, _, _ := strings.Cut(query, "=")
		if reply := get(node.URL + "/v1/events?" + query); reply.Status != http.StatusBadRequest || !strings.Contains(string(reply.Body), name) {
			t.Errorf("%s: got %d %s, want a 400 that names the parameter", query, reply.Status, reply.Body)
		}
	}
}

func TestHistoryIsBoundedAndSaysSo(t *testing.T) {
	t.Parallel()
	node := harness.Start(t, 1, "--log-level=warn").Nodes[0]
	register(t, node.API(), lasting("orders", "first"))
	expect(t, "a whole history is marked", getJSON[history.Reply](t, node.URL+"/v1/events").KeptSince.IsZero(), true)
	registerMany(t, node.API(), fsm.HistorySize, func(int) eureka.Instance { return lasting("orders", "again") })
	reply := getJSON[history.Reply](t, node.URL+"/v1/events?id=first")
	if len(reply.Events) > 0 || reply.KeptSince.IsZero() {
		t.Errorf("got %+v, want no event and the time of the oldest", reply)
	}
}

func TestEventsCommand(t *testing.T) {
	t.Parallel()
	c := harness.Start(t, 1)
	api, in := c.Nodes[0].API(), lasting("orders", "one\u009b31m")
	register(t, api, in, lasting("billing", "two"))
	harness.Check(t, api.Cancel(in.Key()).Want(http.StatusOK))
	command := func(args ...string) *exec.Cmd {
		return exec.Command(c.Binary, append([]string{"events", "--server", c.Nodes[0].URL}, args...)...)
	}

	out, err := command("orders").Output()
	harness.Check(t, err)
	var rows [][]string
	for line := range strings.Lines(string(out)) {
		rows = append(rows, strings.Fields(line)[1:])
	}
	expect(t, "the table", rows, `[[EVENT APP ID STATUS BY DETAIL] [registered ORDERS one\u009b31m UP 127.0.0.1 -] [cancelled ORDERS one\u009b31m UP 127.0.0.1 -]]`)

	out, err = command("orders", in.ID, "--json", "--kind=cancelled", "--since=1h", "--by=127.0.0.1").Output()
	harness.Check(t, err)
	var found []history.Event
	if harness.Check(t, json.Unmarshal(out, &found)); len(found) != 1 || found[0].Revision != 3 {
		t.Errorf("got %s, want the third event alone", out)
	}

	for _, flag := range []string{"--kind=died", "--since=then", "--limit=0"} {
		cmd := command(flag)
		out, _ := cmd.CombinedOutput()
		if name, _, _ := strings.Cut(flag, "="); cmd.ProcessState.ExitCode() != 2 || !strings.Contains(string(out), name) {
			t.Errorf("%s: got code %d and %q, want 2 and the flag's name", flag, cmd.ProcessState.ExitCode(), out)
		}
	}
}
