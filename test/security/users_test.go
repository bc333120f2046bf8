package security

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/crypto/bcrypt"

	"example.com/eurekad/test/harness"
)

var passwords = map[string]string{"reader": "sécret-of: reader", "orders": "secret-of-orders", "fleet": "secret-of-fleet", "admin": "secret-of-admin"}

func as(name string) string { return basic(name, passwords[name]) }

func startWithUsers(t *testing.T, size int, flags ...string) *harness.Cluster {
	t.Helper()
	hash, err := bcrypt.GenerateFromPassword([]byte(passwords["fleet"]), bcrypt.MinCost)
	harness.Check(t, err)
	c := harness.Lay(t, size, append(flags, "--users-file", writeFile(t, fmt.Sprintf(`
- {name: reader, role: read, password: %q}
- {name: orders, role: register, apps: [orders, orders.internal], password-env: ORDERS_PASSWORD}
- {name: fleet, role: register, password-bcrypt: %q}
- {name: admin, role: operate, password: %q}
`, passwords["reader"], hash, passwords["admin"])))...)
	for _, n := range c.Nodes {
		n.Env = []string{"ORDERS_PASSWORD=" + passwords["orders"]}
	}
	harness.Check(t, c.Start())
	return c
}

// Each is a method and a path. The writes are of the instance "i" of the application APP.
var (
	reads = []string{
		"GET /eureka/apps", "HEAD /eureka/apps", "GET /eureka/v2/apps/delta", "GET //eureka//apps/PAYMENTS/", "GET /eureka/apps/PAYMENTS/i",
		"GET /eureka/instances/i", "GET /eureka/vips/payments", "GET /eureka/svips/payments", "GET /v1/cluster", "GET /v1/expiry", "HEAD /v1/watch",
		"GET /metrics", "GET /",
	}
	writes = []string{
		"PUT /eureka/apps/APP/i", "PUT /eureka/apps/APP/i/metadata?a=b", "PUT /eureka/apps/APP/i/status?value=DOWN",
		"DELETE /eureka/apps/APP/i/status", "DELETE /eureka/v2/apps/APP/i",
	}
	administration = []string{
		"GET /v1/admin/backup", "GET /v1/admin/digest", "POST /v1/admin/snapshot", "POST /v1/admin/expiry/pause?for=1m",
		"POST /v1/admin/expiry/resume", "POST /v1/admin/members?action=lead&id=n1",
	}
)

const allowed = 0

// expect makes each request, and wants a status or, if allowed, any success.
func expect(t *testing.T, n *harness.Node, requests []string, app string, status int, headers ...string) {
	t.Helper()
	for _, request := range requests {
		method, path, _ := strings.Cut(strings.ReplaceAll(request, "APP", app), " ")
		reply := harness.Do(method, n.URL+path, nil, headers...)
		if err := reply.Want(status); err != nil && (status != allowed || reply.Status/100 != 2) {
			t.Errorf("with %q: %v", headers, err)
		}
		if challenge := reply.Header.Get("WWW-Authenticate"); status == http.StatusUnauthorized && !strings.HasPrefix(challenge, "Basic ") {
			t.Errorf("%s: the challenge is %q, and some clients send nothing before they get one", request, challenge)
		}
	}
}

func TestEachRoleMayDoJustItsOwn(t *testing.T) {
	t.Parallel()
	const unknown, forbidden = http.StatusUnauthorized, http.StatusForbidden
	n := startWithUsers(t, 1).Nodes[0]
	expect(t, n, []string{"GET /healthz", "GET /readyz", "GET /actuator/health"}, "", allowed)
	for _, user := range []struct {
		header                         string
		read, orders, payments, manage int
	}{
		{"X-Nothing: at all", unknown, unknown, unknown, unknown},
		{basic("fleet", "wrong"), unknown, unknown, unknown, unknown},
		{basic("admin", ""), unknown, unknown, unknown, unknown},
		{basic("stranger", passwords["admin"]), unknown, unknown, unknown, unknown},
		{as("reader"), allowed, forbidden, forbidden, forbidden},
		{basic("reader", "s\xe9cret-of: reader"), allowed, forbidden, forbidden, forbidden}, // ISO-8859-1, as from Java
		{as("orders"), allowed, allowed, forbidden, forbidden},
		{as("fleet"), allowed, allowed, allowed, forbidden},
		{as("admin"), allowed, allowed, allowed, allowed},
	} {
		for app, status := range map[string]int{"orders": user.orders, "payments": user.payments} {
			want(t, register(n, harness.Instance(app, "i"), as("admin")), http.StatusNoContent)
			want(t, register(n, harness.Instance(app, "i"), user.header), max(status, http.StatusNoContent))
			expect(t, n, writes, app, status, user.header)
		}
		want(t, register(n, harness.Instance("payments", "i"), as("admin")), http.StatusNoContent)
		expect(t, n, reads, "", user.read, user.header)
		expect(t, n, administration, "", user.manage, user.header)
		if user.manage != allowed {
			expect(t, n, []string{"POST /v1/admin/restore"}, "", user.manage, user.header)
		}
	}
}

