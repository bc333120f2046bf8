package goclient

import (
	"crypto/tls"
	"crypto/x509"
	"encoding/json"
	"encoding/pem"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"example.com/eurekad/eureka"
	"example.com/eurekad/test/harness"
)

func register(t *testing.T, url string, in eureka.Instance) {
	t.Helper()
	harness.Check(t, harness.API(url+"/eureka/").Register(in).Want(http.StatusNoContent))
}

func testCommands(t *testing.T, url string) {
	register(t, url, harness.Instance("shop", "longer"))
	register(t, url, harness.Instance("shop", "a"))
	run(t, url, "drain", "shop", "a").want(t, 0, "^drained  SHOP  a\n$")
	expect(t, run(t, "", "instances", "shop", "SHOP", "--server", "http://"+harness.FreeAddress()+", "+url+"/eureka/").want(t, 0).stdout, `
APP   ID      STATUS          OVERRIDE        ADDRESS         ZONE
SHOP  a       OUT_OF_SERVICE  OUT_OF_SERVICE  localhost:8080  -
SHOP  longer  UP              -               localhost:8080  -
`[1:])
	run(t, url, "apps").want(t, 0, `^APP +INSTANCES +UP +DOWN +STARTING +OUT_OF_SERVICE +UNKNOWN\n`, `\nSHOP +2 +1 +0 +0 +1 +0\n`)
	run(t, url, "apps", "--json").want(t, 0, `"app": "SHOP",\s+"instances": 2,`)
	run(t, url, "status").want(t, 0, `APPS +INSTANCES.*\n[1-9]`)
	var instances []struct{ InstanceID string }
	run(t, url, "instances", "shop", "--status", "up", "--json").decode(t, &instances)
	expect(t, instances, "[{longer}]")
	run(t, url, "instances", "shop", "--status", "down", "--json").want(t, 0, `^\[\]\n$`)

	run(t, url, "metadata", "shop", "a", "k=v=1").want(t, 0, "^KEY  VALUE\nk    v=1\n$")
	run(t, url, "__complete", "drain", "sh").want(t, 0, "^shop\n:4\n")
	run(t, url, "__complete", "drain", "shop", "a", "").want(t, 0, "^longer\n:4\n")
	run(t, url, "undrain", "shop", "a", "--json").want(t, 0, `"result": "undrained"`)
	run(t, url, "instances", "shop").want(t, 0, `SHOP +a +(UP|UNKNOWN) +- `) // Eureka waits for a heartbeat.
	run(t, url, "deregister", "shop", "x", "a", "longer").want(t, 4, "deregistered  SHOP  longer\n", "eurekad: not registered: SHOP/x\n$")
	run(t, url, "instances", "shop").want(t, 4, "^eurekad: not registered: SHOP\n$")
}

func testEscapes(t *testing.T, url string) {
	const hostile = "\u009b2J\u202e\tx\r\ny"
	in := harness.Instance("hostile", "$(id)\u009b2J")
	in.HostName, in.Metadata = "h\u009b2J", in.Metadata.With("zone", hostile)
	register(t, url, in)
	for _, args := range [][]string{{"instances", "hostile"}, {"metadata", "hostile", in.ID}, {"drain", "hostile", in.ID}} {
		for _, format := range []string{"--json=false", "--json"} {
			output := run(t, url, append(args, format)...).want(t, 0, `\\u009b2J`).stdout
			expect(t, strings.ContainsAny(output, "\u009b\u202e\t\r"), "false")
		}
	}
	var metadata map[string]string
	run(t, url, "metadata", "hostile", in.ID, "--json").decode(t, &metadata)
	expect(t, metadata["zone"], hostile)
	run(t, url, "__complete", "drain", "hostile", "").want(t, 0, "^:4\n")
	_, printed := background(t, url, "watch", "hostile")
	printed(`\$\(id\)\\u009b2J  h\\u009b2J:8080`)
}

func testWatchCommand(t *testing.T, url string) {
	register(t, url, harness.Instance("watched", "w"))
	process, printed := background(t, url, "watch", "watched", "--poll-interval", "100ms")
	_, printedJSON := background(t, url, "watch", "watched", "--poll-interval", "100ms", "--json")
	printed(`^[0-9:.]{12}  snapshot    UP              WATCHED  w  localhost:8080\n$`)
	printedJSON(`^\{"time":"[^"]+","event":"snapshot","instance":\{"instanceId":"w",.*\}\n$`)
	register(t, url, harness.Instance("unwatched", "u"))
	run(t, url, "deregister", "watched", "w").want(t, 0)
	printed(`^.*\n.* cancelled .* w .*\n$`)
	printedJSON(`^.*\n.*"event":"cancelled".*\n$`)
	harness.Check(t, process.Stop())
	expect(t, process.ExitCode(), "0")
}

