//go:build browser

package observe

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"strconv"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"example.com/eurekad/eureka"
	"example.com/eurekad/test/harness"
)

func awaitStatus(t *testing.T, api harness.API, in eureka.Instance, want eureka.Status) {
	t.Helper()
	harness.Eventually(t, func() error {
		got, err := api.Read(in.Key()).Instance()
		if err != nil {
			return err
		}
		return differ(got.Status, want)
	})
}

func (page *tab) act(action string) {
	page.t.Helper()
	page.click("[data-action=" + action + "]")
	page.click("dialog .primary")
	page.count("dialog[open]", 0)
}

func TestBrowserFollowsAnInstanceFromBirthToExpiry(t *testing.T) {
	c := harness.Start(t, 1)
	node, in := c.Nodes[0], lasting("orders", "one")
	page := openTab(t, node.URL)
	page.see("main", "Nothing is registered yet", node.EurekaURL(), "One voter")
	harness.Eventually(t, func() error { return differ(scrape(t, node)["eurekad_watchers"], 1) })
	page.value("window.notReloaded = true")

	register(t, node.API(), in)
	page.see("main", "ORDERS", "1 up")
	page.click("td.name a")
	page.click("td.name a[href*='id=one']")
	page.see("main", "Last renewed", "Registered")

	in.Lease.RenewalInterval = 1
	register(t, node.API(), in)
	page.visit("#/")
	page.click("a[href$='late=1']")
	page.see("main", "Late instances", "· late")
	page.click("td.name a")

	in.Lease = harness.ShortLease
	register(t, node.API(), in)
	page.see("main", "Its lease expired", "of silence")
	page.visit("#/")
	page.see(".digest", "one", "Expired")
	page.count(".plot .column", 1)
	expect(t, "the mark on the window", page.value("window.notReloaded"), true)
}

// The probe's reply stands in for a stranger's page, whose name has come to point at the node.
func TestBrowserReachesAnOpenNodeOnlyUnderAnAllowedName(t *testing.T) {
	node, in := harness.Start(t, 1, "--allowed-host", "eureka.example.com").Nodes[0], lasting("orders", "one")
	register(t, node.API(), in)
	named := func(name string) string { return strings.Replace(node.URL, "127.0.0.1", name, 1) }

	page := openTab(t, named("stranger.example.com")+"/healthz")
	for _, call := range []string{
		`'/eureka/apps'`,
		`'/eureka/apps', {headers: {'Accept-Language': '', 'Sec-Fetch-Mode': 'cors', 'User-Agent': 'Java'}, referrerPolicy: 'no-referrer'}`,
		`'/eureka/apps/ORDERS/one', {method: 'DELETE', headers: {'Accept-Language': ''}}`,
	} {
		page.value("(window.got = 0, fetch(%s).then(reply => window.got = reply.status))", call)
		page.await("403", "window.got")
	}

	page.do(chromedp.Navigate(named("eureka.example.com")))
	page.see("main", "ORDERS", "1 up")
}

// The proxy adds a prefix of its own to the node's base path.
func TestBrowserActsBehindAProxy(t *testing.T) {
	node := harness.Start(t, 1, "--base-path=/registry").Nodes[0]
	api, in := harness.API(node.URL+"/registry/eureka/"), lasting("orders", "a/b c+d?#%/status")
	register(t, api, in)
	target, err := url.Parse(node.URL)
	harness.Check(t, err)
	proxy := httptest.NewServer(http.StripPrefix("/tools", httputil.NewSingleHostReverseProxy(target)))
	t.Cleanup(proxy.Close)
	page := openTab(t, proxy.URL+"/tools/"+pageOf(in))

	page.click("[data-action=Drain]")
	page.see("dialog", "Drain this instance?", in.ID)
	page.press(kb.Escape)
	page.count("dialog[open]", 0)
	expect(t, "events after a question that was waved away", events(t, node.URL, ""), "[registered:"+in.ID+"]")

	page.act("Drain")
	awaitStatus(t, api, in, eureka.OutOfService)
	page.see("main", "An override sets it OUT_OF_SERVICE", "(dashboard)")
	page.act("Undrain")
	awaitStatus(t, api, in, eureka.Up)
	page.act("Deregister")
	page.see("main", "It was deregistered", "127.0.0.1")
	harness.Check(t, api.Read(in.Key()).Want(http.StatusNotFound))

	dots := lasting("orders", "..")
	register(t, api, dots)
	page.visit(pageOf(dots))
	page.act("Deregister")
	page.see("main", "It was deregistered")
}

