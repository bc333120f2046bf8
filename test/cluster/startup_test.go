package cluster

import (
	"context"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"example.com/eurekad/test/harness"
)

func TestStartUpErrorsSayWhatToDo(t *testing.T) {
	t.Parallel()
	// Each case spoils a node, and returns what the message must name.
	for name, spoil := range map[string]func(*testing.T, *harness.Cluster, *harness.Node) []string{
		"HTTP port taken": func(t *testing.T, _ *harness.Cluster, n *harness.Node) []string {
			return []string{occupy(t, strings.TrimPrefix(n.URL, "http://")), "in use", "--http"}
		},
		"cluster port taken": func(t *testing.T, _ *harness.Cluster, n *harness.Node) []string {
			return []string{occupy(t, n.ClusterAddr), "in use", "--cluster-addr"}
		},
		"directory locked": func(t *testing.T, c *harness.Cluster, n *harness.Node) []string {
			owner := c.Nodes[1]
			harness.Check(t, owner.Start())
			harness.Eventually(t, func() error { _, err := owner.View(); return err })
			n.DataDir = owner.DataDir
			return []string{n.DataDir, "another", "--data-dir"}
		},
		"directory is a file": func(_ *testing.T, c *harness.Cluster, n *harness.Node) []string {
			n.DataDir = c.KeyFile
			return []string{n.DataDir, "--data-dir"}
		},
		"short key": func(t *testing.T, c *harness.Cluster, _ *harness.Node) []string {
			harness.Check(t, os.WriteFile(c.KeyFile, []byte("hunter2"+strings.Repeat(" \r\n", 20)), 0o600))
			return []string{"32", "keygen"}
		},
		"no key": func(_ *testing.T, _ *harness.Cluster, n *harness.Node) []string {
			n.KeyFile = ""
			return []string{"--cluster-key-file", "keygen"}
		},
		"id not in peers": func(_ *testing.T, _ *harness.Cluster, n *harness.Node) []string {
			n.ID = "stranger"
			return []string{"stranger", "--node-id", "--peers"}
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			c := harness.Lay(t, 3)
			n := c.Nodes[0]
			want := spoil(t, c, n)
			harness.Check(t, n.Start())
			awaitExit(t, n.Process)
			wantFailure(t, n.ExitCode(), n.Log(), want...)
			if strings.Contains(n.Log(), "hunter2") {
				t.Error("the key is in the log")
			}
		})
	}
}

func TestUnwritableDirectoryIsAStartUpError(t *testing.T) {
	t.Parallel()
	// Root may write anywhere, so it runs a copy of the binary as nobody, from a folder that nobody can reach.
	dir, err := os.MkdirTemp("", "eurekad")
	harness.Check(t, err)
	defer os.RemoveAll(dir)
	binary, err := harness.Binary()
	harness.Check(t, err)
	dataDir := filepath.Join(dir, "data")
	harness.Check(t, harness.Run(dir, "install", "-m", "755", binary, "eurekad"))
	harness.Check(t, os.Chmod(dir, 0o755))
	harness.Check(t, os.Mkdir(dataDir, 0o555))

	ctx, cancel := context.WithTimeout(t.Context(), harness.Patience)
	defer cancel()
	cmd := exec.CommandContext(ctx, filepath.Join(dir, "eurekad"), "serve", "--http", harness.FreeAddress(), "--data-dir", dataDir)
	if os.Geteuid() == 0 {
		cmd.SysProcAttr = &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: 65534, Gid: 65534}}
	}
	out, err := cmd.CombinedOutput()
	if cmd.ProcessState == nil {
		t.Fatal(err)
	}
	wantFailure(t, cmd.ProcessState.ExitCode(), string(out), dataDir, "permission denied", "--data-dir")
}

func occupy(t *testing.T, address string) string {
	listener, err := net.Listen("tcp", address)
	harness.Check(t, err)
	t.Cleanup(func() { listener.Close() })
	return address
}

func awaitExit(t *testing.T, p *harness.Process) {
	t.Helper()
	select {
	case <-p.Exited():
	case <-time.After(harness.Patience):
		t.Fatal("the process is still running")
	}
}

// wantFailure expects an exit with an error, whose last line has all these words.
func wantFailure(t *testing.T, code int, output string, words ...string) {
	t.Helper()
	message := harness.Tail(output, 1)
	t.Log(message)
	if code <= 0 {
		t.Errorf("got the exit code %d", code)
	}
	for _, word := range words {
		if !strings.Contains(message, word) {
			t.Errorf("the message does not name %q", word)
		}
	}
}
