package springconfig

import (
	"errors"
	"fmt"
	"go/build/constraint"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

const (
	onProfileKey    = "spring.config.activate.on-profile"
	oldOnProfileKey = "spring.profiles" // before Spring Boot 2.4
	onPlatformKey   = "spring.config.activate.on-cloud-platform"

	maxProfiles = 100
)

// loader decides which documents count, as Spring Boot does when it starts.
type loader struct {
	*environment
	files    []string   // every file that was read
	all      []document // their documents, each overriding those before it
	profiles []string   // the active ones, each overriding those before it
	known    map[string]bool
	platform string
	inactive []string // the conditions of the documents that do not count
}

// load reads the files, and the files of the active profiles beside them.
func load(options Options) (*loader, error) {
	l := &loader{environment: newEnvironment(options.Environ), known: map[string]bool{}}
	for _, path := range options.Files {
		if err := l.read(path); err != nil {
			return nil, err
		}
	}
	l.use(slices.DeleteFunc(slices.Clone(l.all), document.conditional))
	profiles, err := l.firstProfiles(options.Profiles)
	// Before Spring Boot 2.4, a profile's own documents could include further profiles.
	for ; err == nil; profiles, err = l.list("spring.profiles.include") {
		before := len(l.profiles)
		if err := errors.Join(l.activate(profiles, options.Files), l.choose()); err != nil {
			return nil, err
		}
		if len(l.profiles) == before {
			break
		}
	}
	for _, profile := range options.Profiles {
		if err == nil && !l.known[profile] {
			err = fmt.Errorf("no document, group or file is for the profile %q", profile)
		}
	}
	return l, err
}

func (l *loader) read(path string) error {
	documents, err := readFile(path)
	l.files, l.all = append(l.files, path), append(l.all, documents...)
	return err
}

// firstProfiles returns the profiles that the unconditional documents ask for. Those given replace the active ones.
func (l *loader) firstProfiles(given []string) (profiles []string, err error) {
	if len(given) == 0 {
		if given, err = l.list("spring.profiles.active"); err != nil {
			return nil, err
		}
	}
	included, err := l.list("spring.profiles.include")
	if profiles = slices.Concat(included, given); err != nil || len(profiles) > 0 {
		return profiles, err
	}
	if profiles, err = l.list("spring.profiles.default"); len(profiles) == 0 {
		profiles = []string{"default"}
	}
	return profiles, err
}

func (l *loader) list(key string) ([]string, error) {
	p := l.find(key)
	if p == nil {
		return nil, nil
	}
	v, err := l.resolve(p)
	if len(v.missing) > 0 {
		return nil, p.errorf("${%s} has no value; set that variable, or give --profile", v.missing[0])
	}
	return splitList(v.text), err
}

// activate adds profiles, each followed by the members of its group, and reads their files.
func (l *loader) activate(profiles, files []string) error {
	for _, profile := range profiles {
		if slices.Contains(l.profiles, profile) {
			continue
		}
		if strings.ContainsAny(profile, `/\`) {
			return fmt.Errorf("%q is not the name of a profile", profile)
		}
		if l.profiles = append(l.profiles, profile); len(l.profiles) > maxProfiles {
			return fmt.Errorf("more than %d profiles are active", maxProfiles)
		}
		for _, path := range siblings(files, "-"+profile) {
			l.known[profile] = true
			if err := l.read(path); err != nil {
				return err
			}
		}
		members, err := l.list("spring.profiles.group." + profile)
		if err != nil {
			return err
		}
		l.known[profile] = l.known[profile] || len(members) > 0
		if err := l.activate(members, files); err != nil {
			return err
		}
	}
	return nil
}

// siblings returns the files that are named as one of these is, but for a suffix and perhaps the extension.
func siblings(files []string, suffix string) (found []string) {
	for _, file := range files {
		for _, parser := range parsers {
			path := strings.TrimSuffix(file, filepath.Ext(file)) + suffix + parser.extension
			if _, err := os.Stat(path); err == nil && !slices.Contains(found, path) {
				found = append(found, path)
			}
		}
	}
	return found
}

// choose puts the documents whose conditions hold into the environment.
func (l *loader) choose() error {
	var active []document
	if p := l.find("spring.main.cloud-platform"); p != nil {
		l.platform = p.text
	}
	l.inactive = nil
	for _, d := range l.all {
		counts := true
		for _, p := range d {
			holds, err := l.holds(p)
			if err != nil {
				return err
			}
			if !holds {
				counts, l.inactive = false, append(l.inactive, fmt.Sprintf("%s: %s", p.key, p.text))
			}
		}
		if counts {
			active = append(active, slices.DeleteFunc(slices.Clone(d), isCondition))
		}
	}
	l.use(active)
	return nil
}

func isCondition(p *property) bool {
	key := relax(p.key)
	return p.text != "" && (key == relax(onProfileKey) || key == relax(oldOnProfileKey) || key == relax(onPlatformKey))
}

func (d document) conditional() bool { return slices.ContainsFunc(d, isCondition) }

var profileName = regexp.MustCompile(`[^\s!&|(),]+`)

// holds reports whether a property lets its document count.
func (l *loader) holds(p *property) (bool, error) {
	if !isCondition(p) {
		return true, nil
	}
	v, err := l.resolve(p)
	if err != nil || relax(p.key) == relax(onPlatformKey) {
		return strings.EqualFold(strings.TrimSpace(v.text), l.platform), err
	}
	// With its operators doubled, a profile expression is one of Go's build constraints.
	text := profileName.ReplaceAllStringFunc(strings.Join(splitList(v.text), "|"), func(name string) string {
		l.known[name] = true
		return fmt.Sprint(slices.Contains(l.profiles, name))
	})
	expression, err := constraint.Parse("//go:build " + strings.NewReplacer("&", "&&", "|", "||", "\n", " ").Replace(text))
	if err != nil {
		return false, p.errorf("%q is not a profile expression, such as prod & !eu", p.text)
	}
	return expression.Eval(func(name string) bool { return name == "true" }), nil
}
