package cli

import (
	"context"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"example.com/eurekad/client"
	"example.com/eurekad/eureka"
)

func metadataCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "metadata APP ID [KEY=VALUE...]",
		Short: "Show an instance's metadata, after setting any keys given",
		Args:  usageArgs(cobra.MinimumNArgs(2)),
	}
	conn, out := connectionFlags(cmd), outputFlags(cmd)
	cmd.ValidArgsFunction = completeInstances(conn, false)
	cmd.RunE = conn.run(func(ctx context.Context, registry *client.Client, args []string) error {
		key := eureka.NewKey(args[0], args[1])
		values, err := parseMetadata(args[2:])
		if err != nil {
			return err
		}
		if values.Len() > 0 {
			if err := registry.SetMetadata(ctx, key, values.Map()); err != nil {
				return naming(key.String(), err)
			}
		}
		in, err := registry.Instance(ctx, key)
		if err != nil {
			return naming(key.String(), err)
		}
		rows := table{{"KEY", "VALUE"}}
		for name, value := range in.Metadata.All() {
			rows = append(rows, []any{name, value})
		}
		return out.print(in.Metadata, rows)
	})
	return cmd
}

func parseMetadata(pairs []string) (eureka.Metadata, error) {
	values := map[string]string{}
	for _, pair := range pairs {
		name, value, found := strings.Cut(pair, "=")
		if !found {
			return eureka.Metadata{}, exitError{exitUsage, fmt.Errorf("metadata %.40q is not KEY=VALUE", pair)}
		}
		values[strings.TrimSpace(name)] = value
	}
	metadata := eureka.NewMetadata(values)
	if err := metadata.Check(); err != nil {
		return eureka.Metadata{}, exitError{exitUsage, err}
	}
	return metadata, nil
}
