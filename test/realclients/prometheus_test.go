//go:build realclients

package realclients

import (
	"encoding/json"
	"fmt"
	"maps"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"example.com/eurekad/eureka"
	"example.com/eurekad/test/harness"
)

// Prometheus scrapes whatever is registered, so the one instance is a listener of the test's own.
func TestPrometheus(t *testing.T) {
	t.Parallel()
	binary := installed(t, "testdata/.prometheus/prometheus")
	c := harness.Start(t, 3)
	exporter := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "text/plain; version=0.0.4")
		fmt.Fprintln(w, "answer 42")
	}))
	defer exporter.Close()
	in := harness.Instance("exporter", "one")
	in.HostName, in.Port.Number = "127.0.0.1", int32(exporter.Listener.Addr().(*net.TCPAddr).Port)
	in.Metadata = eureka.NewMetadata(map[string]string{"build.id": "<4&2>", "team_name": "blue"})

	config := "global: {scrape_interval: 1s}\nscrape_configs:\n"
	for _, n := range c.Nodes {
		config += fmt.Sprintf("- {job_name: %s, eureka_sd_configs: [{server: '%s/eureka', refresh_interval: 1s}]}\n", n.ID, n.URL)
	}
	dir, address := t.TempDir(), harness.FreeAddress()
	configPath := filepath.Join(dir, "prometheus.yml")
	harness.Check(t, os.WriteFile(configPath, []byte(config), 0o600))
	harness.Spawn(t, exec.Command(binary, "--config.file", configPath, "--storage.tsdb.path", dir, "--web.listen-address", address))

	expect := func(target string) {
		t.Helper()
		want := map[string]string{}
		for _, n := range c.Nodes {
			if target != "" {
				want[n.ID] = target
			}
		}
		harness.Eventually(t, func() error {
			got, err := targets(address)
			if err == nil && !maps.Equal(got, want) {
				return fmt.Errorf("got targets %q, want %q", got, want)
			}
			return err
		})
	}
	// Prometheus leaves entities as they are, so a label shows which ones the server chose.
	api := c.Nodes[0].API()
	harness.Check(t, api.Register(in).Want(http.StatusNoContent))
	expect("up EXPORTER one UP &lt;4&amp;2&gt; blue")
	harness.Check(t, api.Override(in.Key(), eureka.OutOfService).Want(http.StatusOK))
	expect("up EXPORTER one OUT_OF_SERVICE &lt;4&amp;2&gt; blue")
	harness.Check(t, api.Cancel(in.Key()).Want(http.StatusOK))
	expect("")
}

// targets returns, by job, the health and the discovered labels of what Prometheus scrapes.
func targets(address string) (map[string]string, error) {
	reply := harness.Do(http.MethodGet, "http://"+address+"/api/v1/targets", nil)
	if err := reply.Want(http.StatusOK); err != nil {
		return nil, err
	}
	var body struct {
		Data struct {
			ActiveTargets []struct {
				ScrapePool, Health string
				DiscoveredLabels   map[string]string
			}
		}
	}
	err := json.Unmarshal(reply.Body, &body)
	byJob := map[string]string{}
	for _, target := range body.Data.ActiveTargets {
		byJob[target.ScrapePool] += target.Health
		// Eureka's XML doubles an underscore in a key, and relabelling rules are written for that.
		for _, label := range []string{"name", "instance_id", "instance_status", "instance_metadata_build_id", "instance_metadata_team__name"} {
			byJob[target.ScrapePool] += " " + target.DiscoveredLabels["__meta_eureka_app_"+label]
		}
	}
	return byJob, err
}
