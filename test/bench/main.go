// Command bench runs eurekad and the real Eureka in turn on the same work, and prints Markdown tables.
// It reads the servers' CPU and memory from Linux. Run it as scripts/bench.
package main

import (
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"regexp"
	"runtime"
	"runtime/debug"
	"slices"
	"strings"
	"sync"
	"syscall"
	"time"

	"github.com/prometheus/procfs"
	"github.com/spf13/pflag"

	"example.com/eurekad/test/harness"
)

type suite struct {
	name, title string
	stock       bool
	run         func(*bench) error
}

var suites = []suite{
	{"lone", "One node against one Eureka", true, func(b *bench) error { return b.compare(1) }},
	{"three", "Three strict nodes against three Eureka peers", true, func(b *bench) error { return b.compare(3) }},
	{"100k", "100,000 instances on three nodes, at their real rate", false, (*bench).hundredThousand},
	{"million", "1,000,000 instances on one node", false, (*bench).million},
	{"shapes", "Shapes at their usual size and at ten times it, on one node", false, (*bench).shapes},
	{"features", "The other interfaces, on three strict nodes", false, (*bench).features},
	{"bridge", "One node bridged to one Eureka", true, (*bench).bridge},
}

// briefRow is how long a row at full speed lasts.
const briefRow = 2 * time.Second

// bench is one run's settings and report.
type bench struct {
	rows        *regexp.Regexp
	noStock     bool
	duration    time.Duration
	warmUpTime  time.Duration
	window      time.Duration
	scale       float64
	connections int
	java        string
	profiles    string
	serverFlags []string

	dir      string // for the servers' data and logs
	out, log io.Writer
	suite    string

	mu       sync.Mutex
	failures []error
}

func main() {
	debug.SetGCPercent(400)
	harness.HTTP.Timeout = 2 * time.Minute
	if err := run(os.Args[1:], os.Stdout, os.Stderr); err != nil && !errors.Is(err, pflag.ErrHelp) {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(1)
	}
}

func run(args []string, out, log io.Writer) error {
	b := &bench{out: out, log: log}
	chosen, err := b.parse(args)
	if err != nil {
		return err
	}
	if err := b.printMachine(args, chosen); err != nil {
		return err
	}
	// The cache folder is on a real disk, which /tmp may not be, and our writes must pay for their fsync.
	err = harness.InCache("bench", func(dir string) (err error) {
		b.dir, err = os.MkdirTemp(dir, "")
		return err
	})
	if err != nil {
		return err
	}
	defer os.RemoveAll(b.dir)
	go b.cleanUpOnInterrupt()

	for _, s := range chosen {
		b.suite = s.name
		b.printf("## %s\n\n", s.title)
		if err := s.run(b); err != nil {
			b.failures = append(b.failures, fmt.Errorf("%s stopped: %w", s.name, err))
		}
	}
	if len(b.failures) > 0 {
		b.printf("**THIS RUN HAD ERRORS. The figures of the rows that had them are not valid.**\n")
	}
	return errors.Join(b.failures...)
}

