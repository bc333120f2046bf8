package springconfig

import (
	"bytes"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"
)

// Result is eurekad's configuration, and an account of how it came about.
type Result struct {
	Settings []Setting
	Users    []User   // the content of the users file, if there is to be one
	Todo     []string // what is left to the user; the lines after an item's first are to be copied
	Left     []LeftKey

	Files     []string // that were read
	Profiles  []string // that were active
	Inactive  []string // the conditions of documents that were passed over
	Variables []string // environment variables that were used
	Defaulted []string // placeholders that took their default
}

// Setting is a flag of eurekad serve, and its value.
type Setting struct {
	Flag  string
	Value any
}

// LeftKey is a key that was not carried over.
type LeftKey struct{ Key, Reason string }

// YAML returns a file for eurekad serve --config, with the account in its comments.
func (r *Result) YAML() ([]byte, error) {
	var out bytes.Buffer
	comment := func(format string, args ...any) { fmt.Fprintf(&out, "# %s\n", oneLine(fmt.Sprintf(format, args...))) }
	names := func(title string, names []string) {
		if len(names) > 0 {
			comment("%s: %s", title, strings.Join(slices.Compact(slices.Sorted(slices.Values(names))), ", "))
		}
	}
	comment("For eurekad serve --config, from %s", strings.Join(r.Files, ", "))
	comment("Active profiles: %s", strings.Join(r.Profiles, ", "))
	names("Taken from the environment", r.Variables)
	names("Not set here, so their defaults were taken", r.Defaulted)
	for _, setting := range r.Settings {
		text, err := yaml.Marshal(map[string]any{setting.Flag: setting.Value})
		if err != nil {
			return nil, err
		}
		out.Write(text)
	}

	section := func(title string, size int) {
		if size > 0 {
			fmt.Fprintf(&out, "\n# %s:\n", title)
		}
	}
	section("To do", len(r.Todo))
	for _, item := range r.Todo {
		indent := "- "
		for line := range strings.SplitSeq(item, "\n") {
			comment("%s%s", indent, line)
			indent = "    "
		}
	}
	section("Not carried over", len(r.Left))
	for _, left := range r.Left {
		comment("- %s: %s", left.Key, left.Reason)
	}
	section("Documents that are not active (see --profile)", len(r.Inactive))
	for _, condition := range r.Inactive {
		comment("- %s", condition)
	}
	return out.Bytes(), nil
}

// oneLine escapes what could end a comment or command a terminal.
func oneLine(text string) string {
	if strings.ToValidUTF8(text, "") == text && !strings.ContainsFunc(text, func(r rune) bool { return !strconv.IsPrint(r) }) {
		return text
	}
	return strconv.Quote(text)
}
