package main

import (
	"context"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"glovebox"
	"glovebox/cmd/glovebox/internal/dashboard"
	"glovebox/configs"
)

func init() {
	register(func(flags *sharedFlags) *cobra.Command {
		var options mcpFlags
		w := &worker{flags: flags}
		command := &cobra.Command{
			Use:   "serve",
			Short: "Serve the dashboard and MCP over HTTP, and be a worker",
			Args:  cobra.NoArgs,
			RunE: flags.withGlovebox(func(ctx context.Context, box *glovebox.Glovebox, _ []string) error {
				return serve(ctx, box, &options, w)
			}),
		}
		options.addTo(command, "127.0.0.1:8931")
		w.addFlagsTo(command)
		return command
	})
}

func serve(ctx context.Context, box *glovebox.Glovebox, options *mcpFlags, w *worker) error {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	server, err := options.server(ctx, box)
	if err != nil {
		return err
	}
	listener, err := options.listen(ctx, box.Parts().DB)
	if err != nil {
		return err
	}
	givenToken := os.Getenv(dashboard.TokenVariable)
	token, err := dashboard.ChooseToken(givenToken, options.http.Tokens)
	if err != nil {
		return err
	}
	defer w.stop()
	if err := w.start(ctx, box, func(profile *configs.Profile) { reload(box, server, profile) }); err != nil {
		return err
	}
	listener.Site = dashboard.New(dashboard.Options{Glovebox: box, Sibling: w.sibling, Home: configs.Home(), Token: token})
	address := listener.Origin() + "/"
	if givenToken == "" {
		address += "?token=" + token
	}
	fmt.Fprintln(os.Stderr, "Dashboard at", address)
	printAddress(listener)
	return server.ServeHTTPOn(ctx, listener)
}