func TestAUserCannotPoseAsAnotherApplication(t *testing.T) {
	t.Parallel()
	n := startWithUsers(t, 1).Nodes[0]
	in := harness.Instance("orders", "i")
	in.VIPAddress = "orders, Orders.Internal"
	want(t, register(n, in, as("orders")), http.StatusNoContent)
	in.VIPAddress = "orders,payments"
	want(t, register(n, in, as("orders")), http.StatusForbidden)
	in.VIPAddress, in.SecureVIPAddress = "", "payments"
	want(t, register(n, in, as("orders")), http.StatusForbidden)
	other := `{"instance": {"app": "PAYMENTS", "instanceId": "i", "hostName": "localhost", "ipAddr": "127.0.0.1", "dataCenterInfo": {"name": "MyOwn"}}}`
	want(t, harness.Do(http.MethodPost, n.EurekaURL()+"apps/ORDERS", []byte(other), as("orders")), http.StatusBadRequest)
	want(t, n.API().Get("apps/PAYMENTS", as("orders")), http.StatusNotFound)
}

func TestBrowsersCannotWriteFromAnotherOrigin(t *testing.T) {
	t.Parallel()
	n, in := startLone(t), harness.Instance("app", "i")
	want(t, register(n, in, "Origin: "+n.URL, "Sec-Fetch-Site: same-origin"), http.StatusNoContent)
	for _, header := range []string{"Sec-Fetch-Site: cross-site", "Sec-Fetch-Site: same-site", "Origin: http://localhost:1", "Origin: null"} {
		want(t, register(n, in, header), http.StatusForbidden)
		expect(t, n, writes, "app", http.StatusForbidden, header)
		if permit := n.API().Get("apps", header).Header.Get("Access-Control-Allow-Origin"); permit != "" {
			t.Errorf("%s may read the registry", permit)
		}
	}
	want(t, register(n, in, "Content-Type: text/plain"), http.StatusUnsupportedMediaType) // all that an old browser's form can send
	expect(t, n, writes, "app", allowed)
}

func TestSecretsAreNeverPrinted(t *testing.T) {
	t.Parallel()
	c := startWithUsers(t, 3, "--log-level", "debug")
	n := c.Nodes[0]
	key, err := os.ReadFile(c.KeyFile)
	harness.Check(t, err)
	in := harness.Instance("orders", "i")
	in.HealthCheckURL = "http://probe:secret-of-probe@localhost/"
	harness.Eventually(t, func() error { return register(n, in, as("orders")).Want(http.StatusNoContent) })
	printed := fmt.Sprint(
		harness.Do(http.MethodPut, n.EurekaURL()+"apps/orders/i/metadata?token=secret-of-app", nil, as("fleet")).Status,
		string(register(n, in, basic("secret-of-typo", "secret-of-guess")).Body),
		string(harness.Do(http.MethodGet, n.URL+"/metrics", nil, as("admin")).Body))
	withPassword := strings.Replace(n.URL, "//", "//admin:secret-of-url@", 1)
	for _, args := range [][]string{
		{"snapshot", "--cluster-key-file", c.KeyFile}, {"members", "--server", withPassword}, {"members", "--server", withPassword + "%"},
		{"backup", filepath.Join(c.Dir, "backup"), "--user", "admin", "--password-file", writeFile(t, passwords["admin"])},
		{"members", "--config", c.KeyFile}, {"members", "--config", writeFile(t, `server: 'http://a:secret-of"config@localhost'`)},
		{"serve", "--http", harness.FreeAddress(), "--data-dir", n.DataDir, "--users-file", c.KeyFile},
	} {
		out := eurekad(n, args...)
		printed += out.Stdout + out.Stderr
	}
	for _, n := range c.Nodes {
		harness.Check(t, n.Stop())
		printed += n.Log()
	}
	if !strings.Contains(printed, "user=orders") || !strings.Contains(printed, "detail=token") {
		t.Errorf("the writes are not in the log:\n%s", printed)
	}
	for line := range strings.Lines(printed) {
		if strings.Contains(line, "cret-of") || strings.Contains(line, string(key[:7])) || strings.Contains(line, "Basic ") {
			t.Errorf("a secret is in: %s", line)
		}
	}
}
