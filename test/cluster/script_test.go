package cluster

import (
	"errors"
	"net"
	"os"
	"os/exec"
	"strings"
	"testing"

	"example.com/eurekad/test/harness"
)

// runScript starts scripts/cluster on the ports of a cluster that is only laid out.
func runScript(t *testing.T, c *harness.Cluster, flags ...string) *harness.Process {
	var httpPorts, peerPorts string
	for _, n := range c.Nodes {
		httpPorts += " " + n.URL[strings.LastIndex(n.URL, ":")+1:]
		peerPorts += " " + n.ClusterAddr[strings.LastIndex(n.ClusterAddr, ":")+1:]
	}
	cmd := exec.Command("../../scripts/cluster", flags...)
	cmd.Env = append(os.Environ(), "CLUSTER_DIR="+c.Dir+"/with space", "HTTP_PORTS="+httpPorts, "PEER_PORTS="+peerPorts)
	script := harness.Spawn(t, cmd)
	t.Cleanup(func() { harness.Check(t, script.Stop()) }) // A kill would leave its nodes running.
	// The script builds first, which may take long.
	harness.Check(t, harness.Poll(10*harness.Patience, func() error {
		if script.Running() && !strings.Contains(script.Output(), "ready") {
			return errors.New("the script has not said that it is ready")
		}
		return nil
	}))
	return script
}

func wantStopped(t *testing.T, nodes []*harness.Node) {
	t.Helper()
	for _, n := range nodes {
		if conn, err := net.Dial("tcp", n.ClusterAddr); err == nil {
			conn.Close()
			t.Errorf("%s outlived the script", n.ID)
		}
	}
}

func TestScriptRunsThreeNodesUntilInterrupted(t *testing.T) {
	t.Parallel()
	c, in := harness.Lay(t, 3), harness.Instance("scripted", "one")
	script := runScript(t, c)
	register(t, c.Nodes[0], in)
	want := list(t, c.Nodes[2], "apps")
	script.Signal(os.Interrupt)
	awaitExit(t, script)
	if len(want) != 1 || script.ExitCode() != 0 {
		t.Errorf("got %v and the exit code %d, want one instance and 0", want, script.ExitCode())
	}
	wantStopped(t, c.Nodes)

	runScript(t, c, "--consistency", "local")
	for _, n := range c.Nodes {
		harness.Eventually(t, func() error { return served(n.API().Get("apps"), "local", want) })
	}
}

func TestScriptStopsAllIfOneNodeCannotStart(t *testing.T) {
	t.Parallel()
	c := harness.Lay(t, 3)
	address := occupy(t, c.Nodes[2].ClusterAddr)
	script := runScript(t, c)
	awaitExit(t, script)
	wantFailure(t, script.ExitCode(), script.Output(), "n3", address)
	wantStopped(t, c.Nodes[:2])
}