func TestBrowserByKeyboard(t *testing.T) {
	api := harness.Start(t, 1).Nodes[0].API()
	in := lasting("orders", "one")
	in.Metadata = eureka.NewMetadata(map[string]string{"team": "Blue"})
	register(t, api, in, lasting("orders", "two"))
	page := openTab(t, string(api)+"../")
	page.see("main", "ORDERS")
	page.search("team=blue")
	page.see("h1", "team=blue")
	page.count("[data-action]", 1)
	for presses := 0; page.value("document.activeElement.dataset.action") != "Drain"; presses++ {
		if page.press(kb.Tab); presses > 20 {
			t.Fatal("the tab key does not reach the button")
		}
	}

	in.ID = "a-new-first-row"
	register(t, api, in)
	page.count("[data-action]", 2)
	page.press(kb.Enter) // The focus has stayed with its row.
	page.see("dialog", "one")
	page.press(kb.Tab + kb.Enter)
	awaitStatus(t, api, lasting("orders", "one"), eureka.OutOfService)
}

func TestBrowserRespectsRoles(t *testing.T) {
	node := harness.Start(t, 1, withUsers(t)).Nodes[0]
	api := harness.API(signedIn("admin", node.EurekaURL()))
	register(t, api, lasting("orders", "one"), lasting("billing", "two"))
	for user, buttons := range map[string]int{"reader": 0, "shop": 1, "admin": 2} {
		t.Run(user, func(t *testing.T) {
			page := openTab(t, signedIn(user, node.URL)+"/#/instances")
			page.see("body", user, "ORDERS", "BILLING")
			page.count("[data-action]", buttons)
		})
	}

	page := openTab(t, signedIn("shop", node.URL)+"/#/instances?app=ORDERS")
	page.act("Drain")
	page.see("main", "shop at 127.0.0.1")
	harness.Check(t, harness.Do(http.MethodPost, node.URL+"/v1/admin/expiry/pause?for=20m", nil, as("admin")).Want(http.StatusNoContent))
	page.see("#alerts", "Expiry is paused", "resumes in 20 min")

	page.click("[data-action=Undrain]")
	harness.Check(t, api.Cancel(eureka.NewKey("orders", "one")).Want(http.StatusOK))
	page.click("dialog .primary")
	page.see("dialog", "Refused: no such instance")
	page.picture("refused")
}

func TestBrowserShowsTheLossOfNodes(t *testing.T) {
	c := harness.Start(t, 3)
	leader := leaderOf(t, c)
	mine, other := c.Others(leader)[0], c.Others(leader)[1]
	register(t, mine.API(), lasting("orders", "one"))
	page := openTab(t, mine.URL)
	page.see("[data-key=Cluster]", "Healthy", "3 of 3 voters", "It can lose one", "strict")
	page.see("[data-key="+leader.ID+"]", "Leader")

	leader.Kill()
	page.see("#alerts", leader.ID+" is unreachable", "Losing one more would stop")
	page.see("[data-key="+leaderOf(t, c).ID+"]", "Leader")

	other.Kill()
	page.see("#alerts", "No quorum on "+mine.ID, "1 of 3 voters", "last known state")
	page.see("[data-key=Cluster]", "nothing expires without a leader")
	page.picture("no-quorum")
	page.visit("#/instances")
	page.count("[data-action]:disabled", 1)

	mine.Kill()
	page.see("#alerts", "This node does not answer")
	harness.Check(t, c.Start())
	register(t, mine.API(), lasting("orders", "two"))
	page.count("[data-action]:enabled", 2)
	page.see("#node", "Healthy")
}

