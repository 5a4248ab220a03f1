package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"glovebox/internal/setup"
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
				args := append([]string{"mcp"}, flags.passOn()...)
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
	server := setup.Server{Args: args, Env: serverEnvironment()}
	if server.Command, err = os.Executable(); err != nil {
		return err
	}
	clients, err := setup.FindClients(names)
	if err != nil {
		return err
	}
	fmt.Printf("Server:   %s\nProfiles: %s\n", server, setup.ConfigPath(profile))
	for _, name := range variablesLeftBehind(server.Env) {
		fmt.Printf("Note:     %s is set here, and clients will start the server without it.\n", name)
	}
	var failed error
	for _, client := range clients {
		changes, err := client.Register(server, dryRun)
		for _, change := range changes {
			fmt.Printf("%s: %s\n", client.Title, change)
		}
		if err != nil { // one broken file does not keep the other clients waiting
			text, status := explain(err)
			fmt.Fprintln(os.Stderr, text)
			failed = exitError{status: status}
		}
	}
	if failed == nil && !dryRun {
		fmt.Println("Restart a running client for it to see the server.")
	}
	return failed
}

// serverEnvironment carries over what chose the config and the browser, since
// clients start servers in another folder and without the shell's variables.
func serverEnvironment() map[string]string {
	environment := map[string]string{}
	for _, name := range []string{"GLOVEBOX_HOME", "GLOVEBOX_CONFIG", "GLOVEBOX_PROFILE", "GLOVEBOX_CHROME"} {
		value := os.Getenv(name)
		isName := name == "GLOVEBOX_PROFILE" || name == "GLOVEBOX_CHROME" && filepath.Base(value) == value
		if value != "" && !isName {
			value = absolute(value)
		}
		if value != "" {
			environment[name] = value
		}
	}
	return environment
}

// variablesLeftBehind names settings that may hold credentials or belong in a
// profile. Without a word, the user would take them for in force.
func variablesLeftBehind(carried map[string]string) (names []string) {
	for _, variable := range os.Environ() {
		name, value, _ := strings.Cut(variable, "=")
		if strings.HasPrefix(name, "GLOVEBOX_") && value != "" && carried[name] == "" && name != "GLOVEBOX_SESSION" && name != "GLOVEBOX_TOKEN" {
			names = append(names, name)
		}
	}
	return names
}
