package cli

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"example.com/eurekad/client"
)

// statusSections turn the reply of /v1/cluster into tables, in this order. With --json the reply is printed whole.
var statusSections = []func(cluster []byte) (table, error){
	statusSection(nodeSection),
	statusSection(memberSection),
}

// statusSection gives draw the fields of /v1/cluster that its argument names. A section with no rows is left out.
func statusSection[T any](draw func(T) table) func([]byte) (table, error) {
	return func(cluster []byte) (table, error) {
		var fields T
		if err := json.Unmarshal(cluster, &fields); err != nil {
			return nil, fmt.Errorf("the reply of /v1/cluster is unreadable: %w", err)
		}
		return draw(fields), nil
	}
}

func nodeSection(c struct {
	Node, Leader string
	Term, Index  uint64
}) table {
	return table{{"Node", c.Node}, {"Leader", c.Leader}, {"Term", c.Term}, {"Index", c.Index}}
}

func memberSection(c struct {
	Leader  string
	Members []struct {
		ID, Address      string
		Voter, Reachable bool
	}
}) table {
	rows := table{{"MEMBER", "ADDRESS", "ROLE", "REACHABLE"}}
	for _, m := range c.Members {
		role := "non-voter"
		if m.ID == c.Leader {
			role = "leader"
		} else if m.Voter {
			role = "follower"
		}
		rows = append(rows, []any{m.ID, m.Address, role, map[bool]string{true: "yes", false: "no"}[m.Reachable]})
	}
	return rows
}

type statusReport struct {
	Cluster  json.RawMessage `json:"cluster,omitempty"`  // Eureka has none.
	Registry *registryCounts `json:"registry,omitempty"` // A cluster without a quorum has none.
}

type registryCounts struct {
	Apps int `json:"apps"`
	instanceCounts
}

func statusCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "status", Short: "Show the cluster and count its instances", Args: usageArgs(cobra.NoArgs)}
	conn, out := connectionFlags(cmd), outputFlags(cmd)
	cmd.RunE = conn.run(func(ctx context.Context, registry *client.Client, _ []string) error {
		report, failure := readStatus(ctx, registry)
		if report.Cluster == nil && report.Registry == nil {
			return failure
		}
		tables, err := report.tables()
		if err == nil {
			err = out.print(report, tables...)
		}
		if failure != nil {
			return failure
		}
		return err
	}, compactLists)
	return cmd
}

// readStatus returns what it could read, also with an error.
func readStatus(ctx context.Context, registry *client.Client) (report statusReport, err error) {
	err = callJSON(ctx, registry, client.Request{Path: "/v1/cluster"}, &report.Cluster)
	if err != nil && !errors.Is(err, client.ErrNotFound) {
		return report, err
	}
	list, err := registry.Applications(ctx)
	if err == nil {
		report.Registry = &registryCounts{len(list.Apps), countInstances(list.Apps...)}
	}
	return report, err
}

func (r statusReport) tables() (tables []table, err error) {
	for _, section := range statusSections {
		if r.Cluster == nil {
			break
		}
		rows, err := section(r.Cluster)
		if err != nil {
			return nil, err
		}
		if len(rows) > 0 {
			tables = append(tables, rows)
		}
	}
	if r.Registry != nil {
		tables = append(tables, table{countsHeading("APPS"), r.Registry.row(r.Registry.Apps)})
	}
	return tables, nil
}
