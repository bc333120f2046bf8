package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"example.com/eurekad/test/harness"
)

// mutant is eurekad with one safeguard taken out. The compiler is handed the edited file; the checkout stays as it is.
type mutant struct {
	name           string
	file, old, new string
	faults         []string // that should bring it out
	caughtBy       check
}

var mutants = []mutant{
	{
		"no leadership check", "cluster/read.go", "n.confirm(v, witness)", "func(string) error { return nil }(witness)",
		[]string{"isolate", "isolate-and-freeze"}, refusal,
	},
	{
		"no write ids", "cluster/write.go", "entry{n.origin, ", "entry{0, ",
		[]string{"lose-replies-from", "kill"}, appliedOnce,
	},
	{
		"no lease clock: leases run on the wall clock", "server/keeper.go",
		"termsOf(record), renewed, via)", "termsOf(record), clock.Now-time.Since(time.UnixMilli(record.Renewed())), via)",
		[]string{"kill", "lose-quorum"}, liveStay,
	},
	{
		"no lease clock: each leader starts leases afresh, with a second's grace", "server/keeper.go",
		"termsOf(record), renewed, via)", "termsOf(record), clock.Now+time.Second, via)",
		[]string{"leader-churn"}, deadGo,
	},
	{
		"a wiped node votes at once", "cluster/join.go", "case peer.Term > 1:", "case peer.Term > 1:\nreturn \"\", n.store.claim(peer.Cluster)\ncase false:",
		[]string{"wipe-beside-laggard"}, refusal,
	},
}

// source returns the path and the edited text of the mutant's file.
func (m mutant) source() (path, text string, err error) {
	root, err := harness.Root()
	if err != nil {
		return "", "", err
	}
	path = filepath.Join(root, m.file)
	data, err := os.ReadFile(path)
	if count := strings.Count(string(data), m.old); err == nil && count != 1 {
		err = fmt.Errorf("%s has %q %d times, not once", m.file, m.old, count)
	}
	return path, strings.Replace(string(data), m.old, m.new, 1), err
}

func (m mutant) build(dir string) (binary string, err error) {
	path, text, err := m.source()
	if err != nil {
		return "", err
	}
	edited, overlay, binary := filepath.Join(dir, "edited.go"), filepath.Join(dir, "overlay.json"), filepath.Join(dir, "eurekad")
	replace, err := json.Marshal(map[string]any{"Replace": map[string]string{path: edited}})
	if err := errors.Join(err, os.WriteFile(edited, []byte(text), 0o600), os.WriteFile(overlay, replace, 0o600)); err != nil {
		return "", err
	}
	return binary, harness.Run(strings.TrimSuffix(path, m.file), "go", "build", "-overlay", overlay, "-o", binary, ".")
}

// hunt returns an error unless the suite catches the mutant, by the check that is meant to.
func (m mutant) hunt(ctx context.Context, dir string, seed uint64) error {
	const tries = 12
	binary, err := m.build(dir)
	if err != nil {
		return err
	}
	kinds, err := named(m.faults...)
	if err != nil {
		return err
	}
	findings := plan{dir: dir, binary: binary, nodes: 3, seed: seed, faults: slices.Repeat(kinds, tries)[:tries]}.run(ctx).findings
	i := slices.IndexFunc(findings, func(f finding) bool { return f.check == m.caughtBy })
	if i < 0 {
		return fmt.Errorf("%s: nothing broke %q; the findings are %v", m.name, m.caughtBy, findings)
	}
	var broken []string
	for _, f := range findings {
		broken = append(broken, string(f.check))
	}
	slices.Sort(broken)
	fmt.Printf("caught: %s\n  %v\n  all that broke: %s\n", m.name, findings[i], strings.Join(slices.Compact(broken), "; "))
	return nil
}
