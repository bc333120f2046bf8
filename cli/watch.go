package cli

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"example.com/eurekad/client"
	"example.com/eurekad/eureka"
)

func watchCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "watch [APP...]", Short: "Print the instances, and then each change as it happens"}
	conn, out := connectionFlags(cmd), outputFlags(cmd)
	interval := cmd.Flags().Duration("poll-interval", 5*time.Second, "time between fetches from a server that has no watch")
	cmd.ValidArgsFunction = completeApps(conn)
	cmd.RunE = conn.run(func(ctx context.Context, registry *client.Client, apps []string) error {
		if *interval <= 0 {
			return exitError{exitUsage, errors.New("--poll-interval must be positive")}
		}
		watching, stop := context.WithCancelCause(ctx)
		defer stop(nil)
		first := true
		discovery, err := registry.StartDiscovery(ctx, client.DiscoveryConfig{
			Required: true, Apps: apps, Interval: *interval,
			OnRefresh: func(refresh client.Refresh) {
				changes := refresh.Changes
				if first {
					changes, first = asSnapshot(changes), false
				}
				if err := printChanges(out, changes); err != nil {
					stop(err)
				}
			},
		})
		if err == nil {
			<-watching.Done()
			discovery.Close()
			err = context.Cause(watching)
		}
		if ctx.Err() != nil { // A signal is the usual end.
			return nil
		}
		return err
	}, func(config *client.Config) { config.Logger = commandLogger(cmd) })
	return cmd
}

// commandLogger writes to standard error, and quotes whatever is not printable.
func commandLogger(cmd *cobra.Command) *slog.Logger {
	return slog.New(slog.NewTextHandler(cmd.ErrOrStderr(), nil))
}

func asSnapshot(changes []client.Change) []client.Change {
	changes = slices.Clone(changes)
	for i := range changes {
		changes[i].Kind = eureka.EventSnapshot
	}
	slices.SortFunc(changes, func(a, b client.Change) int { return compareInstances(a.Instance, b.Instance) })
	return changes
}

// printChanges writes one line for each change. The columns of fixed width come first, so that they line up.
func printChanges(out *output, changes []client.Change) error {
	w, now := bufio.NewWriter(out.cmd.OutOrStdout()), time.Now()
	for _, change := range changes {
		in := change.Instance
		if !out.json {
			fmt.Fprintln(w, printable(fmt.Sprintf("%s  %-10s  %-14s  %s  %s  %s",
				now.Format("15:04:05.000"), change.Kind, in.Status, in.App, in.ID, instanceURL(in))))
			continue
		}
		line, err := json.Marshal(struct {
			Time     time.Time       `json:"time"`
			Event    string          `json:"event"`
			Revision string          `json:"revision,omitempty"`
			Instance json.RawMessage `json:"instance"`
		}{now, change.Kind, change.Revision, eureka.JSON.AppendItem(nil, in, false)})
		if err != nil {
			return err
		}
		fmt.Fprintln(w, printableJSON(line))
	}
	return w.Flush()
}
