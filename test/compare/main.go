// Compare puts a cluster in each consistency mode through one story of faults. It prints what clients saw, and draws it.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"path/filepath"
	"runtime"
	"syscall"
	"time"

	"github.com/spf13/pflag"
	"golang.org/x/sync/errgroup"

	"example.com/eurekad/test/harness"
)

func main() {
	stock := pflag.Bool("stock", false, "afterwards put three real Eureka peers through the story; needs Linux, Java and Maven")
	seconds := pflag.Int("interval", 2, "`seconds` between an instance's heartbeats, which sets the pace; Eureka's default is 30")
	picture := pflag.String("picture", "compare-modes.svg", "`file` for the timeline, from the top of the checkout")
	pflag.Parse()
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	err := errors.New("--interval is from 1 to 60 seconds, and there are no arguments")
	if *seconds >= 1 && *seconds <= 60 && pflag.NArg() == 0 {
		err = compare(ctx, time.Duration(*seconds)*time.Second, *stock, *picture)
	}
	if stop(); err != nil {
		fmt.Fprintln(os.Stderr, "compare-modes:", err)
		os.Exit(1)
	}
}

var began = time.Now()

func progress(format string, args ...any) {
	fmt.Fprintf(os.Stderr, "%4.0f s  %s\n", time.Since(began).Seconds(), fmt.Sprintf(format, args...))
}

var modes = []string{"strict", "available", "local"}

func compare(ctx context.Context, interval time.Duration, withStock bool, picture string) error {
	dir, err := os.MkdirTemp("", "compare-modes")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	// What can fail at once does so before the minutes are spent.
	if picture, err = filepath.Abs(picture); err != nil {
		return err
	} else if _, err := os.Stat(filepath.Dir(picture)); err != nil {
		return fmt.Errorf("--picture: %w", err)
	}
	progress("building")
	if withStock {
		if _, err := harness.MavenJar("test/testdata/stock"); err != nil {
			return fmt.Errorf("--stock needs Java and Maven: %w", err)
		}
	}

	runs, err := playModes(ctx, dir, interval, story)
	if err != nil {
		return err
	}
	if withStock { // by itself, since a JVM that starts would slow the others
		peers, err := newStock(dir, interval)
		if err != nil {
			return err
		}
		runs = append(runs, newRun("Eureka", peers, interval))
		if err := runs[len(modes)].play(ctx, story); err != nil {
			return err
		}
	}

	fmt.Printf("%d instances renew every %v, with leases of %v. %s/%s, %d cores.\n\n", fleetSize, interval, leaseIntervals*interval, runtime.GOOS, runtime.GOARCH, runtime.NumCPU())
	printTable(os.Stdout, story, runs)
	if withStock {
		fmt.Println("\n" + stockNote)
	}
	progress("drawing %s", picture)
	return os.WriteFile(picture, draw(story, runs), 0o644)
}

// playModes plays a story in every mode, side by side.
func playModes(ctx context.Context, dir string, interval time.Duration, acts []act) ([]*run, error) {
	runs := make([]*run, len(modes))
	group, ctx := errgroup.WithContext(ctx)
	for i, mode := range modes {
		group.Go(func() error {
			nodes, err := newOurs(filepath.Join(dir, mode), mode)
			if err != nil {
				return err
			}
			runs[i] = newRun(mode, nodes, interval)
			return runs[i].play(ctx, acts)
		})
	}
	return runs, group.Wait()
}
