//go:build realclients

package realclients

import (
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"example.com/eurekad/eureka"
	"example.com/eurekad/test/harness"
)

func TestMain(m *testing.M) { harness.RunAtOnce(m, 4) }

// service is a running program with a Eureka client in it.
type service struct {
	*harness.Process
	key eureka.Key
	url string
}

type starter func(t *testing.T, serviceURLs []string) service

func TestSpringBoot4(t *testing.T) { live(t, deltaFetch, spring(harness.Boot4)) }

func TestSpringBoot3(t *testing.T) { live(t, deltaFetch, spring(harness.Boot3)) }

func TestPython(t *testing.T) {
	live(t, deltaFetch, program(installed(t, "testdata/python/.venv/bin/python"), "testdata/python/service.py"))
}

func TestNode(t *testing.T) {
	installed(t, "testdata/node/node_modules")
	live(t, deltaFetch, program("node", "testdata/node/service.mjs"))
}

// Fargo has no deltas.
func TestFargoXML(t *testing.T) { live(t, fullFetch, program(fargo(t))) }

func TestFargoJSON(t *testing.T) { live(t, fullFetch, program("env", "FARGO_JSON=1", fargo(t))) }

func TestSpringServicesCallEachOther(t *testing.T) {
	t.Parallel()
	urls := harness.Start(t, 3).EurekaURLs()
	older := harness.NewSpring(t.TempDir(), "older", urls[:1])
	older.Boot = harness.Boot3
	older.StartFor(t)
	newer := harness.StartSpring(t, "newer", urls[2:])
	harness.Eventually(t, func() error { return newer.Call("older") })
	harness.Eventually(t, func() error { return older.Call("newer") })
}

func spring(boot harness.Boot) starter {
	return func(t *testing.T, serviceURLs []string) service {
		s := harness.NewSpring(t.TempDir(), "subject", serviceURLs)
		s.Boot = boot
		s.StartFor(t)
		return service{s.Process, s.Key(), s.URL()}
	}
}

func program(name string, args ...string) starter {
	return func(t *testing.T, serviceURLs []string) service {
		address := harness.FreeAddress()
		host, port, _ := net.SplitHostPort(address)
		process := harness.Spawn(t, exec.Command(name, append(args, "subject", port, strings.Join(serviceURLs, ","))...))
		return service{process, eureka.NewKey("subject", host+":subject:"+port), "http://" + address}
	}
}

func fargo(t *testing.T) (binary string) {
	binary = filepath.Join(t.TempDir(), "fargo")
	harness.Check(t, harness.Run("testdata/fargo", "go", "build", "-o", binary, "."))
	return binary
}

func installed(t *testing.T, path string) string {
	t.Helper()
	if _, err := os.Stat(path); err != nil {
		t.Fatalf("%v; scripts/test-clients installs it", err)
	}
	return path
}
