package cli

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"example.com/eurekad/client"
	"example.com/eurekad/cluster"
)

// statusSection reads one part of the status: its key and value for --json, and its tables. After
// client.ErrNotFound the part is left out, as most are on Eureka.
type statusSection func(context.Context, *client.Client) (key string, value any, tables []table, err error)

var statusSections = []statusSection{
	sectionAt("cluster", nodeTable, memberTable),
	countsSection,
	sectionAt("expiry", expiryTable),
	sectionAt("bridge", bridgeTable, peerTable),
	sectionAt("regions", regionTable),
}

// sectionAt is the section of /v1/name. A table with no rows is left out.
func sectionAt[T any](name string, drawers ...func(T) table) statusSection {
	return func(ctx context.Context, registry *client.Client) (_ string, _ any, tables []table, err error) {
		var reply json.RawMessage
		if err := callJSON(ctx, registry, client.Request{Path: "/v1/" + name}, &reply); err != nil {
			return "", nil, nil, err
		}
		var value T
		if err := json.Unmarshal(reply, &value); err != nil {
			return "", nil, nil, fmt.Errorf("the reply of /v1/%s is unreadable: %w", name, err)
		}
		for _, draw := range drawers {
			if rows := draw(value); len(rows) > 0 {
				tables = append(tables, rows)
			}
		}
		return name, reply, tables, nil
	}
}

func nodeTable(status cluster.Status) table {
	return table{{"node", status.Node}, {"leader", status.Leader}, {"term", status.Term}, {"index", status.Index}}
}

func countsSection(ctx context.Context, registry *client.Client) (string, any, []table, error) {
	list, err := registry.Applications(ctx)
	counts := struct {
		Apps int `json:"apps"`
		instanceCounts
	}{len(list.Apps), countInstances(list.Apps...)}
	return "registry", counts, []table{{countsHeading("APPS"), counts.row(counts.Apps)}}, err
}

func statusCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "status", Short: "Show the cluster and count its instances", Args: usageArgs(cobra.NoArgs)}
	conn, out := connectionFlags(cmd), outputFlags(cmd)
	cmd.RunE = conn.run(func(ctx context.Context, registry *client.Client, _ []string) (failure error) {
		report, tables := map[string]any{}, []table{}
		for _, section := range statusSections {
			key, value, more, err := section(ctx, registry)
			if err == nil {
				report[key], tables = value, append(tables, more...)
			} else if !errors.Is(err, client.ErrNotFound) {
				failure = err // What came before it shows why, such as a lost quorum.
				break
			}
		}
		if len(report) == 0 {
			return failure
		}
		return cmp.Or(failure, out.print(report, tables...))
	}, compactLists)
	return cmd
}
