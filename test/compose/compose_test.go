//go:build compose

package compose

import (
	"log"
	"net/http"
	"os/exec"
	"strings"
	"testing"

	"example.com/eurekad/eureka"
	"example.com/eurekad/test/harness"
)

var urls = []string{"http://127.0.0.1:8761/eureka/", "http://127.0.0.1:8762/eureka/", "http://127.0.0.1:8763/eureka/"}

// TestMain builds the Spring service even if no test is chosen, to prepare for a run where Maven has no network.
func TestMain(m *testing.M) {
	if _, err := harness.Boot4.Jar(); err != nil {
		log.Fatal(err)
	}
	m.Run()
}

// compose works on a project of the test's own, so that it never deletes the volumes of a user's cluster.
func compose(t *testing.T, args ...string) string {
	t.Helper()
	cmd := exec.Command("docker", append([]string{"compose", "--project-name", "eurekad-test"}, args...)...)
	cmd.Dir = "../.."
	out, err := cmd.CombinedOutput()
	if err != nil {
		t.Fatalf("%s: %v\n%s", cmd, err, out)
	}
	return string(out)
}

func TestCompose(t *testing.T) {
	compose(t, "down", "--volumes") // what an interrupted run left
	t.Cleanup(func() { compose(t, "down", "--volumes") })
	t.Cleanup(func() {
		if t.Failed() {
			t.Log(compose(t, "logs", "--tail", "25"))
		}
	})
	compose(t, "up", "--build", "--wait")
	if processes := compose(t, "top"); strings.Count(processes, "65532") < 3 || strings.Contains(processes, "root") {
		t.Errorf("want three nodes that run as user 65532, got:\n%s", processes)
	}

	kept := harness.Instance("kept", "one")
	kept.Lease.Duration = 3600
	api := harness.API(urls[0])
	harness.Check(t, api.Register(kept).Want(http.StatusNoContent))
	harness.Check(t, api.Override(kept.Key(), eureka.OutOfService).Want(http.StatusOK))
	harness.Check(t, api.SetMetadata(kept.Key(), "team", "blue").Want(http.StatusOK))

	front := harness.StartSpring(t, "front", urls)
	harness.StartSpring(t, "back", urls)
	harness.Eventually(t, func() error { return front.Call("back") })

	compose(t, "down")
	compose(t, "up", "--wait")
	for _, url := range urls {
		in, err := harness.API(url).Read(kept.Key()).Instance()
		harness.Check(t, err)
		if in.Status != eureka.OutOfService || in.Metadata.Get("team") != "blue" {
			t.Errorf("%s lost the override or the metadata: %+v", url, in)
		}
	}

	// The service that ran through the outage learns of a change after it.
	later := harness.StartSpring(t, "later", urls)
	harness.Eventually(t, func() error { return front.Call("later") })
	harness.Eventually(t, func() error { return later.Call("front") })
}
