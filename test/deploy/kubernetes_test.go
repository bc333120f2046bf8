//go:build netns

package deploy

import (
	"errors"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"testing"

	"example.com/eurekad/test/harness"
)

// TestStatefulSet takes the manifest's pods through what Kubernetes does to them. A pod has a new address at each start.
func TestStatefulSet(t *testing.T) {
	const binaryVariable = "STATIC_EUREKAD"
	root, err := harness.Root()
	harness.Check(t, err)
	if os.Getenv(binaryVariable) == "" {
		// The test runs again in namespaces of its own, which take its links, mounts and processes with them.
		binary := filepath.Join(t.TempDir(), "eurekad")
		run(t, root, []string{"CGO_ENABLED=0"}, "go", "build", "-trimpath", "-o", binary, ".")
		t.Log(run(t, "", []string{binaryVariable + "=" + binary}, "unshare", "--net", "--mount", "--pid", "--kill-child",
			"--mount-proc", os.Args[0], "-test.run=^TestStatefulSet$", "-test.v"))
		return
	}
	pods := newStatefulSet(t, filepath.Join(root, "deploy/kubernetes/statefulset.yaml"), os.Getenv(binaryVariable))

	registered := 0
	register := func(p *pod) {
		t.Helper()
		registered++
		in := harness.Instance("orders", fmt.Sprint("i", registered))
		in.Lease.Duration = 3600
		harness.Eventually(t, func() error { return p.api().Register(in).Want(http.StatusNoContent) })
	}
	allServe := func(when string) {
		t.Helper()
		for _, p := range pods {
			harness.Eventually(t, func() error { return errors.Join(p.probe(p.spec.ReadinessProbe), p.isVoter()) })
			if all, err := p.api().Registry(); err != nil || len(all) != registered {
				t.Fatalf("%s, %s has %d of %d instances; error: %v", when, p.name, len(all), registered, err)
			}
		}
		t.Logf("%s, all pods serve %d instances", when, registered)
	}
	livesUnready := func(p *pod) {
		t.Helper()
		harness.Eventually(t, func() error {
			if p.probe(p.spec.ReadinessProbe) == nil {
				return fmt.Errorf("%s is ready without a quorum", p.name)
			}
			return p.probe(p.spec.LivenessProbe)
		})
	}

	pods[0].start(10)
	livesUnready(pods[0])
	pods[1].start(11)
	pods[2].start(12)
	register(pods[0])
	allServe("after the first start")

	for i := 2; i >= 0; i-- {
		harness.Check(t, pods[i].process.Stop())
		if code := pods[i].process.ExitCode(); code != 0 {
			t.Fatalf("%s exited with %d on SIGTERM", pods[i].name, code)
		}
		pods[i].remove()
		register(pods[(i+1)%3])
		pods[i].start(20 + i)
		allServe("in a rolling update")
	}

	for i, p := range pods { // One of them is the leader. Its peers get no reset, only silence.
		p.remove()
		register(pods[(i+1)%3])
		p.start(30 + i)
		allServe("after a pod vanished")
	}

	pods[0].remove()
	pods[1].remove()
	livesUnready(pods[2])
	pods[2].remove()
	for i, p := range pods {
		p.start(30 + (i+1)%3)
	}
	allServe("after each pod took another's address")

	pods[0].remove()
	harness.Check(t, os.RemoveAll(pods[0].volume()))
	pods[0].start(40)
	allServe("after a pod lost its volume")
}
