package springconfig

import (
	"cmp"
	"errors"
	"fmt"
	"strings"
)

// maxNesting is how deeply placeholders may refer to each other. It is also what ends a circle.
const maxNesting = 32

// value is a property's text with its placeholders resolved.
type value struct {
	text      string
	variables []*property // the environment variables that are part of text
	defaulted []string    // placeholders that took their default
	missing   []string    // placeholders with no value and no default, which stand in text as they were written
}

// resolve expands ${name} and ${name:default} in a property.
func (e *environment) resolve(p *property) (v value, err error) {
	if v.text, err = e.expandProperty(p, &v, 0); err != nil {
		err = p.errorf("%w", err)
	}
	return v, err
}

func (e *environment) expandProperty(p *property, v *value, depth int) (string, error) {
	if p.file == "" {
		// A variable is taken as it stands, so that no part of a secret is ever reported as a placeholder's name.
		v.variables = append(v.variables, p)
		e.room -= len(p.text)
		return p.text, nil
	}
	return e.expand(p.text, v, depth)
}

func (e *environment) expand(text string, v *value, depth int) (string, error) {
	if e.room -= len(text) + 1; e.room < 0 || depth > maxNesting {
		return "", errors.New("its placeholders refer to each other in a circle, or expand too far")
	}
	var out strings.Builder
	for {
		before, rest, _ := strings.Cut(text, "${")
		colon, end := scanPlaceholder(rest)
		if end < 0 {
			return out.String() + text, nil
		}
		text = rest[end+1:]
		if literal, escaped := strings.CutSuffix(before, `\`); escaped {
			out.WriteString(literal + "${" + rest[:end+1])
			continue
		}
		name, err := e.expand(rest[:colon], v, depth+1)
		if err != nil {
			return "", err
		}
		part := "${" + rest[:end+1]
		switch p := e.referent(name); {
		case p != nil:
			part, err = e.expandProperty(p, v, depth+1)
		case colon < end:
			v.defaulted = append(v.defaulted, rest[:colon])
			part, err = e.expand(rest[colon+1:end], v, depth+1)
		default:
			v.missing = append(v.missing, rest[:colon])
		}
		if err != nil {
			return "", err
		}
		out.WriteString(before + part)
	}
}

// scanPlaceholder finds, in the text after a "${", the end of the name and the closing brace, which is -1 if absent.
func scanPlaceholder(text string) (colon, end int) {
	colon, depth := len(text), 0
	for i := range len(text) {
		switch c := text[i]; {
		case c == '{':
			depth++
		case c == '}' && depth > 0:
			depth--
		case c == '}':
			return min(colon, i), i
		case c == ':' && depth == 0:
			colon = min(colon, i)
		}
	}
	return colon, -1
}

// referent returns what a placeholder names, or nil. ${SERVER_PORT} names a variable only, never the key server.port.
func (e *environment) referent(name string) *property {
	key := e.keys[relax(name)]
	if key != nil && key.key != name && name != strings.ToLower(name) && !strings.Contains(name, ".") {
		key = nil
	}
	return cmp.Or(e.variables[name], e.relaxed[relax(name)], key)
}

// errorf returns an error that names the property and where it is set.
func (p *property) errorf(format string, args ...any) error {
	return fmt.Errorf("%s: %s: %w", cmp.Or(p.file, "environment"), p.key, fmt.Errorf(format, args...))
}
