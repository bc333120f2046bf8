package main

import (
	"errors"
	"fmt"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/prometheus/procfs"

	"example.com/eurekad/test/bench/load"
	"example.com/eurekad/test/harness"
)

// cachePeriod is how often stock refreshes its response cache, at multiples of it on the wall clock.
const cachePeriod = 30 * time.Second

// stockFlags spare stock the work that a careful operator would spare it. Its cache stays as it comes.
func stockFlags(window time.Duration) []string {
	return []string{
		"--logging.level.root=ERROR",
		"--server.tomcat.max-keep-alive-requests=-1",
		"--eureka.client.register-with-eureka=false",
		"--eureka.client.fetch-registry=false",
		// At the default of 200 ms, peers that share their cores with the load would time out and send batches twice.
		"--eureka.server.peer-node-read-timeout-ms=10000",
		"--eureka.server.peer-node-connect-timeout-ms=10000",
		// The fleet's first registrations leave the delta during the warm-up.
		fmt.Sprint("--eureka.server.retention-time-in-m-s-in-delta-queue=", window.Milliseconds()),
		"--eureka.server.delta-retention-timer-interval-in-ms=1000",
	}
}

// startStock returns Eureka peers that hold the fleet.
func (b *bench) startStock(nodes int, f fleet) (*group, error) {
	b.progress("Eureka: starting")
	if _, err := harness.MavenJar("test/testdata/stock"); err != nil { // Built now, so that it is not timed.
		return nil, fmt.Errorf("%w\nEureka needs Java and Maven; --no-stock runs without it", err)
	}
	peers := make([]*harness.Stock, nodes)
	for i := range peers {
		peers[i] = harness.NewStock(b.dir, stockFlags(b.window)...)
		_, port, _ := net.SplitHostPort(peers[i].Address)
		peers[i].Address = fmt.Sprintf("127.0.0.%d:%s", i+1, port)
		peers[i].Java, peers[i].JavaFlags = b.java, []string{"-XX:-UseDynamicNumberOfCompilerThreads"}
		for _, earlier := range peers[:i] {
			earlier.Peers, peers[i].Peers = append(earlier.Peers, peers[i].EurekaURL()), append(peers[i].Peers, earlier.EurekaURL())
		}
	}
	g := &group{bench: b, name: "Eureka", fleet: f, patience: b.window + 2*cachePeriod}
	err := g.launch(peers)
	if err == nil {
		err = g.fill()
	}
	if err != nil {
		g.close()
		return nil, err
	}
	return g, nil
}

func (g *group) launch(peers []*harness.Stock) error {
	start := time.Now()
	for _, peer := range peers {
		if err := peer.Start(); err != nil {
			return err
		}
		g.servers = append(g.servers, &server{Target: load.Target{Address: peer.Address}, process: peer.Process, api: peer.API()})
	}
	for i, s := range g.servers {
		// Asking for a list would leave an empty one in the cache.
		err := harness.Poll(6*harness.Patience, func() error { return s.api.Get("instances/none").Want(http.StatusNotFound) })
		if err != nil {
			log, _ := os.ReadFile(peers[i].LogPath) // It only adds to the message.
			return fmt.Errorf("the Eureka server is not ready %w\n%s", err, harness.Tail(string(log), 10))
		}
		g.startUp = time.Since(start)
		threads, err := procfs.AllThreads(s.process.PID())
		if err != nil {
			return err
		}
		for _, thread := range threads {
			if name, _ := thread.Comm(); strings.Contains(name, "CompilerThre") {
				s.compilers = append(s.compilers, thread.PID)
			}
		}
	}
	return nil
}

// warmUp gives the JVM's compiler every kind of read. It asks for one application and one VIP only, and for no XML,
// because stock refreshes for ever whatever it has once cached, and that would be charged to the real mix.
func (g *group) warmUp() {
	g.progress("%s: warming up for %v", g.name, g.warmUpTime)
	first := func(w work) load.Source { return always(w.source(0, nil)) }
	mix := realMix(g).source
	source := load.Alternate(mix, mix, mix, mix, readInstance(g).source, first(readApplication(g)), first(readVIP(g)))
	g.send(load.Plan{Source: source, Duration: g.warmUpTime})
}

// avoidCacheRefresh waits until a short row fits between two of stock's cache refreshes. A row that met one would be
// charged with thirty seconds' worth. The real mix lasts a whole period, and so pays for exactly one.
func avoidCacheRefresh(row time.Duration) {
	const refreshTakes = 3 * time.Second
	phase := time.Duration(time.Now().UnixNano()) % cachePeriod
	switch {
	case row > cachePeriod/3:
	case phase < refreshTakes:
		time.Sleep(refreshTakes - phase)
	case phase+row+time.Second > cachePeriod:
		time.Sleep(cachePeriod - phase + refreshTakes)
	}
}

var javaVersion = regexp.MustCompile(`version "((\d+)[^"]*)"`)

// newestJava returns the java command with the highest version, among those given or else those on the machine.
func newestJava(given string) (command, version string, err error) {
	candidates := []string{given}
	if given == "" {
		installed, _ := filepath.Glob("/usr/lib/jvm/*/bin/java") // The pattern is well formed.
		candidates = slices.Concat(installed, []string{"java", filepath.Join(os.Getenv("JAVA_HOME"), "bin", "java")})
	}
	newest := 0
	for _, candidate := range candidates {
		out, _ := exec.Command(candidate, "-version").CombinedOutput() // One that does not run has no version.
		if match := javaVersion.FindStringSubmatch(string(out)); match != nil {
			if major, _ := strconv.Atoi(match[2]); major > newest {
				newest, command, version = major, candidate, match[1]
			}
		}
	}
	if command == "" {
		return "", "", errors.New("found no Java to run Eureka: install one, name it with --java, or use --no-stock")
	}
	return command, version, nil
}
