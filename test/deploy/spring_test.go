package deploy

import (
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"example.com/eurekad/test/harness"
)

// run runs a command in dir, with more variables, and returns its standard output.
func run(t *testing.T, dir string, env []string, name string, args ...string) string {
	t.Helper()
	var stderr strings.Builder
	cmd := exec.Command(name, args...)
	cmd.Dir, cmd.Env, cmd.Stderr = dir, append(os.Environ(), env...), &stderr
	out, err := cmd.Output()
	if err != nil {
		t.Fatalf("%s: %v\n%s%s", cmd, err, out, &stderr)
	}
	return string(out)
}

// launch starts a command in dir for the rest of the test, and shows its output if the test fails.
func launch(t *testing.T, dir string, env []string, name string, args ...string) *harness.Process {
	t.Helper()
	cmd, log := exec.Command(name, args...), filepath.Join(t.TempDir(), "log")
	cmd.Dir, cmd.Env = dir, append(os.Environ(), env...)
	process, err := harness.Launch(cmd, log)
	harness.Check(t, err)
	t.Cleanup(func() {
		process.Kill()
		if text, _ := os.ReadFile(log); t.Failed() {
			t.Logf("%.80s:\n%s", strings.Join(cmd.Args, " "), harness.Tail(string(text), 12))
		}
	})
	return process
}

func write(t *testing.T, path string, content []byte, mode os.FileMode) {
	t.Helper()
	harness.Check(t, os.MkdirAll(filepath.Dir(path), 0o755))
	harness.Check(t, os.WriteFile(path, content, mode))
}

const application = `
server:
  address: 127.0.0.1
  port: ${PORT:8761}
  servlet.contextPath: /registry
logging.level.root: WARN
eureka:
  client.serviceUrl.defaultZone: https://localhost:${server.port}/registry/eureka/
  server:
    retention-time-in-m-s-in-delta-queue: 60000
    rateLimiterEnabled: true
    rateLimiterPrivilegedClients: gateway, prometheus
---
spring:
  config.activate.on-profile: prod
  security.user: {name: ops, password: "${REGISTRY_PASSWORD}"}
server.ssl:
  certificate: classpath:cert.pem
  certificate-private-key: classpath:key.pem
`

func TestMigratedConfigurationStartsANode(t *testing.T) {
	binary, err := harness.Binary()
	harness.Check(t, err)
	dir, address := t.TempDir(), harness.FreeAddress()
	_, port, _ := net.SplitHostPort(address)
	env := []string{"PORT=" + port, "REGISTRY_PASSWORD=open sesame"}
	write(t, dir+"/application.yml", []byte(application), 0o600)
	client := writeCertificate(t, dir)

	config := run(t, dir, env, binary, "migrate", "config", "application.yml", "--profile", "prod")
	users, err := os.ReadFile(dir + "/eurekad-users.yml")
	harness.Check(t, err)
	if all := config + string(users); strings.Contains(all, "sesame") {
		t.Fatalf("the password left the environment:\n%s", all)
	}
	write(t, dir+"/eurekad.yml", []byte(config), 0o600)
	launch(t, dir, env, binary, "serve", "--config", "eurekad.yml")

	for password, want := range map[string]int{"open%20sesame": http.StatusOK, "wrong": http.StatusUnauthorized} {
		harness.Eventually(t, func() error {
			response, err := client.Get("https://ops:" + password + "@" + address + "/registry/eureka/apps")
			if err != nil {
				return err
			}
			defer response.Body.Close()
			if response.StatusCode != want {
				return fmt.Errorf("the password %s got %s, want %d", password, response.Status, want)
			}
			return nil
		})
	}
}

func TestMigrateKeepsAnotherUsersFile(t *testing.T) {
	binary, err := harness.Binary()
	harness.Check(t, err)
	dir := t.TempDir()
	write(t, dir+"/a.properties", []byte("spring.security.user.password=a"), 0o600)
	write(t, dir+"/b.properties", []byte("spring.security.user.password=b"), 0o600)
	for range 2 {
		run(t, dir, nil, binary, "migrate", "config", "a.properties")
	}
	if err := harness.Run(dir, binary, "migrate", "config", "b.properties"); err == nil || !strings.Contains(err.Error(), "--users-out") {
		t.Errorf("got %v, want a refusal", err)
	}
	if users, _ := os.ReadFile(dir + "/eurekad-users.yml"); !strings.Contains(string(users), "password: a\n") {
		t.Errorf("the users file is now %q", users)
	}
}

// writeCertificate saves httptest's certificate for 127.0.0.1 and its key, and returns a client that trusts it.
func writeCertificate(t *testing.T, dir string) *http.Client {
	server := httptest.NewTLSServer(nil)
	defer server.Close()
	key, err := x509.MarshalPKCS8PrivateKey(server.TLS.Certificates[0].PrivateKey)
	harness.Check(t, err)
	write(t, dir+"/cert.pem", pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw}), 0o600)
	write(t, dir+"/key.pem", pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: key}), 0o600)
	return server.Client()
}
