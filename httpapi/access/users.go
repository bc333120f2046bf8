package access

import (
	"crypto/sha256"
	"crypto/subtle"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"go.yaml.in/yaml/v3"
	"golang.org/x/crypto/bcrypt"

	"example.com/eurekad/eureka"
)

// Users is the accounts, by name.
type Users map[string]*account

type account struct {
	User
	bcrypt []byte
	// digest is that of the password. With bcrypt it is learnt at the first login, so that heartbeats never pay for it.
	digest atomic.Pointer[[sha256.Size]byte]
}

// oneBcrypt keeps guesses from taking more than one core.
var oneBcrypt sync.Mutex

func (a *account) accepts(password string) bool {
	digest := sha256.Sum256([]byte(password))
	if a.digest.Load() == nil {
		oneBcrypt.Lock()
		defer oneBcrypt.Unlock()
		if a.digest.Load() == nil && bcrypt.CompareHashAndPassword(a.bcrypt, []byte(password)) == nil {
			a.digest.Store(new(digest))
		}
	}
	known := a.digest.Load()
	return known != nil && subtle.ConstantTimeCompare(known[:], digest[:]) == 1
}

// ParseUsers reads a users file. Its errors never quote a password. Getenv looks up a password-env.
func ParseUsers(data []byte, getenv func(string) string) (Users, error) {
	var document yaml.Node
	if err := yaml.Unmarshal(data, &document); err != nil {
		if strings.Contains(err.Error(), "anchor") { // It would quote a password that begins with *.
			err = errors.New("a value that begins with * or & needs quotes")
		}
		return nil, err
	}
	if len(document.Content) == 0 || document.Content[0].Kind != yaml.SequenceNode || len(document.Content[0].Content) == 0 {
		return nil, errors.New("want a YAML list of users, each with a name, a password and a role")
	}
	users := Users{}
	for _, node := range document.Content[0].Content {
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

func parseAccount(node *yaml.Node, getenv func(string) string) (*account, error) {
	if node.Kind != yaml.MappingNode {
		return nil, errors.New("want a name, a password and a role")
	}
	a, passwords := new(account), 0
	for pair := range slices.Chunk(node.Content, 2) {
		key := strings.NewReplacer("-", "", "_", "").Replace(strings.ToLower(pair[0].Value))
		if strings.HasPrefix(key, "password") {
			passwords++
		}
		if err := a.set(key, pair[1], getenv); err != nil {
			return nil, err
		}
	}
	switch {
	case a.Name == "" || strings.Contains(a.Name, ":"):
		return nil, errors.New("want a name, without a colon")
	case passwords != 1:
		return nil, errors.New("want one of password, password-env and password-bcrypt")
	case a.Role == 0:
		return nil, errors.New("want a role: read, register or operate")
	case len(a.Apps) > 0 && a.Role != Register:
		return nil, errors.New("apps narrows only the register role")
	}
	return a, nil
}

func (a *account) set(key string, node *yaml.Node, getenv func(string) string) error {
	if node.Kind == yaml.AliasNode {
		node = node.Alias
	}
	switch text := strings.TrimSpace(node.Value); key {
	case "name":
		a.Name = text
	case "role":
		a.Role = Role(max(slices.Index(roleNames, strings.ToLower(text)), 0))
	case "password":
		return a.setPassword(node.Value, "the password is empty, or needs quotes")
	case "passwordenv":
		return a.setPassword(getenv(text), "the variable that password-env names is not set")
	case "passwordbcrypt":
		a.bcrypt = []byte(strings.TrimPrefix(text, "{bcrypt}")) // as Spring Security writes it
		if _, err := bcrypt.Cost(a.bcrypt); err != nil {
			return errors.New("password-bcrypt is not a bcrypt hash")
		}
	case "apps":
		names := strings.Split(text, ",")
		for _, item := range node.Content {
			names = append(names, item.Value)
		}
		for _, name := range names {
			if name = eureka.AppName(name); name != "" {
				a.Apps = append(a.Apps, name)
			}
		}
		if len(a.Apps) == 0 { // Or the user would get every application.
			return errors.New("apps is empty; leave it out to allow every application")
		}
	default:
		return fmt.Errorf("line %d has an unknown key; the keys are name, password, password-env, password-bcrypt, role and apps", node.Line)
	}
	return nil
}

func (a *account) setPassword(password, ifEmpty string) error {
	if password == "" {
		return errors.New(ifEmpty)
	}
	a.digest.Store(new(sha256.Sum256([]byte(password))))
	return nil
}
