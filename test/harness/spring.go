package harness

import (
	"encoding/json"
	"fmt"
	"maps"
	"net"
	"net/http"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"example.com/eurekad/eureka"
)

// Boot is a release of Spring Boot and the Spring Cloud train that goes with it.
type Boot struct{ Version, Cloud string }

// The releases that the Spring service is built for.
var (
	Boot4 = Boot{"4.2.0", "2026.0.0"}
	Boot3 = Boot{"3.5.16", "2025.0.0"}
)

// Jar builds the Spring service for this release, unless it has been built.
func (b Boot) Jar() (string, error) {
	return MavenJar("test/testdata/spring", "-Dboot.version="+b.Version, "-Dcloud.version="+b.Cloud)
}

// Spring is an ordinary Spring Cloud service on loopback. It renews a lease of ten seconds, and fetches, every
// second. It needs Java and Maven. Its fields may be changed while it is not running.
type Spring struct {
	*Process // nil before the first Start; Stop makes it deregister

	Boot       Boot
	Name       string
	Address    string            // host:port
	Properties map[string]string // all that it is told
	LogPath    string
}

// NewSpring lays out a Boot4 service that logs under dir. Each property is key=value. It does not start it.
func NewSpring(dir, name string, serviceURLs []string, properties ...string) *Spring {
	address := FreeAddress()
	host, port, _ := net.SplitHostPort(address)
	s := &Spring{Boot: Boot4, Name: name, Address: address, LogPath: filepath.Join(dir, "spring-"+port+".log")}
	s.Properties = map[string]string{
		"spring.application.name":               name,
		"eureka.client.service-url.defaultZone": strings.Join(serviceURLs, ","),

		"server.address":              host,
		"server.port":                 port,
		"eureka.instance.hostname":    host,
		"eureka.instance.ip-address":  host,
		"eureka.instance.instance-id": host + ":" + name + ":" + port,

		"eureka.instance.lease-renewal-interval-in-seconds":    "1",
		"eureka.instance.lease-expiration-duration-in-seconds": "10",
		"eureka.client.registry-fetch-interval-seconds":        "1",
		"spring.cloud.loadbalancer.cache.enabled":              "false",
		// An interval is also its task's time limit, and a busy machine's overruns would stretch it tenfold.
		"eureka.client.heartbeat-executor-exponential-back-off-bound":     "2",
		"eureka.client.cache-refresh-executor-exponential-back-off-bound": "2",
	}
	for _, property := range properties {
		key, value, _ := strings.Cut(strings.TrimPrefix(property, "--"), "=")
		s.Properties[key] = value
	}
	return s
}

// StartSpring starts a Boot4 service for a test, and returns once it answers.
func StartSpring(t testing.TB, name string, serviceURLs []string, properties ...string) *Spring {
	t.Helper()
	s := NewSpring(t.TempDir(), name, serviceURLs, properties...)
	s.StartFor(t)
	return s
}

// StartFor starts the service and waits until it answers. The test's end kills it, and prints its log after a failure.
func (s *Spring) StartFor(t testing.TB) {
	t.Helper()
	Check(t, s.Start())
	Own(t, s.Process)
	Check(t, s.WaitReady())
}

// Start starts the process, and does not wait for it to be ready.
func (s *Spring) Start() error {
	jar, err := s.Boot.Jar()
	if err != nil {
		return err
	}
	args := slices.Concat(QuickJava, []string{"-jar", jar})
	for _, key := range slices.Sorted(maps.Keys(s.Properties)) {
		args = append(args, "--"+key+"="+s.Properties[key])
	}
	s.Process, err = Launch(exec.Command("java", args...), s.LogPath)
	return err
}

// WaitReady waits until the service says hello. It may not have registered yet.
func (s *Spring) WaitReady() error {
	return Poll(6*Patience, func() error { return Do(http.MethodGet, s.URL()+"/hello", nil).Want(http.StatusOK) })
}

// URL returns http://host:port.
func (s *Spring) URL() string { return "http://" + s.Address }

// Key returns the key under which the service registers.
func (s *Spring) Key() eureka.Key {
	return eureka.NewKey(s.Name, s.Properties["eureka.instance.instance-id"])
}

// Log returns all that the service has printed.
func (s *Spring) Log() string { return readLog(s.LogPath) }

// Seen returns the status of every instance in the cache of the service's discovery client.
func (s *Spring) Seen() (map[eureka.Key]eureka.Status, error) { return Seen(s.URL()) }

// Call makes the service find another by name and call it. It is an error unless that one says hello.
func (s *Spring) Call(name string) error {
	reply := Do(http.MethodGet, s.URL()+"/call/"+name, nil)
	if err := reply.Want(http.StatusOK); err != nil {
		return err
	}
	if want := "hello from " + name; !strings.EqualFold(string(reply.Body), want) {
		return fmt.Errorf("%s was answered %q, want %q", s.Name, reply.Body, want)
	}
	return nil
}

// Seen reads /seen, at which a test service lists what its Eureka client knows, as [{"app", "id", "status"}].
func Seen(url string) (map[eureka.Key]eureka.Status, error) {
	reply := Do(http.MethodGet, url+"/seen", nil)
	if err := reply.Want(http.StatusOK); err != nil {
		return nil, err
	}
	var list []struct {
		eureka.Key
		Status eureka.Status
	}
	if err := json.Unmarshal(reply.Body, &list); err != nil {
		return nil, err
	}
	seen := map[eureka.Key]eureka.Status{}
	for _, item := range list {
		seen[item.Key] = item.Status
	}
	if len(seen) < len(list) {
		return seen, fmt.Errorf("an instance is listed twice: %v", list)
	}
	return seen, nil
}
