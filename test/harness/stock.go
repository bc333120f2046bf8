package harness

import (
	"crypto/sha256"
	"fmt"
	"io"
	"io/fs"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// MavenJar builds the Maven project in a folder of the checkout, unless it has been built, and returns its jar.
func MavenJar(project string, args ...string) (jar string, err error) {
	root, err := Root()
	if err != nil {
		return "", err
	}
	source, sum := os.DirFS(filepath.Join(root, project)), sha256.New()
	if err := hashTree(sum, source); err != nil {
		return "", err
	}
	fmt.Fprint(sum, args)
	err = InCache(fmt.Sprintf("maven-%.8x", sum.Sum(nil)), func(dir string) error {
		jar = filepath.Join(dir, "app.jar")
		if _, err := os.Stat(jar); err == nil {
			return nil
		}
		work, err := os.MkdirTemp(dir, "")
		if err != nil {
			return err
		}
		defer os.RemoveAll(work)
		if err := os.CopyFS(work, source); err != nil {
			return err
		}
		if err := Run(work, "mvn", append([]string{"-q", "-B", "-DskipTests", "package"}, args...)...); err != nil {
			return err
		}
		jars, _ := filepath.Glob(filepath.Join(work, "target", "*.jar"))
		if len(jars) != 1 {
			return fmt.Errorf("%s built %d jars, want one", project, len(jars))
		}
		return os.Rename(jars[0], jar)
	})
	return jar, err
}

func hashTree(sum io.Writer, tree fs.FS) error {
	return fs.WalkDir(tree, ".", func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		data, err := fs.ReadFile(tree, path)
		fmt.Fprintf(sum, "%q%q", path, data)
		return err
	})
}

// Stock is one real Eureka server, with its default behaviour. It needs Java and Maven.
type Stock struct {
	*Process // nil before the first Start

	Address   string   // host:port; Eureka tells its peers from itself by host, so give each peer its own 127.0.0.x
	Peers     []string // service URLs to replicate to
	Java      string   // the java command
	JavaFlags []string
	Flags     []string // Spring's --key=value
	LogPath   string
}

// NewStock lays out a server on a free port that logs under dir. It does not start it.
func NewStock(dir string, flags ...string) *Stock {
	address := FreeAddress()
	_, port, _ := net.SplitHostPort(address)
	return &Stock{Address: address, Java: "java", Flags: flags, LogPath: filepath.Join(dir, "stock-"+port+".log")}
}

// EurekaURL returns the server's service URL.
func (s *Stock) EurekaURL() string { return "http://" + s.Address + "/eureka/" }

// API returns the calls of this server.
func (s *Stock) API() API { return API(s.EurekaURL()) }

// Start starts the process, and does not wait for it to be ready.
func (s *Stock) Start() error {
	jar, err := MavenJar("test/testdata/stock")
	if err != nil {
		return err
	}
	host, port, _ := net.SplitHostPort(s.Address)
	joined := fmt.Sprint(len(s.Peers) > 0)
	cmd := exec.Command(s.Java, slices.Concat(s.JavaFlags, []string{"-jar", jar}, s.Flags)...)
	// These are in the environment so that Flags can override them.
	cmd.Env = append(os.Environ(), "SERVER_ADDRESS="+host, "SERVER_PORT="+port, "LOGGING_LEVEL_ROOT=WARN",
		"EUREKA_INSTANCE_HOSTNAME="+host, "EUREKA_INSTANCE_IPADDRESS="+host,
		"EUREKA_CLIENT_REGISTERWITHEUREKA="+joined, "EUREKA_CLIENT_FETCHREGISTRY="+joined,
		fmt.Sprintf(`SPRING_APPLICATION_JSON={"eureka.client.service-url.defaultZone":%q}`,
			strings.Join(append([]string{s.EurekaURL()}, s.Peers...), ",")))
	s.Process, err = Launch(cmd, s.LogPath)
	return err
}

// WaitReady waits until the server answers a full fetch.
func (s *Stock) WaitReady() error {
	return Poll(6*Patience, func() error { return s.API().Get("apps").Want(http.StatusOK) })
}

// StartStock starts a lone Eureka for a test, with its cache off so that the test need not wait for it.
func StartStock(t testing.TB, flags ...string) *Stock {
	t.Helper()
	s := NewStock(t.TempDir(), append(flags, "--eureka.server.use-read-only-response-cache=false")...)
	s.JavaFlags = QuickJava
	Check(t, s.Start())
	Own(t, s.Process)
	Check(t, s.WaitReady())
	return s
}

// QuickJava is the flags with which a JVM starts on the least CPU. They are unfair in a benchmark.
var QuickJava = []string{"-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-Xmx256m"}
