//go:build realclients

package observe

import (
	"bytes"
	"encoding/json"
	"fmt"
	"html"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"example.com/eurekad/eureka"
	"example.com/eurekad/test/harness"
)

// Every target is dropped, so that Prometheus lists its labels and scrapes nothing.
const bothDiscoveries = `
scrape_configs:
- job_name: eureka
  eureka_sd_configs: [{server: "%[1]s/eureka", refresh_interval: 1s}]
  relabel_configs: [{action: drop}]
- job_name: http
  http_sd_configs: [{url: "%[1]s/v1/prometheus", refresh_interval: 1s}]
  relabel_configs: [{action: drop}]
`

func TestPrometheusFindsTheSameLabelsBothWays(t *testing.T) {
	node := harness.Start(t, 1).Nodes[0]
	odd := lasting("odd & co", "a/b <c>")
	odd.HostName, odd.Status, odd.Metadata = "::1", eureka.Starting, eureka.NewMetadata(map[string]string{"query": `a&b<"c">`})
	register(t, node.API(), fullInstance("full"), lasting("orders", "plain"), odd)

	dir, address := t.TempDir(), harness.FreeAddress()
	config := filepath.Join(dir, "prometheus.yml")
	harness.Check(t, os.WriteFile(config, fmt.Appendf(nil, bothDiscoveries, node.URL), 0o600))
	harness.Spawn(t, exec.Command("prometheus", "--config.file", config, "--storage.tsdb.path", dir, "--web.listen-address", address))

	var found struct {
		Data struct {
			DroppedTargets []struct{ DiscoveredLabels map[string]string }
		}
	}
	harness.Eventually(t, func() error {
		if err := json.Unmarshal(get("http://"+address+"/api/v1/targets").Body, &found); err != nil {
			return err
		}
		return differ(len(found.Data.DroppedTargets), 6)
	})
	byJob := map[string]map[string]map[string]string{"eureka": {}, "http": {}}
	for _, target := range found.Data.DroppedTargets {
		labels := target.DiscoveredLabels
		byJob[labels["job"]][labels["instance"]] = labels
		for name, value := range labels {
			if labels["job"] == "eureka" && strings.Contains(name, "_metadata_") { // It leaves XML's entities in these.
				labels[name] = html.UnescapeString(value)
			}
		}
		maps.DeleteFunc(labels, func(name, _ string) bool { return name == "job" || name == "__meta_url" })
	}
	expect(t, "the labels by way of HTTP", byJob["http"], byJob["eureka"])
	expect(t, "one label", byJob["http"]["full"]["__meta_eureka_app_instance_metadata_team__name"], "blue")
}

func TestPrometheusFindsNoFaultInTheMetrics(t *testing.T) {
	lint := exec.Command("promtool", "check", "metrics")
	lint.Stdin = bytes.NewReader(get(withLinks(t).URL + "/metrics").Body)
	if out, err := lint.CombinedOutput(); err != nil {
		t.Errorf("%v: %s", err, out)
	}
}