func testSidecar(t *testing.T, url string) {
	var health atomic.Int32
	health.Store(http.StatusServiceUnavailable)
	port := serve(t, func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(int(health.Load())) })
	args := []string{"register", "--app", "side", "--port", fmt.Sprint(port), "--health-interval", "500ms"}
	process, _ := background(t, url, append(args, "--health-url", "/health", "--zone", "north", "--metadata", "a=b,c")...)
	key := eureka.NewKey("side", fmt.Sprint("127.0.0.1:side:", port))
	await(t, "STARTING", statusOf(url, key))
	health.Store(http.StatusOK)
	await(t, "UP", statusOf(url, key))
	run(t, url, "metadata", key.App, key.ID).want(t, 0, "a +b,c\nzone +north\n")
	health.Store(http.StatusFound)
	await(t, "DOWN", statusOf(url, key))
	harness.Check(t, process.Stop())
	expect(t, []any{process.ExitCode(), statusOf(url, key)()}, "[0 absent]")

	background(t, url, append(args, "--id", "by-port")...)
	await(t, "UP", statusOf(url, eureka.NewKey("side", "by-port")))
}

func TestStatusShowsTheCluster(t *testing.T) {
	t.Parallel()
	url := harness.Start(t, 1).Nodes[0].URL
	run(t, url, "status").want(t, 0, `leader +n1\n`, `\nn1 +\S+ +leader +yes `, `expiry +running`)
	var report struct {
		Cluster  struct{ Leader string }
		Registry struct{ Instances json.Number }
	}
	run(t, url, "status", "--json").decode(t, &report)
	expect(t, report, "{{n1} {0}}")
}

func file(t *testing.T, name, text string) string {
	path := filepath.Join(t.TempDir(), name)
	harness.Check(t, os.WriteFile(path, []byte(text), 0o600))
	return path
}

func TestCertificates(t *testing.T) {
	t.Parallel()
	server := httptest.NewUnstartedServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) {}))
	server.TLS = &tls.Config{ClientAuth: tls.RequireAnyClientCert}
	server.StartTLS()
	defer server.Close()
	der, err := x509.MarshalPKCS8PrivateKey(server.TLS.Certificates[0].PrivateKey)
	harness.Check(t, err)
	key := file(t, "key.pem", string(pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: der})))
	cert := file(t, "cert.pem", string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw})))

	run(t, server.URL, "drain", "a", "b").want(t, 3, "certificate")
	run(t, server.URL, "drain", "a", "b", "--ca-file", cert).want(t, 3)
	run(t, server.URL, "drain", "a", "b", "--ca-file", cert, "--client-cert-file", cert, "--client-key-file", key).want(t, 0, "drained")
}

func TestCredentials(t *testing.T) {
	t.Parallel()
	users := file(t, "users.yml", "- {name: reader, password: open sesame 123, role: read}")
	url := harness.Start(t, 1, "--users-file", users).Nodes[0].URL
	as := []string{"--user", "reader", "--password-file", file(t, "password", "\ufeffopen sesame 123\r\n")}
	run(t, url, "apps").want(t, 1, "401 Unauthorized")
	run(t, url, append([]string{"status"}, as...)...).want(t, 0, "leader")
	run(t, url, append([]string{"drain", "a", "b"}, as...)...).want(t, 1, "403 Forbidden")
	port := fmt.Sprint(serve(t, func(http.ResponseWriter, *http.Request) {}))
	run(t, url, append([]string{"register", "--app", "a", "--port", port}, as...)...).want(t, 1, "eurekad: .*403 Forbidden")
}

func TestAnUnreachableServerGetsOneLine(t *testing.T) {
	t.Parallel()
	address := harness.FreeAddress()
	for _, line := range []string{
		"status", "apps", "instances", "watch", "drain a b", "undrain a b", "deregister a b", "metadata a b",
		"register --app a --port 1 --required --health-url " + fmt.Sprint("http://127.0.0.1:", serve(t, func(http.ResponseWriter, *http.Request) {})),
	} {
		r := run(t, "http://user:secret@"+address, strings.Fields(line)...).want(t, 3, `eurekad: .*http://`+address+`.*connection refused\n$`)
		expect(t, strings.Contains(r.stderr, "secret"), "false")
		if !strings.HasPrefix(line, "register") { // which also logs
			r.want(t, 3, `^.*\n$`)
		}
	}
}

func TestBadUsage(t *testing.T) {
	t.Parallel()
	url := "http://" + harness.FreeAddress()
	for line, cause := range map[string]string{
		"drain a":                     "usage: eurekad drain APP ID",
		"apps x":                      "usage: eurekad apps",
		"apps --server ftp://x":       "server 1: want a URL",
		"apps --user u":               "EUREKAD_PASSWORD",
		"apps --ca-file /dev/null":    "no PEM certificate",
		"apps --client-key-file k":    "go together",
		"instances --status well":     `"well" is not a status`,
		"metadata a b c":              "not KEY=VALUE",
		"watch --poll-interval 0s":    "must be positive",
		"register --port 1":           "--app is missing",
		"register --app a":            "--port or --secure-port is missing",
		"register --app a --port 1e9": "--port",

		"register --app a --port 1 --lease-duration 10s":     "must be longer than --renewal-interval 30s",
		"register --app a --port 1 --renewal-interval 500ms": "whole seconds",
		"register --app a --port 1 --host localhost:1":       "without a scheme or port",
		"register --app a --port 1 --health-url localhost:1": "http or https URL",
	} {
		run(t, url, strings.Fields(line)...).want(t, 2, cause)
	}
}
