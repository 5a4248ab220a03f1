package main

import (
	"context"

	"github.com/spf13/cobra"

	"glovebox"
	"glovebox/internal/format"
	"glovebox/internal/runs"
	"glovebox/internal/store"
	"glovebox/safety"
)

func init() {
	register(func(flags *sharedFlags) *cobra.Command {
		scripts := withListSubcommand(func(use string) *cobra.Command {
			command := &cobra.Command{Use: use, Short: "List the saved scripts", Args: cobra.NoArgs}
			return flags.printResultOf(command, "list_scripts", noArguments, "name", "version", "language", "saved_at", "description")
		}, "scripts")
		scripts.Example = "  glovebox scripts save prices.js\n  glovebox scripts run prices --input '{\"url\": \"https://example.com\"}'\n  glovebox scripts export --to backup"
		remove := &cobra.Command{Use: "delete NAME", Short: "Delete every version of a script, and its state", Args: cobra.ExactArgs(1)}
		scripts.AddCommand(saveCommand(flags), importCommand(flags), exportScriptsCommand(flags), describeCommand(flags),
			runScriptCommand(flags), startCommand(flags), stateCommand(flags), flags.printResultOf(remove, "delete_script", oneArgument("name")))
		return scripts
	})
}

func addVersionFlag(command *cobra.Command) *uint32 {
	return command.Flags().Uint32("version", 0, "use version `N` in place of the latest")
}

func describeCommand(flags *sharedFlags) *cobra.Command {
	command := &cobra.Command{Use: "describe NAME", Aliases: []string{"show"}, Short: "Show a script's meta, code and versions", Args: cobra.ExactArgs(1)}
	version := addVersionFlag(command)
	return flags.printResultOf(command, "describe_script", func(words []string) (arguments, error) {
		return arguments{"name": words[0], "version": *version}, nil
	})
}

func runScriptCommand(flags *sharedFlags) *cobra.Command {
	var run runFlags
	command := &cobra.Command{Use: "run NAME", Short: "Run a saved script, as `glovebox run` does a file", Args: cobra.ExactArgs(1)}
	version := addVersionFlag(command)
	run.addTo(command)
	command.RunE = func(command *cobra.Command, words []string) error {
		ctx := command.Context()
		return run.print(flags, func(box *glovebox.Glovebox, job runs.Job) (*runs.Report, error) {
			script, err := box.Parts().Scripts.Get(ctx, "", words[0], int(*version))
			if err != nil {
				return nil, err
			}
			job.Script = script
			job.Source = runs.JobFor(script).Source
			return box.Parts().Executor.Execute(ctx, commandLine.Client, job), nil
		})
	}
	return command
}

func addInputFlag(command *cobra.Command, input *string) {
	command.Flags().StringVar(input, "input", "", "the guest's input: `JSON`, or @FILE (.json, .jsonl, .csv, .tsv, .xlsx)")
}

func startCommand(flags *sharedFlags) *cobra.Command {
	var input string
	command := &cobra.Command{Use: "start NAME", Short: "Queue a run of a saved script for a worker", Args: cobra.ExactArgs(1)}
	version := addVersionFlag(command)
	addInputFlag(command, &input)
	return flags.printResultOf(command, "start_run", func(words []string) (arguments, error) {
		value, err := format.ReadInput(input)
		return arguments{"name": words[0], "version": *version, "input": value}, err
	})
}

func stateCommand(flags *sharedFlags) *cobra.Command {
	var formatName string
	command := &cobra.Command{Use: "state NAME", Short: "Show what a script remembers under this profile", Args: cobra.ExactArgs(1)}
	forget := command.Flags().Bool("clear", false, "forget it all")
	addFormatFlag(command, &formatName, "json")
	client := addClientFlag(command)
	command.RunE = flags.withGlovebox(func(ctx context.Context, box *glovebox.Glovebox, words []string) error {
		db := box.Parts().DB
		profile := box.Profile()
		state := store.State{Script: words[0], Profile: profile.Name, Owner: store.OwnerOf(client())}
		if _, err := box.Parts().Scripts.Get(ctx, "", state.Script, 0); err != nil {
			return err
		}
		if *forget {
			if err := profile.Policy.Require(safety.Automation, "scripts state --clear"); err != nil {
				return err
			}
			return db.Write(ctx, func(tx *store.Tx) error { return tx.ResetState(state) })
		}
		entries, err := db.ListState(ctx, state, "")
		if err != nil {
			return err
		}
		return printValue(formatName, entries)
	})
	return command
}