func (b *bench) parse(args []string) (chosen []suite, err error) {
	flags := pflag.NewFlagSet("bench", pflag.ContinueOnError)
	rows := flags.String("rows", "", "run only the rows whose names match this `regexp`, in any letter case")
	flags.BoolVar(&b.noStock, "no-stock", false, "do not run Eureka")
	flags.DurationVar(&b.duration, "duration", 0, "how long each row lasts (default 2s at full speed, 30s at a fleet's real rate)")
	flags.DurationVar(&b.warmUpTime, "warm-up", time.Minute, "how long Eureka is under load before its first row")
	flags.DurationVar(&b.window, "delta", 30*time.Second, "the delta holds the changes of this long")
	flags.Float64Var(&b.scale, "scale", 1, "multiply the numbers of instances, watchers and idle connections by this")
	flags.IntVar(&b.connections, "connections", 64, "connections of the load, over all nodes")
	flags.StringVar(&b.java, "java", "", "the java `command` (default the newest on the machine)")
	flags.StringVar(&b.profiles, "profile", "", "save CPU and heap profiles of our nodes for each row in this `folder`")
	flags.StringArrayVar(&b.serverFlags, "server-flag", nil, "give our nodes this `flag` too (repeatable)")
	flags.SetOutput(b.log)
	flags.Usage = func() {
		fmt.Fprintf(b.log, "Usage: scripts/bench [flags] [suite...]\n\nSuites (default all):\n")
		for _, s := range suites {
			fmt.Fprintf(b.log, "  %-9s %s\n", s.name, s.title)
		}
		fmt.Fprintf(b.log, "\nFlags:\n%s", flags.FlagUsages())
	}
	if err := flags.Parse(args); err != nil {
		return nil, err
	}
	if b.rows, err = regexp.Compile("(?i)" + *rows); err != nil {
		return nil, fmt.Errorf("--rows: %w", err)
	}
	if b.scale <= 0 || b.connections <= 0 || b.warmUpTime <= 0 || b.window < time.Second || b.duration < 0 {
		return nil, errors.New("--scale, --connections, --warm-up and --duration must be above zero, and --delta at least 1s")
	}
	if b.profiles != "" {
		if err := os.MkdirAll(b.profiles, 0o755); err != nil {
			return nil, err
		}
	}
	for _, name := range flags.Args() {
		i := slices.IndexFunc(suites, func(s suite) bool { return s.name == name })
		if i < 0 {
			return nil, fmt.Errorf("there is no suite %q; see --help", name)
		}
		chosen = append(chosen, suites[i])
	}
	if chosen == nil {
		return suites, nil
	}
	return chosen, nil
}

func (b *bench) printMachine(args []string, chosen []suite) error {
	proc, err := procfs.NewDefaultFS()
	if err != nil {
		return fmt.Errorf("the benchmark needs Linux: %w", err)
	}
	cpus, cpuErr := proc.CPUInfo()
	memory, memoryErr := proc.Meminfo()
	busy, busyErr := proc.LoadAvg()
	if err := errors.Join(cpuErr, memoryErr, busyErr); err != nil {
		return err
	}
	software := runtime.Version()
	if !b.noStock && slices.ContainsFunc(chosen, func(s suite) bool { return s.stock }) {
		var version string
		if b.java, version, err = newestJava(b.java); err != nil {
			return err
		}
		software += ", Java " + version
	}
	b.printf("`%s` on %d cores (%s), %.0f GiB, %s. The load shares these cores. Load average at the start: %.1f.\n\n",
		commandLine(args), runtime.NumCPU(), cpus[0].ModelName,
		float64(*memory.MemTotal)/(1<<20), software, busy.Load1)
	return nil
}

var plainWord = regexp.MustCompile(`^[\w./=-]+$`)

// commandLine returns what to type for the same run.
func commandLine(args []string) string {
	line := "scripts/bench"
	for _, arg := range args {
		if !plainWord.MatchString(arg) {
			arg = "'" + strings.ReplaceAll(arg, "'", `'\''`) + "'"
		}
		line += " " + arg
	}
	return line
}

// cleanUpOnInterrupt removes the servers' data. The servers end with this process.
func (b *bench) cleanUpOnInterrupt() {
	interrupts := make(chan os.Signal, 1)
	signal.Notify(interrupts, os.Interrupt, syscall.SIGTERM)
	<-interrupts
	os.RemoveAll(b.dir)
	os.Exit(1)
}

func (b *bench) wants(row string) bool { return b.rows.MatchString(row) }

func (b *bench) scaled(size int) int { return max(10, int(float64(size)*b.scale)) }

// lasting returns --duration, or else a row's own.
func (b *bench) lasting(usual time.Duration) time.Duration {
	if b.duration > 0 {
		return b.duration
	}
	return usual
}

func (b *bench) printf(format string, args ...any) { fmt.Fprintf(b.out, format, args...) }

func (b *bench) progress(format string, args ...any) {
	fmt.Fprintf(b.log, "%s %s: %s\n", time.Now().Format(time.TimeOnly), b.suite, fmt.Sprintf(format, args...))
}
