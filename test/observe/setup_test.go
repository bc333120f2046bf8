package observe

import (
	"encoding/base64"
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"example.com/eurekad/eureka"
	"example.com/eurekad/test/harness"
)

func TestMain(m *testing.M) { harness.RunAtOnce(m, 3) }

// withUsers returns the flag for a user of each role, whose password is "secret".
func withUsers(t *testing.T) string {
	path := filepath.Join(t.TempDir(), "users.yml")
	harness.Check(t, os.WriteFile(path, []byte(`
- {name: reader, password: secret, role: read}
- {name: shop, password: secret, role: register, apps: [orders]}
- {name: admin, password: secret, role: operate}
`), 0o600))
	return "--users-file=" + path
}

// as returns the header with which a user signs in.
func as(user string) string {
	return "Authorization: Basic " + base64.StdEncoding.EncodeToString([]byte(user+":secret"))
}

func signedIn(user, url string) string { return strings.Replace(url, "://", "://"+user+":secret@", 1) }

func get(url string, headers ...string) harness.Reply {
	return harness.Do(http.MethodGet, url, nil, headers...)
}

func getJSON[T any](t *testing.T, url string, headers ...string) (value T) {
	t.Helper()
	reply := get(url, headers...)
	harness.Check(t, reply.Want(http.StatusOK))
	harness.Check(t, json.Unmarshal(reply.Body, &value))
	return value
}

// lasting returns an instance whose lease outlasts any test.
func lasting(app, id string) eureka.Instance {
	in := harness.Instance(app, id)
	in.Lease.Duration = 3600
	return in
}

func register(t *testing.T, api harness.API, instances ...eureka.Instance) {
	t.Helper()
	for _, in := range instances {
		harness.Check(t, api.Register(in).Want(http.StatusNoContent))
	}
}

// registerMany registers count instances, in no order.
func registerMany(t *testing.T, api harness.API, count int, instance func(i int) eureka.Instance) {
	t.Helper()
	const writers = 64
	var all sync.WaitGroup
	for first := range writers {
		all.Go(func() {
			for i := first; i < count && !t.Failed(); i += writers {
				if err := api.Register(instance(i)).Want(http.StatusNoContent); err != nil {
					t.Error(err)
				}
			}
		})
	}
	if all.Wait(); t.Failed() {
		t.FailNow()
	}
}

func leaderOf(t *testing.T, c *harness.Cluster) *harness.Node {
	t.Helper()
	leader, err := c.Leader()
	harness.Check(t, err)
	return leader
}

// differ compares two values as they print.
func differ(got, want any) error {
	if fmt.Sprint(got) != fmt.Sprint(want) {
		return fmt.Errorf("got %v, want %v", got, want)
	}
	return nil
}

func expect(t *testing.T, what string, got, want any) {
	t.Helper()
	if err := differ(got, want); err != nil {
		t.Errorf("%s: %v", what, err)
	}
}
