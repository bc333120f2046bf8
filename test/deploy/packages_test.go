//go:build packages

package deploy

import (
	"debug/elf"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
	"testing"

	"example.com/eurekad/test/harness"
)

// TestPackages uses each way to install eurekad outside the checkout, with a client from another module.
func TestPackages(t *testing.T) {
	root, err := harness.Root()
	harness.Check(t, err)
	dir := t.TempDir()
	run(t, dir, nil, root+"/scripts/package", "--version", "v1.2.3-rc.1", "--out", "dist", "linux/"+runtime.GOARCH)
	run(t, dir+"/dist", nil, "sha256sum", "--check", "SHA256SUMS")
	run(t, dir, nil, "git", "clone", "--quiet", "file://"+root, "clone")

	harness.Check(t, os.CopyFS(dir+"/consumer", os.DirFS("testdata/consumer")))
	write(t, dir+"/consumer/go.mod", []byte("module consumer\nrequire example.com/eurekad v0.0.0\nreplace example.com/eurekad => ../clone\n"), 0o600)
	run(t, dir+"/consumer", []string{"CGO_ENABLED=0"}, "go", "build", "-mod=mod", "-trimpath", ".")

	serves := func(t *testing.T, version, binary string, args ...string) {
		if got := run(t, "", nil, binary, "version"); !regexp.MustCompile(`^eurekad ` + version + ` \(`).MatchString(got) {
			t.Errorf("the version is %q, want %s", got, version)
		}
		address := harness.FreeAddress()
		launch(t, t.TempDir(), []string{"EUREKAD_HTTP=" + address}, binary, args...)
		harness.Eventually(t, func() error { return harness.Run("", binary, "ready", "--server", "http://"+address) })
		if got := run(t, "", nil, dir+"/consumer/consumer", "http://"+address+"/eureka/"); got != "ORDERS orders-1 UP\n" {
			t.Errorf("the client read %q", got)
		}
	}

	t.Run("archive", func(t *testing.T) {
		name := "eurekad_1.2.3-rc.1_linux_" + runtime.GOARCH
		run(t, dir, nil, "tar", "-xf", "dist/"+name+".tar.gz")
		binary := filepath.Join(dir, name, "eurekad")
		file, err := elf.Open(binary)
		harness.Check(t, err)
		defer file.Close()
		if file.Section(".interp") != nil {
			t.Error("the binary is not static")
		}
		serves(t, `v1\.2\.3-rc\.1`, binary, "serve")
	})

	t.Run("deb", func(t *testing.T) {
		deb, tree := dir+"/dist/eurekad_1.2.3-rc.1_"+runtime.GOARCH+".deb", t.TempDir()
		if got := run(t, "", nil, "dpkg-deb", "--field", deb, "Version"); got != "1.2.3~rc.1\n" {
			t.Errorf("the package's version is %q", got)
		}
		run(t, "", nil, "dpkg-deb", "--extract", deb, tree)

		// The unit's own command, with its paths moved into the unpacked tree.
		path := tree + "/lib/systemd/system/eurekad.service"
		text, err := os.ReadFile(path)
		harness.Check(t, err)
		unit := strings.NewReplacer("=/usr/", "="+tree+"/usr/", " /etc/", " "+tree+"/etc/", " /var/", " "+tree+"/var/").Replace(string(text))
		write(t, path, []byte(unit), 0o644)
		run(t, "", nil, "systemd-analyze", "verify", "--recursive-errors=no", path)
		run(t, "", nil, "systemd-analyze", "security", "--offline=true", "--threshold=15", path)
		command := strings.Fields(regexp.MustCompile(`(?m)^ExecStart=(.*)`).FindStringSubmatch(unit)[1])
		serves(t, `v1\.2\.3-rc\.1`, command[0], command[1:]...)
	})

	t.Run("go install", func(t *testing.T) {
		run(t, dir+"/clone", []string{"GOBIN=" + dir + "/bin", "GOFLAGS=-buildvcs=auto"}, "go", "install", ".")
		serves(t, `v\d+\.\d+\.\d+[^ +]*`, dir+"/bin/eurekad", "serve")
	})
}
