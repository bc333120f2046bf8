package cli

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"example.com/eurekad/client"
	"example.com/eurekad/eureka"
	"example.com/eurekad/server/bridge"
)

// migration is what migrate status prints with --json.
type migration struct {
	Done      bool              `json:"done"`
	Bridge    bridge.Status     `json:"bridge"`
	Instances []bridge.Instance `json:"instances"`
}

func migrateStatusCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "status", Short: "List the instances that still renew on Eureka", Args: usageArgs(cobra.NoArgs)}
	conn, out := connectionFlags(cmd), outputFlags(cmd)
	check := cmd.Flags().Bool("check", false, "exit with 1 unless Eureka can be switched off")
	ignored := cmd.Flags().StringSlice("ignore-app", nil, "an `application` that ends with Eureka, and so need not move; repeatable")
	cmd.RunE = conn.run(func(ctx context.Context, registry *client.Client, _ []string) error {
		var m migration
		err := callJSON(ctx, registry, client.Request{Path: "/v1/bridge"}, &m.Bridge)
		if err == nil {
			err = callJSON(ctx, registry, client.Request{Path: "/v1/bridge/instances"}, &m)
		}
		if errors.Is(err, client.ErrNotFound) {
			return fmt.Errorf("no bridge is running; give every eurekad node --bridge: %w", err)
		} else if err != nil {
			return err
		}
		m.Instances = slices.DeleteFunc(m.Instances, func(in bridge.Instance) bool {
			return in.Peer || slices.ContainsFunc(*ignored, func(app string) bool { return eureka.AppName(app) == in.App })
		})
		verdict := m.judge()
		tables := []table{peerTable(m.Bridge), bridgedTable(m.Instances), {{verdict}}}
		if err := out.print(m, slices.DeleteFunc(tables, func(t table) bool { return len(t) == 0 })...); err != nil || m.Done || !*check {
			return err
		}
		return errors.New("the migration is not done")
	})
	return cmd
}

// judge sets Done, and says why.
func (m *migration) judge() string {
	if n := len(m.Instances); n > 0 {
		return fmt.Sprintf("Still renewing on Eureka: %d of %d instances.", n, n+m.Bridge.Direct)
	}
	for _, peer := range m.Bridge.Peers {
		if !peer.Reachable || peer.Reconciled.IsZero() || peer.Error != "" {
			return "No instance is known to renew on Eureka, but " + peer.URL + " could not be compared in full."
		}
	}
	m.Done = true
	return "No instance renews on Eureka. Switch it off once no client fetches from it."
}

func bridgedTable(instances []bridge.Instance) table {
	if len(instances) == 0 {
		return nil
	}
	rows := table{{"APP", "ID", "HOST", "STATUS", "RENEWED", "HEARD BY"}}
	for _, in := range instances {
		how := "replication"
		if in.Polled {
			how = "polling"
		}
		rows = append(rows, []any{in.App, in.ID, in.HostName, in.Status, ago(in.Renewed), how})
	}
	return rows
}

func bridgeTable(status bridge.Status) table {
	return table{{"bridge", fmt.Sprintf("%d on Eureka, %d here", status.Bridged, status.Direct)}}
}

func peerTable(status bridge.Status) table {
	rows := table{{"EUREKA", "REACHABLE", "QUEUED", "SENT", "DROPPED", "COMPARED", "ERROR"}}
	for _, p := range status.Peers {
		rows = append(rows, []any{p.URL, yesOrNo(p.Reachable), p.Queued, p.Sent, p.Dropped, ago(p.Reconciled), p.Error})
	}
	return rows
}
