package harness

import (
	"crypto/sha256"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"runtime/debug"
	"slices"
	"strings"
	"sync"

	"github.com/gofrs/flock"
)

// Root returns the top folder of the checkout.
var Root = sync.OnceValues(func() (string, error) {
	out, err := exec.Command("go", "env", "GOMOD").Output()
	return filepath.Dir(strings.TrimSpace(string(out))), err
})

// Binary builds eurekad, with the race detector if the caller has it, and returns its path.
var Binary = sync.OnceValues(func() (path string, err error) {
	root, err := Root()
	if err != nil {
		return "", err
	}
	info, _ := debug.ReadBuildInfo()
	race := slices.Contains(info.Settings, debug.BuildSetting{Key: "-race", Value: "true"})
	err = InCache(fmt.Sprintf("bin-%.6x-%t", sha256.Sum256([]byte(root)), race), func(dir string) error {
		path = filepath.Join(dir, "eurekad")
		return Run(root, "go", "build", fmt.Sprintf("-race=%t", race), "-o", path, ".")
	})
	if err != nil {
		return "", err
	}
	return path, touchSources(root)
})

// touchSources makes go test, which notes the files that a test looks at, drop its cached result when they change.
func touchSources(root string) error {
	return filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.IsDir() && slices.Contains([]string{".git", ".venv", ".prometheus", "node_modules", "eurekad-data"}, entry.Name()):
			return filepath.SkipDir
		}
		_, err = os.Stat(path)
		return err
	})
}

// InCache calls build with a folder that outlasts the run, while no other process builds there.
func InCache(name string, build func(dir string) error) error {
	cache, err := os.UserCacheDir()
	if err != nil {
		return err
	}
	dir := filepath.Join(cache, "eurekad", name)
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return err
	}
	lock := flock.New(dir + ".lock")
	if err := lock.Lock(); err != nil {
		return err
	}
	defer lock.Close()
	return build(dir)
}

// Run runs a command in dir. Its output is part of the error.
func Run(dir, name string, args ...string) error {
	cmd := exec.Command(name, args...)
	cmd.Dir = dir
	if out, err := cmd.CombinedOutput(); err != nil {
		return fmt.Errorf("%s: %w\n%s", cmd, err, out)
	}
	return nil
}
