package cli

import (
	"context"
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"example.com/eurekad/client"
	"example.com/eurekad/server"
)

func expiryCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "expiry", Short: "Show what holds leases, or pause their expiry", Args: cobra.NoArgs}
	a, out := adminFlags(cmd), outputFlags(cmd)
	// after makes a command that posts to a path, if there is one, and then shows the leases.
	after := func(path func() string) func(*cobra.Command, []string) error {
		return a.run(func(ctx context.Context, registry *client.Client, _ []string) error {
			if path != nil {
				if err := a.post(ctx, registry, path(), nil, 0); err != nil {
					return err
				}
			}
			var expiry server.Expiry
			if err := a.get(ctx, registry, "expiry", &expiry); err != nil {
				return err
			}
			return out.print(expiry, expiryTable(expiry))
		})
	}
	cmd.RunE = after(nil)

	pause := &cobra.Command{Use: "pause", Short: "Let no lease expire for a time, as during network maintenance", Args: cobra.NoArgs}
	length := pause.Flags().Duration("for", 30*time.Minute, "how long")
	pause.RunE = after(func() string { return "expiry/pause?for=" + length.String() })
	resume := &cobra.Command{Use: "resume", Short: "End a pause", Args: cobra.NoArgs, RunE: after(func() string { return "expiry/resume" })}
	cmd.AddCommand(pause, resume)
	return cmd
}

func expiryTable(expiry server.Expiry) table {
	rows := table{{"leases", fmt.Sprintf("%d, of which %d are late and %d held", expiry.Leases, expiry.Late, expiry.Held)}}
	for _, hold := range expiry.Holds {
		rows = append(rows, []any{"expiry", describeHold(hold)})
	}
	if len(expiry.Holds) == 0 {
		rows = append(rows, []any{"expiry", "running"})
	}
	return rows
}

func describeHold(hold server.Hold) string {
	length := time.Duration(hold.Seconds * float64(time.Second)).Round(time.Second)
	switch hold.Reason {
	case server.HoldPaused:
		return fmt.Sprintf("paused for %v more", length)
	case server.HoldPreservation:
		return fmt.Sprintf("held by self-preservation, for up to %v past each lease's end", length)
	case server.HoldUnreachable:
		return fmt.Sprintf("held for instances that renew through %s, which is unreachable", hold.Via)
	}
	return "held while instances get time to renew"
}
