package cli

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"example.com/eurekad/client"
	"example.com/eurekad/eureka"
)

func instancesCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "instances [APP...]", Short: "List the instances of some applications, or of all"}
	conn, out := connectionFlags(cmd), outputFlags(cmd)
	names := cmd.Flags().StringSlice("status", nil, "list only the instances with one of these `statuses`")
	cobra.CheckErr(cmd.RegisterFlagCompletionFunc("status", completeStatuses))
	cmd.ValidArgsFunction = completeApps(conn)
	cmd.RunE = conn.run(func(ctx context.Context, registry *client.Client, args []string) error {
		statuses := make([]eureka.Status, len(*names))
		for i, name := range *names {
			if err := statuses[i].UnmarshalText([]byte(name)); err != nil {
				return exitError{exitUsage, fmt.Errorf("--status: %w", err)}
			}
		}
		instances, err := readInstances(ctx, registry, args)
		if err != nil {
			return err
		}
		documents, rows := []json.RawMessage{}, table{{"APP", "ID", "STATUS", "OVERRIDE", "ADDRESS", "ZONE"}}
		for _, in := range instances {
			switch {
			case len(statuses) > 0 && !slices.Contains(statuses, in.Status):
			case out.json:
				documents = append(documents, eureka.JSON.AppendItem(nil, in, false))
			default:
				rows = append(rows, []any{in.App, in.ID, in.Status, overrideCell(in), instanceURL(in), in.Zone()})
			}
		}
		return out.print(documents, rows)
	})
	return cmd
}

// readInstances returns the instances of these applications, or of all, in order.
func readInstances(ctx context.Context, registry *client.Client, names []string) (instances []*eureka.Instance, err error) {
	var list eureka.Applications
	if len(names) == 0 {
		list, err = registry.Applications(ctx)
	}
	for _, name := range names {
		app, err := registry.Application(ctx, name)
		if err != nil {
			return nil, naming(eureka.AppName(name), err)
		}
		list.Apps = append(list.Apps, app)
	}
	for _, app := range list.Apps {
		for i := range app.Instances {
			instances = append(instances, &app.Instances[i])
		}
	}
	slices.SortFunc(instances, compareInstances)
	return slices.CompactFunc(instances, func(a, b *eureka.Instance) bool { return a.Key() == b.Key() }), err
}

func compareInstances(a, b *eureka.Instance) int {
	return cmp.Or(strings.Compare(a.App, b.App), strings.Compare(a.ID, b.ID))
}

func overrideCell(in *eureka.Instance) string {
	if in.Override == eureka.Unknown {
		return ""
	}
	return in.Override.String()
}

func instanceURL(in *eureka.Instance) string {
	address, secure := client.Address(in)
	if secure {
		return "https://" + address
	}
	return address
}
