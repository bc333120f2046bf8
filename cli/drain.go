package cli

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"example.com/eurekad/client"
	"example.com/eurekad/eureka"
)

func drainCommand() *cobra.Command {
	return instanceCommand("drain", "drained", "Take instances out of service, whatever they report",
		func(ctx context.Context, registry *client.Client, key eureka.Key) error {
			return registry.SetOverride(ctx, key, eureka.OutOfService)
		})
}

func undrainCommand() *cobra.Command {
	return instanceCommand("undrain", "undrained", "Give instances back the status that they report",
		func(ctx context.Context, registry *client.Client, key eureka.Key) error {
			return registry.DeleteOverride(ctx, key, eureka.Unknown)
		})
}

func deregisterCommand() *cobra.Command {
	return instanceCommand("deregister", "deregistered", "Remove instances; one that is alive registers again",
		func(ctx context.Context, registry *client.Client, key eureka.Key) error {
			return registry.Cancel(ctx, key)
		})
}

// instanceCommand makes a command that changes each instance named. One that is missing does not stop the rest.
func instanceCommand(name, done, short string, change func(context.Context, *client.Client, eureka.Key) error) *cobra.Command {
	cmd := &cobra.Command{Use: name + " APP ID...", Short: short, Args: usageArgs(cobra.MinimumNArgs(2))}
	conn, out := connectionFlags(cmd), outputFlags(cmd)
	cmd.ValidArgsFunction = completeInstances(conn, true)
	cmd.RunE = conn.run(func(ctx context.Context, registry *client.Client, args []string) (failure error) {
		type result struct {
			App    string `json:"app"`
			ID     string `json:"id"`
			Result string `json:"result"`
		}
		results, rows, missing := []result{}, table{}, []string{}
		for _, id := range args[1:] {
			key := eureka.NewKey(args[0], id)
			err := change(ctx, registry, key)
			if errors.Is(err, client.ErrNotFound) {
				missing = append(missing, key.String())
				continue
			} else if err != nil {
				failure = naming(key.String(), err)
				break
			}
			results, rows = append(results, result{key.App, key.ID, done}), append(rows, []any{done, key.App, key.ID})
		}
		if failure == nil && len(missing) > 0 {
			failure = naming(strings.Join(missing, ", "), client.ErrNotFound)
		}
		if err := out.print(results, rows); err != nil {
			return err
		}
		return failure
	})
	return cmd
}

// naming says what a failed call was about.
func naming(subject string, err error) error {
	if errors.Is(err, client.ErrNotFound) {
		return exitError{exitNotFound, fmt.Errorf("not registered: %s", subject)}
	}
	return fmt.Errorf("%s: %w", subject, err)
}
