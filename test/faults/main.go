// Command faults puts real eurekad clusters through faults, and checks every promise. See docs/faults.md.
package main

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"os/signal"
	"path/filepath"
	"strconv"
	"sync"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/spf13/cobra"
)

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop) // A second Ctrl-C does not wait for the fault to end.
	if command().ExecuteContext(ctx) != nil {
		os.Exit(1)
	}
}

func command() *cobra.Command {
	root := &cobra.Command{Use: "faults", Short: "Put clusters through faults, and check every promise", Args: cobra.NoArgs, SilenceUsage: true}
	root.CompletionOptions.DisableDefaultCmd = true
	seed := root.PersistentFlags().Uint64("seed", uint64(rand.Uint32()), "decides the faults, their victims and lengths, and the requests; random unless given")
	count := root.Flags().Uint("faults", 500, "how many faults, over all clusters")
	clusters := root.Flags().Uint("clusters", 5, "how many clusters at once; each has the seed after the last one's")
	nodes := root.Flags().Uint("nodes", 3, "how many nodes in each cluster")
	only := root.Flags().StringSlice("only", nil, "the kinds of fault (default all)")
	root.RunE = inScratch(func(ctx context.Context, dir string) error {
		kinds, err := named(*only...)
		if len(kinds) == 0 {
			kinds = faults
		}
		if *count == 0 || *clusters == 0 || *nodes < 3 {
			err = errors.New("--faults and --clusters must be 1 or more, and --nodes 3 or more")
		}
		if err != nil {
			return err
		}
		return longRun(ctx, dir, *seed, kinds, int(*nodes), int(*count), int(min(*clusters, *count)))
	})

	stalls := &cobra.Command{Use: "stalls", Short: "Measure how long requests stall when the leader is lost", Args: cobra.NoArgs}
	rounds := stalls.Flags().Int("rounds", 21, "how often to lose the leader in each way")
	stalls.RunE = inScratch(func(ctx context.Context, dir string) error { return measureStalls(ctx, dir, max(*rounds, 1)) })

	root.AddCommand(stalls, &cobra.Command{
		Use: "mutants", Short: "Take out one safeguard at a time, and see the suite catch it", Args: cobra.NoArgs,
		RunE: inScratch(func(ctx context.Context, dir string) error {
			fmt.Println("seed", *seed)
			return inParallel(dir, len(mutants), func(i int, dir string) error { return mutants[i].hunt(ctx, dir, *seed) })
		}),
	})
	return root
}

// inScratch gives a command a folder, which is kept only after a failure.
func inScratch(run func(ctx context.Context, dir string) error) func(*cobra.Command, []string) error {
	return func(cmd *cobra.Command, _ []string) error {
		dir, err := os.MkdirTemp("", "eurekad-faults-")
		if err != nil {
			return err
		}
		if err = run(cmd.Context(), dir); err == nil {
			return os.RemoveAll(dir)
		} else if os.Remove(dir) == nil { // It was empty.
			return err
		}
		return fmt.Errorf("%w\nthe nodes' logs and data are in %s", err, dir)
	}
}

// inParallel runs jobs at once, each in a folder of its own.
func inParallel(dir string, count int, job func(i int, dir string) error) error {
	var jobs sync.WaitGroup
	errs := make([]error, count)
	for i := range count {
		jobs.Go(func() {
			dir := filepath.Join(dir, strconv.Itoa(i))
			if errs[i] = os.Mkdir(dir, 0o700); errs[i] == nil {
				errs[i] = job(i, dir)
			}
		})
	}
	jobs.Wait()
	return errors.Join(errs...)
}

func longRun(ctx context.Context, dir string, seed uint64, kinds []fault, nodes, count, clusters int) error {
	fmt.Println("seed", seed)
	var done atomic.Int64
	start, reports := time.Now(), make([]*report, clusters)
	err := inParallel(dir, clusters, func(i int, dir string) error {
		p := plan{dir: dir, nodes: nodes, seed: seed + uint64(i), each: func(fault string) { fmt.Fprintf(os.Stderr, "%d/%d %s\n", done.Add(1), count, fault) }}
		p.faults = deal(kinds, (count+clusters-1-i)/clusters, p.seed)
		reports[i] = p.run(ctx)
		return nil
	})
	if err != nil {
		return err
	}
	total := report{heals: map[string][]time.Duration{}}
	for i, r := range reports {
		total.add(r)
		for _, f := range r.findings {
			fmt.Printf("cluster %d, seed %d: %v\n", i, seed+uint64(i), f)
		}
	}
	total.print(os.Stdout)
	if len(total.findings) > 0 {
		return fmt.Errorf("promises were broken %d times", len(total.findings))
	}
	if ctx.Err() == nil {
		fmt.Printf("every promise held, in %v\n", time.Since(start).Round(time.Second))
	}
	return ctx.Err()
}