func TestBrowserOnANodeThatNeverJoined(t *testing.T) {
	node := harness.Lay(t, 3).Nodes[0]
	harness.Check(t, node.Start())
	harness.Eventually(t, func() error { return get(node.URL + "/healthz").Want(http.StatusOK) })
	page := openTab(t, node.URL)
	page.see("#alerts", "No quorum on n1")
	page.see("main", "never had the cluster's state", "n2")
}

func TestBrowserShowsTheBridgeAndTheRegions(t *testing.T) {
	page := openTab(t, withLinks(t).URL)
	page.see("[data-key='Bridge to Eureka']", "Still renewing on Eureka: 0", "unreachable")
	page.see("[data-key='Remote regions']", "west", "synced")
	page.see("[data-key=Cluster]", "Leases renewed through the bridge are held")
	page.picture("links")
}

func TestBrowserKeepsTextAsText(t *testing.T) {
	node := harness.Start(t, 1).Nodes[0]
	const markup = `"><img src=x onerror=window.ran=1><script>window.ran=1</script>`
	in := lasting(markup, markup)
	in.HomePageURL, in.StatusPageURL, in.HealthCheckURL = "javascript:window.ran=1", " JaVa\tScript:window.ran=1", node.URL+"/healthz"
	in.SecureHealthCheckURL = "data:text/html," + markup
	in.Metadata = eureka.NewMetadata(map[string]string{"zone": markup, markup: markup, "__proto__": "plain"})
	register(t, node.API(), in)
	page := openTab(t, node.URL)
	for _, fragment := range []string{"#/", "#/history", "#/apps", "#/instances?q=" + url.QueryEscape("<img"), pageOf(in)} {
		before := page.value("document.title")
		if page.visit(fragment); fragment != "#/" {
			page.await("true", "document.title !== %q", before)
		}
		page.see("main", markup)
		page.count("main img, main script", 0)
	}
	page.see("main", in.HomePageURL, "__proto__")
	expect(t, "links", page.value(`[...document.querySelectorAll('main a:not([href^="#"])')].map(a => a.href)`), in.HealthCheckURL)
	page.act("Drain")
	awaitStatus(t, node.API(), in, eureka.OutOfService)
	expect(t, "the mark of the markup", page.value("window.ran"), "undefined")
}

func TestBrowserNeverDownloadsALargeRegistry(t *testing.T) {
	node := harness.Start(t, 1, "--log-level=warn").Nodes[0]
	registerMany(t, node.API(), *largeFleet, func(i int) eureka.Instance {
		in := lasting(fmt.Sprint("app-", i%2*i), fmt.Sprintf("host-%06d", i)) // one of half the fleet, and very many of one
		in.Metadata = eureka.NewMetadata(map[string]string{"zone": fmt.Sprint("zone-", i%3), "version": "2.14.1", "management.port": "8081"})
		return in
	})
	page := openTab(t, node.URL)
	page.see("main", "APP-0")
	t.Logf("with %d instances the overview was drawn after %s ms", *largeFleet, page.value("Math.round(performance.now())"))
	page.visit("#/instances?app=APP-0")
	page.see("main", "1–50 of")
	page.click("[data-key=next]")
	page.see("main", "51–100 of", "host-000100")
	page.search("host-001235")
	page.count("[data-action]", 1)

	largest, err := strconv.Atoi(page.value("Math.max(...performance.getEntriesByType('resource').map(r => r.decodedBodySize))"))
	if t.Logf("the largest reply had %d bytes", largest); err != nil || largest == 0 || largest > 32<<10 {
		t.Errorf("want replies of 32 KiB at most (%v)", err)
	}
}
