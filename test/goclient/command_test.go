package goclient

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"example.com/eurekad/test/harness"
)

func command(t *testing.T, url string, args ...string) *exec.Cmd {
	binary, err := harness.Binary()
	harness.Check(t, err)
	cmd := exec.Command(binary, args...)
	cmd.Env = append(os.Environ(), "EUREKAD_SERVER="+url, "GORACE=atexit_sleep_ms=0")
	return cmd
}

type result struct {
	code           int
	stdout, stderr string
}

func run(t *testing.T, url string, args ...string) result {
	t.Helper()
	var stdout, stderr strings.Builder
	cmd := command(t, url, args...)
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	if err := cmd.Run(); cmd.ProcessState == nil {
		t.Fatal(err)
	}
	return result{cmd.ProcessState.ExitCode(), stdout.String(), stderr.String()}
}

// want checks the exit code, and that what was printed matches each pattern.
func (r result) want(t *testing.T, code int, patterns ...string) result {
	t.Helper()
	for _, pattern := range append(patterns, "") {
		if r.code != code || !regexp.MustCompile(pattern).MatchString(r.stdout+r.stderr) {
			t.Fatalf("want exit code %d and %q, got %d and\n%s%s", code, pattern, r.code, r.stdout, r.stderr)
		}
	}
	return r
}

func (r result) decode(t *testing.T, into any) {
	t.Helper()
	harness.Check(t, json.Unmarshal([]byte(r.want(t, 0).stdout), into))
}

// background starts a command, and returns a way to wait until its output matches a pattern.
func background(t *testing.T, url string, args ...string) (*harness.Process, func(pattern string)) {
	log := filepath.Join(t.TempDir(), "log")
	process, err := harness.Launch(command(t, url, args...), log)
	harness.Check(t, err)
	harness.Own(t, process)
	return process, func(pattern string) {
		t.Helper()
		await(t, "true", func() any {
			output, _ := os.ReadFile(log)
			return regexp.MustCompile(pattern).Match(output)
		})
	}
}
