package operate

import (
	"bytes"
	"maps"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"example.com/eurekad/cluster"
	"example.com/eurekad/eureka"
	"example.com/eurekad/httpapi/access"
	"example.com/eurekad/test/harness"
)

const (
	backupLine  = "eurekad backup registry.backup"
	restoreLine = "eurekad restore registry.backup"
)

func (s *site) backupPath() string { return filepath.Join(s.Dir, "registry.backup") }

func (s *site) readFile(path string) []byte {
	s.t.Helper()
	data, err := os.ReadFile(path)
	s.check(err)
	return data
}

func TestRestoreMakesTheRegistryEqualToTheBackup(t *testing.T) {
	t.Parallel()
	s := start(t, 3)
	follower := s.Others(s.leader())[0]
	s.run(follower, backupLine, 0, "saved 3 instances")
	if info, err := os.Stat(s.backupPath()); err != nil || info.Mode().Perm() != 0o600 {
		t.Errorf("the backup is %v, %v; want mode 0600", info, err)
	}
	saved, api, drained := maps.Clone(s.want), follower.API(), eureka.NewKey("first", "i1")
	s.fill(follower, "later")
	s.write(http.StatusOK, func() harness.Reply { return api.DeleteOverride(drained) })
	s.write(http.StatusOK, func() harness.Reply { return api.Cancel(eureka.NewKey("first", "i0")) })

	s.run(follower, restoreLine, 0, "restored 3 instances")
	s.want = saved
	s.holdAll(s.Nodes...)
	s.write(http.StatusForbidden, func() harness.Reply { return api.Get("apps/delta") })

	s.run(follower, "eurekad backup - > registry.backup", 0)
	for _, n := range s.Nodes {
		s.check(n.Wipe())
	}
	s.check(s.Start())
	s.run(follower, "eurekad restore - < registry.backup", 0, "restored 3 instances")
	s.holdAll(s.Nodes...)
	s.write(http.StatusOK, func() harness.Reply { return api.Renew(drained) })
	s.write(http.StatusOK, func() harness.Reply { return api.DeleteOverride(drained) })
	if in, err := api.Read(drained).Instance(); err != nil || in.Status != eureka.Up {
		t.Errorf("without its override the instance is %v, %v; want the UP that it reported", in.Status, err)
	}
}

func TestADamagedBackupChangesNothing(t *testing.T) {
	t.Parallel()
	s := start(t, 1)
	n := s.Nodes[0]
	s.run(n, backupLine, 0)
	good := s.readFile(s.backupPath())
	s.fill(n, "later")
	key, err := cluster.ParseKey(string(s.readFile(filepath.Join(n.DataDir, "cluster.key"))))
	s.check(err)
	flipped := func(at int) []byte { return slices.Concat(good[:at], []byte{good[at] ^ 0x10}, good[at+1:]) }
	before := n.API().Get("apps").Header.Get(eureka.RevisionHeader)

	for name, data := range map[string][]byte{
		"empty": nil, "text": []byte("<html>Bad Gateway</html>"), "half": good[:len(good)/2], "no last byte": good[:len(good)-1],
		"a bit in the middle": flipped(len(good) / 2), "a bit in the checksum": flipped(len(good) - 6),
		"twice": bytes.Repeat(good, 2), "a line end added": append(slices.Clone(good), '\n'),
	} {
		s.check(os.WriteFile(s.backupPath(), data, 0o600))
		if err := s.try(n, restoreLine).Want(1, "registry.backup: the backup is damaged"); err != nil {
			t.Errorf("%s: %v", name, err)
		}
		proof := access.ProofHeader + ": " + access.Prove(key, time.Now(), http.MethodPost, "/v1/admin/restore", data)
		if err := harness.Do(http.MethodPost, n.URL+"/v1/admin/restore", data, proof).Want(http.StatusBadRequest); err != nil {
			t.Errorf("%s, sent past the command's own check: %v", name, err)
		}
	}
	s.holdAll(n)
	if after := n.API().Get("apps").Header.Get(eureka.RevisionHeader); after != before {
		t.Errorf("the revision went from %s to %s", before, after)
	}
}

func TestAFailedBackupReplacesNothing(t *testing.T) {
	t.Parallel()
	s := start(t, 1)
	n := s.Nodes[0]
	s.run(n, backupLine, 0)
	good := s.readFile(s.backupPath())
	s.check(os.Symlink("registry.backup", filepath.Join(s.Dir, "link")))
	s.run(n, "eurekad backup link", 1, "a link or a device")
	s.run(n, "eurekad backup missing/registry.backup", 1, "cannot write missing/registry.backup")
	n.Kill()
	s.check(s.try(n, backupLine).Want(3))
	if !bytes.Equal(s.readFile(s.backupPath()), good) {
		t.Error("the earlier backup has changed")
	}
}
