// Package cli is eurekad's command line. It wires the other packages together, and alone reads the environment.
package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"strings"
	"syscall"
	"unicode"

	"github.com/spf13/cobra"
)

// Main runs the command that os.Args names, and returns the exit code.
func Main() int {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop) // A second signal ends the process at once.
	defer stop()

	err := rootCommand().ExecuteContext(ctx)
	if err == nil {
		return 0
	}
	fmt.Fprintln(os.Stderr, "eurekad:", printable(err.Error()))
	if exit, ok := errors.AsType[exitError](err); ok {
		return exit.code
	}
	return exitFailure
}

func rootCommand() *cobra.Command {
	root := &cobra.Command{
		Use:               "eurekad",
		Short:             "A service registry that speaks Eureka's API and keeps its state in a Raft log",
		SilenceUsage:      true,
		SilenceErrors:     true,
		PersistentPreRunE: func(cmd *cobra.Command, _ []string) error { return fillFlags(cmd) },
	}
	root.PersistentFlags().String(configFlag, "", "YAML `file` whose keys are the names of flags")
	root.SetFlagErrorFunc(func(cmd *cobra.Command, err error) error {
		return exitError{exitUsage, fmt.Errorf("%w; see %s --help", err, cmd.CommandPath())}
	})
	root.AddCommand(serveCommand(), keygenCommand(), readyCommand())
	root.AddCommand(membersCommand(), backupCommand(), restoreCommand(), recoverCommand(), expiryCommand(), snapshotCommand())
	root.AddCommand(registryCommands()...)
	root.AddCommand(eventsCommand())
	root.AddCommand(migrateCommand(), versionCommand())
	return root
}

// Exit codes.
const (
	exitFailure     = 1
	exitUsage       = 2
	exitUnreachable = 3  // no server answered, or none had a quorum
	exitNotFound    = 4  // no such application, instance or member
	exitNewerFormat = 78 // the data is of a newer version, so a supervisor should not restart the node
)

// exitError is an error with an exit code of its own.
type exitError struct {
	code int
	error
}

func (e exitError) Unwrap() error { return e.error }

// printable makes text safe for a terminal, by writing what is not printable as an escape.
func printable(text string) string {
	var b strings.Builder
	for _, r := range text {
		if unicode.IsPrint(r) {
			b.WriteRune(r)
		} else {
			b.WriteString(strings.Trim(fmt.Sprintf("%+q", r), "'"))
		}
	}
	return b.String()
}
