package cli

import (
	"context"
	"fmt"
	"net/http"
	"net/url"

	"github.com/spf13/cobra"

	"example.com/eurekad/client"
	"example.com/eurekad/cluster"
)

func membersCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "members", Short: "List the cluster's members, or change them", Args: cobra.NoArgs}
	m := members{adminFlags(cmd), outputFlags(cmd), cmd}
	cmd.RunE = m.run(func(ctx context.Context, registry *client.Client, _ []string) error { return m.list(ctx, registry) })

	add := &cobra.Command{
		Use: "add ID=HOST:PORT", Args: cobra.ExactArgs(1),
		Short: "Add a member, which gets a vote once it has started and caught up",
	}
	replica := add.Flags().Bool("replica", false, "add a read replica, which never votes")
	add.RunE = m.run(func(ctx context.Context, registry *client.Client, args []string) error {
		peer, err := cluster.ParsePeer(args[0])
		if err != nil {
			return exitError{exitUsage, err}
		}
		if *replica {
			return m.change(ctx, registry, cluster.AddReplica, peer)
		}
		return m.change(ctx, registry, cluster.AddVoter, peer)
	})
	byID := func(action cluster.MemberAction) func(*cobra.Command, []string) error {
		return m.run(func(ctx context.Context, registry *client.Client, args []string) error {
			return m.change(ctx, registry, action, cluster.Peer{ID: append(args, "")[0]})
		})
	}
	cmd.AddCommand(add,
		&cobra.Command{Use: "list", Short: "List the members", Args: cobra.NoArgs, RunE: cmd.RunE},
		&cobra.Command{Use: "remove ID", Short: "Remove a member, unless that would lose the quorum", Args: cobra.ExactArgs(1), RunE: byID(cluster.Remove)},
		&cobra.Command{Use: "lead [ID]", Short: "Hand leadership to a voter, or to any other", Args: cobra.MaximumNArgs(1), RunE: byID(cluster.Lead)})
	return cmd
}

type members struct {
	*admin
	out *output
	cmd *cobra.Command
}

func (m members) change(ctx context.Context, registry *client.Client, action cluster.MemberAction, peer cluster.Peer) error {
	request, err := m.request(http.MethodPost, "admin/members?"+url.Values{"action": {string(action)}, "id": {peer.ID}, "address": {peer.Address}}.Encode(), nil)
	if err != nil {
		return err
	}
	var status cluster.Status
	if err := callJSON(ctx, registry, request, &status); err != nil {
		return err
	}
	return m.print(status)
}

func (m members) list(ctx context.Context, registry *client.Client) error {
	var status cluster.Status
	if err := m.get(ctx, registry, "cluster", &status); err != nil {
		return err
	}
	return m.print(status)
}

func (m members) print(status cluster.Status) error {
	voters := 0
	for _, member := range status.Members {
		if !member.Replica { // One that is catching up will vote.
			voters++
		}
	}
	if voters%2 == 0 {
		fmt.Fprintln(m.cmd.ErrOrStderr(), "warning:", cluster.EvenVotersWarning(voters))
	}
	return m.out.print(status, memberTable(status))
}

func memberTable(status cluster.Status) table {
	rows := table{{"ID", "ADDRESS", "ROLE", "REACHABLE", "LAG"}}
	for _, member := range status.Members {
		role := "joining"
		switch {
		case member.ID == status.Leader:
			role = "leader"
		case member.Voter:
			role = "voter"
		case member.Replica:
			role = "replica"
		}
		reachable, lag := "no", ""
		if member.Reachable {
			reachable, lag = "yes", fmt.Sprint(member.Lag)
		}
		rows = append(rows, []any{member.ID, member.Address, role, reachable, lag})
	}
	return rows
}
