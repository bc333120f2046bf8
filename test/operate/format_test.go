package operate

import (
	"flag"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"example.com/eurekad/eureka"
	"example.com/eurekad/pack"
	"example.com/eurekad/test/harness"
)

// buildNextFormat builds eurekad as it is, but for the number of its format.
func (s *site) buildNextFormat() string {
	root, err := harness.Root()
	s.check(err)
	dir, source := s.t.TempDir(), filepath.Join(root, "pack", "pack.go")
	next := strings.Replace(string(s.readFile(source)), fmt.Sprint("const Format = ", pack.Format), fmt.Sprint("const Format = ", pack.Format+1), 1)
	s.check(os.WriteFile(filepath.Join(dir, "pack.go"), []byte(next), 0o600))
	overlay := fmt.Appendf(nil, `{"Replace": {%q: %q}}`, source, filepath.Join(dir, "pack.go"))
	s.check(os.WriteFile(filepath.Join(dir, "overlay.json"), overlay, 0o600))
	s.check(harness.Run(root, "go", "build", "-ldflags=-w", "-overlay", filepath.Join(dir, "overlay.json"), "-o", filepath.Join(dir, "eurekad"), "."))
	return filepath.Join(dir, "eurekad")
}

func TestANewerFormatIsRefused(t *testing.T) {
	t.Parallel()
	const refusal = "written by a newer eurekad"
	s := lay(t, 3)
	current, next := s.Binary, s.buildNextFormat()
	s.check(s.Start())
	n1, n3 := s.Nodes[0], s.Nodes[2]
	s.Close()
	s.Binary = next
	s.check(n3.Start())
	s.write(http.StatusOK, func() harness.Reply { return harness.Do(http.MethodGet, n3.URL+"/healthz", nil) })
	s.Binary = current
	s.check(n1.Start())
	s.check(s.Nodes[1].Start())
	s.eventually(func() error { return n1.Logged("the peer's messages are " + refusal) })
	s.fill(n1, "beside-a-newer-peer")

	s.check(n3.Stop())
	s.run(n3, serveAsBefore, 78, refusal, "upgrade it")
	s.run(n3, recoverLine, 78, refusal)

	newer := lay(t, 1)
	newer.Binary = next
	newer.check(newer.Start())
	newer.run(newer.Nodes[0], "eurekad backup "+s.backupPath(), 0)
	s.run(n1, restoreLine, 78, "the backup was "+refusal)
	s.holdAll(s.Others(n3)...)
}

var record = flag.Bool("record", false, "add the current format to testdata, unless it is there")

// Every format that was ever released stays in testdata: a lone node's directory, a backup, and the list that both hold.
func TestEveryFormatOpensWhole(t *testing.T) {
	t.Parallel()
	for format := 1; format <= pack.Format; format++ {
		dir, err := filepath.Abs(fmt.Sprint("testdata/format", format))
		harness.Check(t, err)
		if _, err := os.Stat(dir); err != nil && *record && format == pack.Format {
			recordFormat(lay(t, 1), dir)
		}
		s := lay(t, 1)
		n := s.Nodes[0]
		list, err := eureka.JSON.DecodeApplications(s.readFile(filepath.Join(dir, "apps.json")))
		s.check(err)
		for _, in := range harness.ByKey(list) {
			s.want.put(in)
		}
		s.check(harness.Run(s.Dir, "tar", "-xzf", filepath.Join(dir, "data.tar.gz")))
		s.check(s.Start())
		s.holdAll(n)
		s.run(n, "eurekad expiry", 0, "paused for")
		delta, err := n.API().Get("apps/delta").List()
		s.check(err)
		if gone := harness.ByKey(delta)[eureka.NewKey("in-the-log", "i2")]; gone.Action != eureka.Deleted {
			t.Errorf("the delta has lost a cancel: %+v", gone)
		}

		s.check(n.Wipe())
		s.check(s.Start())
		s.run(n, "eurekad restore "+filepath.Join(dir, "registry.backup"), 0, "restored 8 instances")
		s.holdAll(n)
	}
}

// recordFormat writes every kind of command twice, once for a snapshot and once for the log.
func recordFormat(s *site, dir string) {
	s.check(s.Start())
	n := s.Nodes[0]
	for _, app := range []string{"in-a-snapshot", "in-the-log"} {
		s.run(n, "eurekad snapshot", 0)
		s.fill(n, app)
		for _, id := range []string{"every/field 1", "every/field 2"} {
			s.check(n.API().Register(everyField(app, id)).Want(http.StatusNoContent))
		}
		s.check(n.API().DeleteOverride(eureka.NewKey(app, "every/field 2")).Want(http.StatusOK))
		s.check(n.API().Renew(eureka.NewKey(app, "i0")).Want(http.StatusOK))
		s.check(n.API().Cancel(eureka.NewKey(app, "i2")).Want(http.StatusOK))
		s.run(n, "eurekad expiry resume", 0)
		silent := s.registerSilent(n)
		s.write(http.StatusNotFound, func() harness.Reply { return n.API().Read(silent) })
		s.run(n, "eurekad expiry pause --for 100h", 0)
	}
	s.check(os.MkdirAll(dir, 0o755))
	s.run(n, "eurekad backup "+filepath.Join(dir, "registry.backup"), 0)
	s.check(os.WriteFile(filepath.Join(dir, "apps.json"), n.API().Get("apps").Body, 0o600))
	s.check(n.Stop())
	s.check(harness.Run(s.Dir, "tar", "--exclude=cluster.key", "-czf", filepath.Join(dir, "data.tar.gz"), n.ID))
}

func everyField(app, id string) eureka.Instance {
	in := harness.Instance(app, id)
	in.SID, in.AppGroupName, in.ASGName, in.SecureVIPAddress, in.CountryID = "sid", "GROUP", "asg", "secure", 7
	in.HomePageURL, in.StatusPageURL = "http://localhost/", "http://localhost/info"
	in.HealthCheckURL, in.SecureHealthCheckURL = "http://localhost/health", "https://localhost/health"
	in.SecurePort, in.Status, in.Override = eureka.Port{Number: 8443, Enabled: true}, eureka.Starting, eureka.Down
	in.DataCenter.Metadata = eureka.NewMetadata(map[string]string{"rack": "r1"})
	in.Metadata = eureka.NewMetadata(map[string]string{"management.port": "9090", "empty": ""})
	in.Lease = eureka.Lease{RenewalInterval: 17, Duration: eureka.MaxLeaseSeconds}
	return in
}
