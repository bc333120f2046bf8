package cli

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"os"
	"time"

	"github.com/spf13/cobra"

	"example.com/eurekad/client"
	"example.com/eurekad/cluster"
	"example.com/eurekad/fsm"
	"example.com/eurekad/server"
)

// standardStream is the file name for standard input or output, with which a backup leaves a read-only container.
const standardStream = "-"

func backupCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "backup FILE", Short: "Save the registry of a live cluster to a file, or with - to standard output", Args: cobra.ExactArgs(1)}
	a := adminFlags(cmd)
	cmd.RunE = a.run(func(ctx context.Context, registry *client.Client, args []string) error {
		request, err := a.request(http.MethodGet, "admin/backup", nil)
		if err != nil {
			return err
		}
		response, err := registry.Do(ctx, request)
		if err != nil {
			return err
		}
		defer response.Body.Close()
		// It is read back as it arrives, so a broken download never replaces a good file.
		var state *fsm.State
		save := func(to io.Writer) (err error) {
			state, err = server.ReadBackup(io.TeeReader(response.Body, to))
			return err
		}
		if args[0] == standardStream {
			return withFormatExitCode(save(cmd.OutOrStdout()))
		}
		if err := writeWhole(args[0], save); err != nil {
			return withFormatExitCode(err)
		}
		_, err = fmt.Fprintf(cmd.OutOrStdout(), "saved %d instances to %s\n", state.Summary().Counts.Total(), printable(args[0]))
		return err
	})
	return cmd
}

func readBackupFile(cmd *cobra.Command, path string) ([]byte, error) {
	if path == standardStream {
		return io.ReadAll(cmd.InOrStdin())
	}
	return os.ReadFile(path)
}

func restoreCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use: "restore FILE", Args: cobra.ExactArgs(1),
		Short: "Replace the registry of a live cluster with a backup, from a file or with - from standard input",
	}
	a := adminFlags(cmd)
	cmd.RunE = a.run(func(ctx context.Context, registry *client.Client, args []string) error {
		data, err := readBackupFile(cmd, args[0])
		if err != nil {
			return err
		}
		state, err := server.ReadBackup(bytes.NewReader(data))
		if err != nil {
			return withFormatExitCode(fmt.Errorf("%s: %w", args[0], err))
		}
		instances := state.Summary().Counts.Total()
		if err := a.post(ctx, registry, "restore", data, longCall); err != nil {
			return err
		}
		_, err = fmt.Fprintf(cmd.OutOrStdout(), "restored %d instances\n", instances)
		return err
	})
	return cmd
}

func recoverCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use: "recover", Args: cobra.NoArgs,
		Short: "Make a stopped survivor the only member of its cluster, when the quorum is gone for good",
		Long: `Make a stopped survivor the only member of its cluster, when the quorum is gone for good.

Writes that never reached this node are lost, and some that were never acknowledged may take effect. Stop every other
node first. Afterwards start this one as before. The others can join again once their data directories are empty.`,
	}
	dataDir := cmd.Flags().String("data-dir", defaultDataDir, "the survivor's `directory`")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		log := slog.New(slog.NewTextHandler(cmd.ErrOrStderr(), nil))
		id, instances, err := server.Recover(cluster.Config{DataDir: *dataDir, ElectionTimeout: time.Second, Log: log})
		if err != nil {
			return withFormatExitCode(err)
		}
		_, err = fmt.Fprintf(cmd.OutOrStdout(), "%s is now the only member, with %d instances. Start it as before, then the others with empty data directories.\n", id, instances)
		return err
	}
	return cmd
}
