package cli

import "github.com/spf13/cobra"

// registryCommands returns the commands that read and change a registry through the client package.
func registryCommands() []*cobra.Command { return nil }
