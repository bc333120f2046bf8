package security

import (
	"crypto/tls"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"example.com/eurekad/cluster"
	"example.com/eurekad/httpapi/access"
	"example.com/eurekad/test/harness"
)

func TestAdministrationNeedsTheKeyOnAnOpenNode(t *testing.T) {
	t.Parallel()
	n := startLone(t)
	expect(t, n, administration, "", http.StatusUnauthorized)
	expect(t, n, administration, "", http.StatusUnauthorized, basic("admin", "admin"))
	keyFile := filepath.Join(n.DataDir, "cluster.key")
	for path, mode := range map[string]os.FileMode{n.DataDir: 0o700, keyFile: 0o600} {
		if info, err := os.Stat(path); err != nil || info.Mode().Perm() != mode {
			t.Errorf("%s is %v, %v; want mode %o", path, info, err, mode)
		}
	}
	text, err := os.ReadFile(keyFile)
	harness.Check(t, err)
	harness.Check(t, eurekad(n, "snapshot").Want(1, "administration needs the cluster key"))
	harness.Check(t, eurekad(n, "snapshot", "--data-dir", n.DataDir).Want(0))
	harness.Check(t, eurekad(n, "snapshot", "--cluster-key-file", writeFile(t, "\uFEFF "+strings.TrimSpace(string(text))+" \r\n\r\n")).Want(0))
	harness.Check(t, eurekad(n, "snapshot", "--cluster-key-file", writeFile(t, cluster.NewKeyText())).Want(1, "not this cluster's key"))

	key, err := cluster.ParseKey(string(text))
	harness.Check(t, err)
	post := func(target string, body []byte, proof string) harness.Reply {
		return harness.Do(http.MethodPost, n.URL+target, body, access.ProofHeader+": "+proof)
	}
	const pause, restore = "/v1/admin/expiry/pause?for=1m", "/v1/admin/restore"
	proof := access.Prove(key, time.Now(), http.MethodPost, pause, nil)
	want(t, post(pause+"0h", nil, proof), http.StatusUnauthorized)
	want(t, post("/v1/admin/snapshot", nil, proof), http.StatusUnauthorized)
	want(t, post(pause, nil, proof), http.StatusNoContent)
	want(t, post(pause, nil, proof), http.StatusUnauthorized)
	for _, skew := range []time.Duration{-6 * time.Minute, 6 * time.Minute} {
		want(t, post(pause, nil, access.Prove(key, time.Now().Add(skew), http.MethodPost, pause, nil)), http.StatusUnauthorized)
	}
	for _, nonsense := range []string{"", "...", string(text[:40])} {
		want(t, post(pause, nil, nonsense), http.StatusUnauthorized)
	}

	empty := []byte(eurekad(n, "backup", "-", "--data-dir", n.DataDir).Stdout)
	in := harness.Instance("app", "i")
	want(t, register(n, in), http.StatusNoContent)
	want(t, post(restore, empty, access.Prove(key, time.Now(), http.MethodPost, restore, []byte("another backup"))), http.StatusUnauthorized)
	want(t, n.API().Read(in.Key()), http.StatusOK)
	want(t, post(restore, empty, access.Prove(key, time.Now(), http.MethodPost, restore, empty)), http.StatusNoContent)
}

func TestStrangersAreTurnedAwayFromTheClusterPort(t *testing.T) {
	t.Parallel()
	c := harness.Start(t, 3)
	n1, n3, in := c.Nodes[0], c.Nodes[2], harness.Instance("app", "i")
	harness.Eventually(t, func() error { return register(n1, in).Want(http.StatusNoContent) })

	for _, certificates := range [][]tls.Certificate{nil, {{Certificate: [][]byte{root.Raw}, PrivateKey: root.key}}} {
		conn, err := tls.Dial("tcp", n1.ClusterAddr, &tls.Config{InsecureSkipVerify: true, Certificates: certificates})
		if err == nil { // In TLS 1.3 the verdict on a client comes with the first read.
			if said, _ := io.ReadAll(conn); len(said) > 0 {
				t.Errorf("a stranger is told %q", said)
			}
			conn.Close()
		}
	}

	turnedAway := func(cause string) {
		t.Helper()
		harness.Check(t, n3.Start())
		harness.Eventually(t, func() error { return n3.Logged(cause) })
		want(t, n3.API().Get("apps"), http.StatusServiceUnavailable)
		if n3.API().Read(in.Key(), "X-Eureka-Consistency: local").Status == http.StatusOK {
			t.Error("it has been given the registry")
		}
		harness.Eventually(t, func() error { return n1.API().Read(in.Key()).Want(http.StatusOK) })
		harness.Check(t, n3.Wipe())
	}
	harness.Check(t, n3.Wipe())
	n3.KeyFile = writeFile(t, cluster.NewKeyText())
	turnedAway("the peer has another cluster key")

	// The same key and id, with the disk of another cluster's node.
	other := harness.Start(t, 3)
	other.Close()
	n3.KeyFile, n3.DataDir = c.KeyFile, other.Nodes[2].DataDir
	turnedAway("the peer belongs to another cluster")
}
