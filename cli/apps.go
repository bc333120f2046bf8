package cli

import (
	"context"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"example.com/eurekad/client"
	"example.com/eurekad/eureka"
)

func appsCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "apps", Short: "List the applications, and count their instances", Args: usageArgs(cobra.NoArgs)}
	conn, out := connectionFlags(cmd), outputFlags(cmd)
	cmd.RunE = conn.run(func(ctx context.Context, registry *client.Client, _ []string) error {
		list, err := registry.Applications(ctx)
		if err != nil {
			return err
		}
		slices.SortFunc(list.Apps, func(a, b eureka.Application) int { return strings.Compare(a.Name, b.Name) })
		type summary struct {
			App string `json:"app"`
			instanceCounts
		}
		summaries, rows := []summary{}, table{countsHeading("APP")}
		for _, app := range list.Apps {
			counts := countInstances(app)
			summaries, rows = append(summaries, summary{app.Name, counts}), append(rows, counts.row(app.Name))
		}
		return out.print(summaries, rows)
	}, compactLists)
	return cmd
}

func compactLists(config *client.Config) { config.Compact = true }

// statusColumns is the order in which people read the statuses.
var statusColumns = []eureka.Status{eureka.Up, eureka.Down, eureka.Starting, eureka.OutOfService, eureka.Unknown}

type instanceCounts struct {
	Instances int                   `json:"instances"`
	Statuses  map[eureka.Status]int `json:"statuses"`
}

func countInstances(apps ...eureka.Application) instanceCounts {
	counts := instanceCounts{Statuses: map[eureka.Status]int{}}
	for _, status := range statusColumns {
		counts.Statuses[status] = 0
	}
	for _, app := range apps {
		counts.Instances += len(app.Instances)
		for i := range app.Instances {
			counts.Statuses[app.Instances[i].Status]++
		}
	}
	return counts
}

func countsHeading(first string) []any {
	heading := []any{first, "INSTANCES"}
	for _, status := range statusColumns {
		heading = append(heading, status)
	}
	return heading
}

func (c instanceCounts) row(first any) []any {
	row := []any{first, c.Instances}
	for _, status := range statusColumns {
		row = append(row, c.Statuses[status])
	}
	return row
}
