package cli

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"os"

	"github.com/spf13/cobra"

	"example.com/eurekad/cores"
	"example.com/eurekad/httpapi"
	"example.com/eurekad/pack"
	"example.com/eurekad/server"
)

// addition is a job beside the registry, with flags of its own. Either function may be nil.
type addition struct {
	// configure checks the flags and adjusts the settings, before anything is opened.
	configure func(*server.Config, *httpapi.Config) error
	// attach adds extensions and routes, before anything runs.
	attach func(*server.Server, *httpapi.API) error
}

func serveCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "serve",
		Short: "Run a node",
		Long:  "Run a node. With no flags it is a lone node on 127.0.0.1:8761 that keeps its data in ./eurekad-data.",
		Args:  cobra.NoArgs,
	}
	options := serveFlags(cmd.Flags())
	additions := []addition{observeAddition(cmd.Flags()), bridgeAddition(cmd.Flags()), regionsAddition(cmd.Flags())}
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		err := options.configure(cmd.ErrOrStderr())
		for _, a := range additions {
			if err == nil && a.configure != nil {
				err = a.configure(&options.server, &options.api)
			}
		}
		if err != nil {
			return exitError{exitUsage, err}
		}
		return withFormatExitCode(serve(cmd.Context(), options, additions))
	}
	return cmd
}

func withFormatExitCode(err error) error {
	if errors.Is(err, pack.ErrNewerFormat) {
		return exitError{exitNewerFormat, err}
	}
	return err
}

func serve(ctx context.Context, options *serveOptions, additions []addition) error {
	listener, err := net.Listen("tcp", options.http)
	if err != nil {
		return fmt.Errorf("cannot serve HTTP: %w; stop what uses the port, or set --http to a free HOST:PORT of this machine", err)
	}
	defer listener.Close()
	node, err := server.Open(options.server)
	if err != nil {
		return err
	}
	if len(options.api.Guard.Proofs.Keys) == 0 {
		if options.api.Guard.Proofs.Keys, err = loneKey(options.server.Cluster.DataDir); err != nil {
			return err
		}
	}
	api := httpapi.New(node, options.api)
	for _, a := range additions {
		if a.attach != nil {
			if err := a.attach(node, api); err != nil {
				return err
			}
		}
	}
	if os.Getenv("GOMAXPROCS") == "" {
		node.Attach(server.Extension{Name: "cores", Run: cores.Fit})
	}
	log := options.api.Log
	log.Info("serving", "url", options.url(listener.Addr()), "node", options.server.Cluster.ID, "consistency", string(options.server.Consistency))
	return run(ctx, log, node, func(ctx context.Context) error { return api.Serve(ctx, listener) })
}

// run stops in an order that fails no request: leadership goes first, then HTTP drains while the node can still forward.
func run(ctx context.Context, log *slog.Logger, node *server.Server, serveHTTP func(context.Context) error) error {
	start := func(task func(context.Context) error) (done <-chan error, stop func()) {
		ctx, stop := context.WithCancel(context.WithoutCancel(ctx))
		result := make(chan error, 1)
		go func() { result <- task(ctx) }()
		return result, stop
	}
	nodeDone, stopNode := start(node.Run)
	httpDone, stopHTTP := start(serveHTTP)
	select {
	case err := <-nodeDone:
		return err
	case err := <-httpDone:
		return err
	case <-ctx.Done():
	}
	log.Info("stopping")
	node.Resign()
	stopHTTP()
	err := <-httpDone
	node.Resign() // for the heartbeats that a lone node took meanwhile
	stopNode()
	return errors.Join(err, <-nodeDone)
}
