package access

import (
	"errors"
	"reflect"
	"strings"
	"testing"

	"golang.org/x/crypto/bcrypt"
)

const secret = "hunter2"

func getenv(name string) string { return map[string]string{"SET": secret + "\n"}[name] }

const cleanUsers = "- name: orders\n  password: hunter2\n  role: register\n  apps: [ORDERS, CARTS]\n"

var sameUsers = []string{
	cleanUsers,
	"\uFEFF" + strings.ReplaceAll(cleanUsers, "\n", "\r\n"),
	"---\n# nobody yet\n---\n" + cleanUsers + "---\n",
	"- Name: ' orders '\n  Password_Env: SET\n  ROLE: Register\n  apps: orders, carts,\n",
	"- name: &app orders\n  password: |\n    hunter2\n  role: register\n  apps:\n  - *app\n  - carts\n",
	`[{"name": "orders", "passwordEnv": "SET", "role": "register", "apps": ["orders", "carts"]}]`,
}

func TestUsersReadTheSameHoweverTheyAreWritten(t *testing.T) {
	for _, text := range sameUsers {
		users, err := ParseUsers([]byte(text), getenv)
		if err != nil || len(users) != 1 || !reflect.DeepEqual(users["orders"].User, User{"orders", Register, []string{"ORDERS", "CARTS"}}) {
			t.Errorf("%q gives %v, %v", text, users, err)
		} else if right, _ := users["orders"].password.accepts(secret); !right {
			t.Errorf("%q has another password", text)
		}
	}
}

var badUsers = map[string]string{
	"":                                    "want a YAML list",
	"[]":                                  "want a YAML list",
	"orders: hunter2":                     "want a YAML list",
	"- orders:hunter2":                    "want a name, a password and a role",
	cleanUsers + cleanUsers:               "line 5: \"orders\" is there twice",
	cleanUsers + "  role: operate":        "line 5 repeats",
	cleanUsers + "  password-env: SET":    "line 5 repeats",
	"- {name: a, role: read, hunter2: x}": "unknown key",
	"- {name: a, role: read}":             "want one of password",
	"- {name: a, role: read, password: null}":                     "is empty",
	"- {name: a, role: read, password: !hunter2 x}":               "needs quotes",
	"- {name: a, role: read, password: *hunter2}":                 "needs quotes",
	"- {name: a, role: read, password-env: hunter2}":              "is not set",
	"- {name: a, role: read, password-bcrypt: hunter2}":           "not a bcrypt hash",
	"- {name: a, role: admin, password: hunter2}":                 "want a role",
	"- {name: 'a:hunter2', role: read, password: x}":              "without a colon",
	"- {name: a, role: operate, password: hunter2, apps: [x]}":    "only the register role",
	"- {name: a, role: register, password: hunter2, apps: []}":    "apps is empty",
	"- {name: a, role: register, password: hunter2, apps: [a-*]}": "whole names",
	"- {name: a, role: register, password: x, apps: {x: y}}":      "a list of names",
}

func TestBadUsersAreRefusedWithoutQuotingAPassword(t *testing.T) {
	for text, want := range badUsers {
		if _, err := ParseUsers([]byte(text), getenv); err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), secret) {
			t.Errorf("%q gives %v, want %q", text, err, want)
		}
	}
}

func FuzzUsers(f *testing.F) {
	for _, text := range sameUsers {
		f.Add(text)
	}
	for text := range badUsers {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		users, err := ParseUsers([]byte(text), getenv)
		if err == nil && len(users) == 0 {
			t.Fatal("no users and no error, which would open the registry")
		}
		for name, a := range users {
			if name == "" || name != a.Name || a.Role.String() == "" || a.password == nil || len(a.Apps) > 0 && a.Role != Register {
				t.Fatalf("%q is %+v", name, a)
			}
		}
	})
}

func hashed(t testing.TB, cost int) *password {
	hash, _ := bcrypt.GenerateFromPassword([]byte(secret), cost)
	p, err := bcryptPassword("{bcrypt}" + string(hash))
	if err != nil {
		t.Fatal(err)
	}
	return p
}

func TestBcryptIsPaidForOnce(t *testing.T) {
	p := hashed(t, bcrypt.MinCost)
	twice := func(text string, want bool) {
		for _, lock := range []bool{false, true} {
			if lock { // Another run of bcrypt would hang.
				oneBcrypt.Lock()
				defer oneBcrypt.Unlock()
			}
			if got, err := p.accepts(text); got != want || err != nil {
				t.Errorf("%q gives %v, %v", text, got, err)
			}
		}
	}
	twice("old", false)
	twice(secret, true)
	twice("", false)
}

func TestGuessesDelayOnlyTheirOwnUser(t *testing.T) {
	guessed, other := hashed(t, bcrypt.MinCost), hashed(t, bcrypt.MinCost)
	guessed.turn <- struct{}{}
	if right, err := other.accepts(secret); !right {
		t.Errorf("another user is refused: %v", err)
	}
	if right, err := guessed.accepts("guess"); right || !errors.Is(err, ErrBusy) {
		t.Errorf("a guess that gets no turn gives %v, %v", right, err)
	}
}

func BenchmarkKnownPassword(b *testing.B) {
	p := hashed(b, bcrypt.DefaultCost)
	_, _ = p.accepts(secret)
	for b.Loop() {
		if right, err := p.accepts(secret); !right {
			b.Fatal("refused:", err)
		}
	}
}
