package cli

import "github.com/spf13/cobra"

func migrateCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "migrate", Short: "Move from a running Eureka"}
	cmd.AddCommand(migrateConfigCommand(), migrateStatusCommand())
	return cmd
}
