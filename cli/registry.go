package cli

import (
	"fmt"

	"github.com/spf13/cobra"
)

// registryCommands returns the commands that read and change a registry through the client package.
func registryCommands() []*cobra.Command {
	return []*cobra.Command{
		statusCommand(), appsCommand(), instancesCommand(), watchCommand(),
		drainCommand(), undrainCommand(), deregisterCommand(), metadataCommand(), registerCommand(),
	}
}

// usageArgs makes the wrong arguments a usage error.
func usageArgs(check cobra.PositionalArgs) cobra.PositionalArgs {
	return func(cmd *cobra.Command, args []string) error {
		if err := check(cmd, args); err != nil {
			return exitError{exitUsage, fmt.Errorf("%w; usage: %s", err, cmd.UseLine())}
		}
		return nil
	}
}
