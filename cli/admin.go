package cli

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"os"
	"time"

	"github.com/spf13/cobra"

	"example.com/eurekad/client"
	"example.com/eurekad/httpapi/access"
)

// admin is a connection that can prove the cluster key.
type admin struct {
	*connection
	keyFile, dataDir string
}

func adminFlags(cmd *cobra.Command) *admin {
	a := &admin{connection: connectionFlags(cmd)}
	cmd.PersistentFlags().StringVar(&a.keyFile, "cluster-key-file", "", "`file` with the cluster key; not needed by a --user with the operate role")
	cmd.PersistentFlags().StringVar(&a.dataDir, "data-dir", defaultDataDir, "a lone node's `directory`, where it keeps its key")
	return a
}

// request returns a request below /v1/, with proof of the key unless a user is to vouch for it.
func (a *admin) request(method, path string, body []byte) (client.Request, error) {
	request := client.Request{Method: method, Path: "/v1/" + path, Body: body, Header: http.Header{}}
	keyFile := a.keyFile
	if _, err := os.Stat(loneKeyPath(a.dataDir)); keyFile == "" && a.user == "" && err == nil {
		keyFile = loneKeyPath(a.dataDir)
	}
	if keyFile != "" {
		key, err := readKey(keyFile)
		if err != nil {
			return request, exitError{exitUsage, err}
		}
		request.Header.Set(access.ProofHeader, access.Prove(key, time.Now(), method, request.Path, body))
	}
	return request, nil
}

func (a *admin) get(ctx context.Context, registry *client.Client, path string, reply any) error {
	request, err := a.request(http.MethodGet, path, nil)
	if err != nil {
		return err
	}
	return callJSON(ctx, registry, request, reply)
}

// longCall is the time-out of a call whose work grows with the registry.
const longCall = time.Hour

func (a *admin) post(ctx context.Context, registry *client.Client, path string, body []byte, timeout time.Duration) error {
	request, err := a.request(http.MethodPost, "admin/"+path, body)
	if request.Timeout = timeout; err != nil {
		return err
	}
	return callJSON(ctx, registry, request, nil)
}

func snapshotCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "snapshot", Short: "Have a node take a Raft snapshot now, and compact its log", Args: cobra.NoArgs}
	a := adminFlags(cmd)
	cmd.RunE = a.run(func(ctx context.Context, registry *client.Client, _ []string) error {
		return a.post(ctx, registry, "snapshot", nil, longCall)
	})
	return cmd
}

func readyCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "ready", Short: "Exit with 0 if a node is ready, for health checks", Args: cobra.NoArgs}
	cmd.RunE = connectionFlags(cmd).run(func(ctx context.Context, registry *client.Client, _ []string) error {
		if err := callJSON(ctx, registry, client.Request{Path: "/readyz"}, nil); err != nil {
			return errors.New(err.Error()) // without its exit code, since Docker reserves all but 0 and 1
		}
		_, err := fmt.Fprintln(cmd.OutOrStdout(), "ready")
		return err
	})
	return cmd
}
