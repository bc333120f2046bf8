package cli

import (
	"context"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"
)

// completionPatience is how long a person waits at the tab key.
const completionPatience = 2 * time.Second

// plainWord is what may be offered to a shell, whose scripts expand some characters. Anyone who can register
// chooses these names.
var plainWord = regexp.MustCompile(`^[\pL\pN][\pL\pN._:@/+=-]*$`)

func completeStatuses(*cobra.Command, []string, string) (names []string, _ cobra.ShellCompDirective) {
	for _, status := range statusColumns {
		names = append(names, status.String())
	}
	return names, cobra.ShellCompDirectiveNoFileComp
}

func completeApps(conn *connection) cobra.CompletionFunc {
	return func(cmd *cobra.Command, args []string, typed string) ([]string, cobra.ShellCompDirective) {
		return completeNames(cmd, conn, nil, args, typed), cobra.ShellCompDirectiveNoFileComp
	}
}

// completeInstances completes an application, and then one of its ids, or several.
func completeInstances(conn *connection, several bool) cobra.CompletionFunc {
	return func(cmd *cobra.Command, args []string, typed string) (names []string, _ cobra.ShellCompDirective) {
		if len(args) < 2 || several {
			app := min(len(args), 1)
			names = completeNames(cmd, conn, args[:app], args[app:], typed)
		}
		return names, cobra.ShellCompDirectiveNoFileComp
	}
}

// completeNames offers the ids of app, or without one the applications. After any failure it offers nothing.
func completeNames(cmd *cobra.Command, conn *connection, app, given []string, typed string) (names []string) {
	if fillFlags(cmd) != nil { // Cobra runs no hook before a completion.
		return nil
	}
	registry, err := conn.open(compactLists)
	if err != nil {
		return nil
	}
	ctx, cancel := context.WithTimeout(cmd.Context(), completionPatience)
	defer cancel()
	instances, _ := readInstances(ctx, registry, app)
	for _, in := range instances {
		name := in.ID
		if len(app) == 0 {
			if name = in.App; !strings.HasPrefix(name, typed) {
				name = strings.ToLower(name)
			}
		}
		if strings.HasPrefix(name, typed) && plainWord.MatchString(name) && !slices.Contains(given, name) {
			names = append(names, name)
		}
	}
	return slices.Compact(names)
}
