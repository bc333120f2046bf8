package springconfig

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"unicode"
)

// environment is what a Spring application sees: the active documents, each over the one before, and the process's
// variables over them all.
type environment struct {
	keys      map[string]*property // by relaxed key
	variables map[string]*property // by name
	relaxed   map[string]*property // the variables, by relaxed name
	room      int                  // bytes that placeholders may still expand to
}

func newEnvironment(environ []string) *environment {
	e := &environment{map[string]*property{}, map[string]*property{}, map[string]*property{}, maxFlatSize}
	for _, entry := range environ {
		name, text, _ := strings.Cut(entry, "=")
		p := &property{key: name, text: text}
		e.variables[name], e.relaxed[relax(name)] = p, p
	}
	return e
}

// use replaces the documents.
func (e *environment) use(documents []document) {
	clear(e.keys)
	for _, p := range slices.Concat(documents...) {
		e.keys[relax(p.key)] = p
	}
}

// relax returns what all spellings of a key share: context-path, contextPath, context_path and CONTEXT_PATH.
func relax(key string) string {
	return strings.Map(func(r rune) rune {
		if strings.ContainsRune(".-_[]", r) || unicode.IsSpace(r) {
			return -1
		}
		return unicode.ToLower(r)
	}, key)
}

// find returns the property that sets key, or nil.
func (e *environment) find(key string) *property {
	return cmp.Or(e.relaxed[relax(key)], e.keys[relax(key)])
}

// entry is one entry of a map.
type entry struct {
	name string
	*property
}

// entries returns the properties below a key, in the order of their names.
func (e *environment) entries(key string) (found []entry) {
	prefix := relax(key)
	all := maps.Clone(e.keys)
	maps.Copy(all, e.relaxed)
	for relaxed, p := range all {
		if !strings.HasPrefix(relaxed, prefix) {
			continue
		}
		// Only a file keeps the name's case and dashes.
		if name, ok := below(cmp.Or(e.keys[relaxed], &property{key: strings.ToLower(p.key)}).key, prefix); ok {
			found = append(found, entry{name, p})
		}
	}
	slices.SortFunc(found, func(a, b entry) int { return cmp.Compare(a.name, b.name) })
	return found
}

// below returns the rest of key, if its first parts spell the relaxed prefix.
func below(key, prefix string) (rest string, ok bool) {
	letters := 0
	for i, r := range key {
		if letters == len(prefix) {
			return strings.Trim(key[i+1:], "[]"), strings.ContainsRune("._[", r) && strings.HasPrefix(relax(key), prefix)
		}
		letters += len(relax(string(r)))
	}
	return "", false
}

// splitList returns the items of a list.
func splitList(text string) (items []string) {
	for item := range strings.SplitSeq(text, ",") {
		if item = strings.TrimSpace(item); item != "" {
			items = append(items, item)
		}
	}
	return items
}
