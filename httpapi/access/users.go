package access

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"example.com/eurekad/eureka"
)

// Users is the accounts, by name.
type Users map[string]*account

type account struct {
	User
	password *password
}

// ParseUsers reads a users file. Its errors never quote a password. Getenv looks up a password-env.
func ParseUsers(data []byte, getenv func(string) string) (Users, error) {
	errNoList := errors.New("want a YAML list of users, each with a name, a password and a role")
	nodes, err := YAMLItems(data, yaml.SequenceNode, errNoList)
	if err != nil {
		return nil, err
	} else if len(nodes) == 0 { // No users would mean an open registry.
		return nil, errNoList
	}
	users := Users{}
	for _, node := range nodes {
		a, err := parseAccount(node, getenv)
		if err == nil && users[a.Name] != nil {
			err = fmt.Errorf("%q is there twice", a.Name)
		}
		if err != nil {
			return nil, fmt.Errorf("the user on line %d: %w", node.Line, err)
		}
		users[a.Name] = a
	}
	return users, nil
}

// YAMLItems returns the top-level items of a file that may hold secrets, from all its documents: of a map, each key
// and then its value. A document of another kind is the error otherKind. No error quotes the file.
func YAMLItems(data []byte, kind yaml.Kind, otherKind error) (items []*yaml.Node, err error) {
	for decoder := yaml.NewDecoder(bytes.NewReader(data)); ; {
		var document yaml.Node
		switch err := decoder.Decode(&document); {
		case errors.Is(err, io.EOF):
			return items, nil
		case err != nil && strings.Contains(err.Error(), "anchor"): // It would quote a password that begins with *.
			return nil, errors.New("a value that begins with * or & needs quotes")
		case err != nil:
			return nil, err
		case document.Content[0].Kind != kind && document.Content[0].Tag != "!!null":
			return nil, otherKind
		}
		items = append(items, document.Content[0].Content...)
	}
}

func parseAccount(node *yaml.Node, getenv func(string) string) (*account, error) {
	if node.Kind != yaml.MappingNode {
		return nil, errors.New("want a name, a password and a role")
	}
	a, seen := new(account), map[string]bool{}
	for pair := range slices.Chunk(node.Content, 2) {
		key := strings.NewReplacer("-", "", "_", "").Replace(strings.ToLower(pair[0].Value))
		if seen[key] || strings.HasPrefix(key, "password") && a.password != nil {
			return nil, fmt.Errorf("line %d repeats a key or a password; each user begins with a dash", pair[0].Line)
		}
		seen[key] = true
		if err := a.set(key, pair[1], getenv); err != nil {
			return nil, err
		}
	}
	switch {
	case a.Name == "" || strings.Contains(a.Name, ":"):
		return nil, errors.New("want a name, without a colon")
	case a.password == nil:
		return nil, errors.New("want one of password, password-env and password-bcrypt")
	case a.Role == 0:
		return nil, errors.New("want a role: read, register or operate")
	case len(a.Apps) > 0 && a.Role != Register:
		return nil, errors.New("apps narrows only the register role")
	}
	return a, nil
}

func (a *account) set(key string, node *yaml.Node, getenv func(string) string) (err error) {
	if node.Kind == yaml.AliasNode {
		node = node.Alias
	}
	if node.Tag == "!!null" || node.Style&yaml.TaggedStyle != 0 { // or an unfilled template's password would be "null"
		return fmt.Errorf("the value on line %d is empty, or needs quotes", node.Line)
	}
	switch text := strings.TrimSpace(node.Value); key {
	case "name":
		a.Name = text
	case "role":
		a.Role = Role(max(slices.Index(roleNames, strings.ToLower(text)), 0))
	case "password":
		a.password, err = plainPassword(node.Value, "the password is empty, or needs quotes")
	case "passwordenv":
		a.password, err = plainPassword(getenv(text), "the variable that password-env names is not set")
	case "passwordbcrypt":
		a.password, err = bcryptPassword(text)
	case "apps":
		a.Apps, err = parseApps(node)
	default:
		err = fmt.Errorf("line %d has an unknown key; the keys are name, password, password-env, password-bcrypt, role and apps", node.Line)
	}
	return err
}

func parseApps(node *yaml.Node) (apps []string, err error) {
	names := strings.Split(node.Value, ",")
	if node.Kind != yaml.ScalarNode && node.Decode(&names) != nil {
		return nil, errors.New("want a list of names for apps")
	}
	for _, name := range names {
		if name = eureka.AppName(name); strings.Contains(name, "*") {
			return nil, errors.New("apps takes whole names; leave it out to allow every application")
		} else if name != "" {
			apps = append(apps, name)
		}
	}
	if len(apps) == 0 { // Or the user would get every application.
		return nil, errors.New("apps is empty; leave it out to allow every application")
	}
	return apps, nil
}
