package operate

import (
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"example.com/eurekad/test/harness"
)

// The other tests hand their command lines to a shell as they stand, so one that is among them has been run.
func TestEveryCommandOfTheRunbookIsRun(t *testing.T) {
	page, err := os.ReadFile("../../docs/runbook.md")
	harness.Check(t, err)
	files, _ := filepath.Glob("*_test.go")
	var tests strings.Builder
	for _, file := range files {
		source, err := os.ReadFile(file)
		harness.Check(t, err)
		tests.Write(source)
	}
	blocks := regexp.MustCompile("(?s)```sh\n(.*?)\n *```").FindAllSubmatch(page, -1)
	if len(blocks) == 0 {
		t.Fatal("the runbook has no commands")
	}
	for _, block := range blocks {
		for line := range strings.Lines(string(block[1])) {
			if line = strings.TrimSpace(line); !strings.Contains(tests.String(), strconv.Quote(line)) {
				t.Errorf("no test runs: %s", line)
			}
		}
	}
}
