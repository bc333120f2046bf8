package cli

import "github.com/spf13/cobra"

func migrateCommand() *cobra.Command {
	return &cobra.Command{Use: "migrate", Short: "Move from a running Eureka"}
}
