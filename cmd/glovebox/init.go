package main

import (
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"glovebox/cmd/glovebox/internal/dashboard"
	"glovebox/cmd/glovebox/internal/setup"
	"glovebox/configs"
	"glovebox/mcp"
)

func init() {
	register(func(flags *sharedFlags) *cobra.Command {
		var tools string
		var dryRun bool
		command := &cobra.Command{
			Use:   "init [CLIENT...]",
			Short: "Register the MCP server with agent clients, and install the skill",
			Long: "Register the MCP server with the named clients, or with each one that is installed.\n" +
				"The rest of each file stays as it is, and a backup goes beside it. The shared flags are passed on to the server.",
			Example:   "  glovebox init\n  glovebox init cursor --profile shop --dry-run",
			ValidArgs: setup.ClientNames(),
			RunE: func(command *cobra.Command, names []string) error {
				if _, err := mcp.ParseToolSet(tools); err != nil {
					return err
				}
				args := append([]string{"mcp"}, flags.asArguments()...)
				if command.Flags().Changed("tools") {
					args = append(args, "--tools="+tools)
				}
				return registerServer(flags, names, args, dryRun)
			},
		}
		addToolsFlag(command, &tools)
		command.Flags().BoolVar(&dryRun, "dry-run", false, "say what would change, and write nothing")
		return command
	})
}

func registerServer(flags *sharedFlags, names, args []string, dryRun bool) error {
	// A client would only show a server that fails to start.
	profile, err := flags.loadProfile()
	if err != nil {
		return err
	}
	flags.warnIfNoneSelected(profile)
	server := setup.Server{Args: args, Env: configs.Environment()}
	server.Credentials = credentialVariables(profile, server.Env)
	if server.Command, err = os.Executable(); err != nil {
		return err
	}
	clients, err := setup.FindClients(names)
	if err != nil {
		return err
	}
	fmt.Printf("Server:   %s\nProfiles: %s\n", server, setup.ConfigPath(profile))
	for _, name := range server.Credentials {
		fmt.Printf("Note:     %s may hold a credential, so its value is not written. Add it to the entry of a client that does not pass it on.\n", name)
	}
	var failed error
	for _, client := range clients {
		changes, err := client.Register(server, dryRun)
		for _, change := range changes {
			fmt.Printf("%s: %s\n", client.Title, change)
		}
		if err != nil { // one broken file does not keep the other clients waiting
			text, status := describeError(err)
			fmt.Fprintln(os.Stderr, text)
			failed = exitError{status: status}
		}
	}
	if failed == nil && !dryRun {
		fmt.Println("Restart a running client for it to see the server.")
	}
	return failed
}

// notForAgents are the variables that a client's server is never given.
var notForAgents = []string{"GLOVEBOX_SESSION", "GLOVEBOX_TOKEN", dashboard.TokenVariable}

// credentialVariables names the variables that the server needs and that are not
// written down: the rest of Glovebox's own, and those behind the profile's secrets.
func credentialVariables(profile *configs.Profile, written map[string]string) (names []string) {
	for _, variable := range os.Environ() {
		name, value, _ := strings.Cut(variable, "=")
		if strings.HasPrefix(name, "GLOVEBOX_") && value != "" && written[name] == "" && !slices.Contains(notForAgents, name) {
			names = append(names, name)
		}
	}
	for _, secret := range profile.Effective().Secrets {
		if secret.Env != "" {
			names = append(names, secret.Env)
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}
