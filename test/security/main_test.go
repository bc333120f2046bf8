package security

import (
	"encoding/base64"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"example.com/eurekad/eureka"
	"example.com/eurekad/test/harness"
)

// Every node here serves HTTPS by one authority, if at all, so the harness can trust it.
func TestMain(m *testing.M) {
	harness.HTTP.Transport.(*http.Transport).TLSClientConfig = trusting(root)
	harness.HTTP.Timeout = harness.Patience
	harness.RunAtOnce(m, 8)
}

func startLone(t *testing.T, flags ...string) *harness.Node {
	t.Helper()
	return harness.Start(t, 1, flags...).Nodes[0]
}

func writeFile(t *testing.T, text string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "file")
	harness.Check(t, os.WriteFile(path, []byte(text), 0o600))
	return path
}

func basic(name, password string) string {
	return "Authorization: Basic " + base64.StdEncoding.EncodeToString([]byte(name+":"+password))
}

func register(n *harness.Node, in eureka.Instance, headers ...string) harness.Reply {
	return harness.Do(http.MethodPost, n.EurekaURL()+"apps/"+in.App, eureka.JSON.AppendInstance(nil, &in), headers...)
}

// want reports another status, and goes on.
func want(t *testing.T, reply harness.Reply, status int) {
	t.Helper()
	if err := reply.Want(status); err != nil {
		t.Error(err)
	}
}

// eurekad runs a command against a node.
func eurekad(n *harness.Node, args ...string) harness.Outcome {
	binary, _ := harness.Binary() // The node was laid out with it.
	cmd := exec.Command(binary, args...)
	cmd.Env = append(os.Environ(), "EUREKAD_SERVER="+n.URL)
	return harness.Finish(cmd)
}
