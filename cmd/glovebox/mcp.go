package main

import (
	"context"
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"glovebox/configs"
	"glovebox/hostfuncs"
	"glovebox/mcp"
)

func init() {
	register(func(flags *sharedFlags) *cobra.Command {
		var tools string
		var http mcp.HTTPOptions
		command := &cobra.Command{
			Use:   "mcp",
			Short: "Serve MCP, on standard input and output unless --http is given",
			Args:  cobra.NoArgs,
			RunE: func(command *cobra.Command, _ []string) error {
				return serveMCP(command.Context(), flags, tools, http)
			},
		}
		addToolsFlag(command, &tools)
		command.Flags().StringVar(&http.Address, "http", "", "serve streamable HTTP on `[HOST:]PORT`; without a host, on loopback")
		command.Flags().StringSliceVar(&http.Hosts, "allow-host", nil, "also answer HTTP requests for the host `NAME`")
		return command
	})
}

func addToolsFlag(command *cobra.Command, tools *string) {
	command.Flags().StringVar(tools, "tools", "core", "list the tool `SET`: core, all or code")
	_ = command.RegisterFlagCompletionFunc("tools", cobra.FixedCompletions([]string{"core", "all", "code"}, cobra.ShellCompDirectiveNoFileComp))
}

func serveMCP(ctx context.Context, flags *sharedFlags, tools string, http mcp.HTTPOptions) error {
	set, err := mcp.ParseToolSet(tools)
	if err != nil {
		return err
	}
	dispatcher, shutDown, err := flags.open()
	if err != nil {
		return err
	}
	defer shutDown()
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	server := mcp.NewServer(dispatcher, set)
	watchProfile(ctx, dispatcher, func(profile *configs.Profile) { reload(dispatcher, server, profile) })
	if http.Address == "" {
		return server.ServeStdio(ctx, os.Stdin, os.Stdout)
	}

	http.Tokens = strings.Fields(strings.ReplaceAll(os.Getenv("GLOVEBOX_TOKEN"), ",", " "))
	listener, err := mcp.Listen(http)
	if err != nil {
		return err
	}
	// These are for the person who started the server, at any log level.
	if listener.GeneratedToken != "" {
		fmt.Fprintln(os.Stderr, "Bearer token:", listener.GeneratedToken)
	}
	fmt.Fprintln(os.Stderr, "Serving MCP at", listener.URL())
	return server.ServeHTTPOn(ctx, listener)
}

func reload(dispatcher *hostfuncs.Dispatcher, server *mcp.Server, profile *configs.Profile) {
	before := dispatcher.CurrentProfile().Policy.Permission()
	dispatcher.Reload(profile)
	dispatcher.Log.Info().Str("profile", profile.Name).Msg("reloaded the config")
	if profile.Policy.Permission() != before {
		server.ToolsChanged()
	}
}

// watchProfile calls changed with each good new version of the config, until ctx ends.
func watchProfile(ctx context.Context, dispatcher *hostfuncs.Dispatcher, changed func(*configs.Profile)) {
	go dispatcher.CurrentProfile().Watch(ctx, func(profile *configs.Profile, err error) {
		if err != nil {
			dispatcher.Log.Error().Err(err).Msg("the changed config is broken, so the old policy stays")
			return
		}
		changed(profile)
	})
}
