package cli

import (
	"context"
	"fmt"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"example.com/eurekad/client"
	"example.com/eurekad/fsm"
	"example.com/eurekad/httpapi/history"
)

func eventsCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use: "events [APP [ID]]", Short: "Show what happened to instances, when, why and by whom", Args: usageArgs(cobra.MaximumNArgs(2)),
		Example: "  eurekad events orders\n  eurekad events --kind expired,cancelled --since 2h",
	}
	conn, out := connectionFlags(cmd), outputFlags(cmd)
	kinds := cmd.Flags().StringSlice("kind", nil, fmt.Sprintf("show only these `kinds`, of %v", fsm.Kinds))
	since := cmd.Flags().String("since", "", "show only events since this `time`, or this long ago, such as 90m")
	by := cmd.Flags().String("by", "", "show only what this `user`, address or DiscoveryIdentity-Name did")
	search := cmd.Flags().String("search", "", "show only events with this `text` in the application, the id or who did it")
	limit := cmd.Flags().Int("limit", history.DefaultLimit, "show only the newest `N` events")
	cmd.ValidArgsFunction = completeApps(conn)
	cmd.RunE = conn.run(func(ctx context.Context, registry *client.Client, args []string) error {
		if err := checkEventFlags(*kinds, *since, *limit); err != nil {
			return exitError{exitUsage, err}
		}
		query := url.Values{"kind": *kinds, "since": {*since}, "by": {*by}, "q": {*search}, "limit": {strconv.Itoa(*limit)}}
		for i, arg := range args {
			query.Set([]string{"app", "id"}[i], arg)
		}
		var reply history.Reply
		if err := callJSON(ctx, registry, client.Request{Path: "/v1/events?" + query.Encode()}, &reply); err != nil {
			return err
		}
		if reply.More {
			cmd.PrintErrln("Older events match too: raise --limit to see them.")
		} else if !reply.KeptSince.IsZero() {
			cmd.PrintErrf("The registry keeps its last %d events, which go back to %s.\n", fsm.HistorySize, reply.KeptSince.Local().Format(time.RFC3339))
		}
		slices.Reverse(reply.Events) // The newest stands nearest to the prompt.
		return out.print(reply.Events, eventTable(reply.Events))
	})
	return cmd
}

func checkEventFlags(kinds []string, since string, limit int) error {
	if _, err := history.ParseKinds(kinds); err != nil {
		return fmt.Errorf("--kind: %w", err)
	}
	if _, err := history.ParseSince(since, time.Now()); err != nil && since != "" {
		return fmt.Errorf("--since: %w", err)
	}
	if limit < 1 || limit > fsm.HistorySize {
		return fmt.Errorf("--limit is %d, want 1 to %d", limit, fsm.HistorySize)
	}
	return nil
}

func eventTable(events []history.Event) table {
	rows := table{{"TIME", "EVENT", "APP", "ID", "STATUS", "BY", "DETAIL"}}
	for _, e := range events {
		by := slices.DeleteFunc([]string{e.By.User, e.By.Address, e.By.Agent}, func(part string) bool { return part == "" })
		rows = append(rows, []any{e.Time.Local().Format(time.RFC3339), e.Kind, e.App, e.ID, e.Status, strings.Join(by, ","), e.Detail})
	}
	return rows
}
