package observe

import (
	"fmt"
	"net/http"
	"os"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"example.com/eurekad/eureka"
	"example.com/eurekad/test/harness"
)

// scrape returns each series by its name and labels, as they are written.
func scrape(t *testing.T, n *harness.Node) map[string]float64 {
	t.Helper()
	reply, series := get(n.URL+"/metrics"), map[string]float64{}
	harness.Check(t, reply.Want(http.StatusOK))
	for line := range strings.Lines(string(reply.Body)) {
		if space := strings.LastIndexByte(line, ' '); strings.HasPrefix(line, "eurekad_") {
			value, err := strconv.ParseFloat(strings.TrimSpace(line[space:]), 64)
			harness.Check(t, err)
			series[line[:space]] = value
		}
	}
	return series
}

func awaitSeries(t *testing.T, n *harness.Node, want map[string]float64) {
	t.Helper()
	harness.Eventually(t, func() error {
		got := scrape(t, n)
		for name, value := range want {
			if found, there := got["eurekad_"+name]; !there || found != value {
				return fmt.Errorf("%s on %s is %v (present: %t), want %v", name, n.ID, found, there, value)
			}
		}
		return nil
	})
}

func TestMetricsFollowACluster(t *testing.T) {
	t.Parallel()
	c := harness.Start(t, 3)
	leader := leaderOf(t, c)
	follower := c.Others(leader)[0]
	up, down, silent := lasting("orders", "up"), lasting("orders", "down"), harness.Instance("orders", "silent")
	up.Lease.RenewalInterval, down.Lease.RenewalInterval, down.Status, silent.Lease = 4, 4, eureka.Down, harness.ShortLease
	register(t, follower.API(), up, down, silent)
	harness.Check(t, follower.API().Renew(up.Key()).Want(http.StatusOK))
	harness.Check(t, follower.API().Renew(eureka.NewKey("orders", "none")).Want(http.StatusNotFound))

	awaitSeries(t, follower, map[string]float64{
		`instances{status="UP"}`: 1, `instances{status="DOWN"}`: 1, `instances{status="STARTING"}`: 0, "revision": 4,
		`events_total{kind="registered"}`: 3, `events_total{kind="expired"}`: 1, "leader": 0, "has_leader": 1, "renewals_total": 0,
		`requests_total{code="200",operation="heartbeat"}`: 1, `requests_total{code="404",operation="heartbeat"}`: 1,
		`request_duration_seconds_count{operation="heartbeat"}`: 2,
	})
	awaitSeries(t, leader, map[string]float64{
		"leader": 1, "renewals_total": 1, "expected_renewals_per_second": 0.5, "late_leases": 2, `expiry_hold{reason="paused"}`: 0,
	})
	before := scrape(t, leader)
	for _, name := range []string{"commit_duration_seconds_sum", "disk_write_duration_seconds_sum", "elections_won_total"} {
		expect(t, name+" is positive", before["eurekad_"+name] > 0, true)
	}

	leader.Kill()
	next := leaderOf(t, c)
	awaitSeries(t, next, map[string]float64{"leader": 1, `member_reachable{member="` + leader.ID + `"}`: 0, `expiry_hold{reason="unreachable"}`: 1})
	expect(t, "the term has risen", scrape(t, next)["eurekad_term"] > before["eurekad_term"], true)

	harness.Check(t, c.Start())
	awaitSeries(t, leader, map[string]float64{"revision": 4, `events_total{kind="expired"}`: 0}) // A replay is no new expiry.
}

func TestNoLabelGrowsWithTheRegistry(t *testing.T) {
	t.Parallel()
	node := harness.Start(t, 1).Nodes[0]
	for i := range 3 {
		in := lasting(fmt.Sprint("marked", i), fmt.Sprint("marked", i))
		register(t, node.API(), in)
		node.API().Read(in.Key())
		get(node.URL + "/" + in.ID)
	}
	for series := range scrape(t, node) {
		if strings.Contains(strings.ToLower(series), "marked") {
			t.Error(series)
		}
	}
}

func TestRulesAndDocsNameRealMetrics(t *testing.T) {
	t.Parallel()
	node := withLinks(t)
	awaitSeries(t, node, map[string]float64{
		`region_reachable{region="west"}`: 1, `region_instances{region="west"}`: 1, `bridge_instances{renews_on="eureka"}`: 0,
	})
	text := string(get(node.URL + "/metrics").Body)
	name := regexp.MustCompile(`eurekad_[a-z_]+`)
	rules, err := os.ReadFile("../../deploy/prometheus/alerts.yml")
	harness.Check(t, err)
	manual, err := os.ReadFile("../../docs/monitoring.md")
	harness.Check(t, err)
	for _, used := range name.FindAllString(string(rules)+string(manual), -1) {
		if !regexp.MustCompile(used + `[ {]`).MatchString(text) {
			t.Errorf("no node has %s", used)
		}
	}
	for _, family := range regexp.MustCompile(`# TYPE (eurekad_\w+)`).FindAllStringSubmatch(text, -1) {
		if !strings.Contains(string(manual), "`"+family[1]) {
			t.Errorf("the manual lacks %s", family[1])
		}
	}
}
