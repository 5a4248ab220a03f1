package main

import (
	"context"
	"strings"

	"github.com/spf13/cobra"

	"glovebox/configs"
	"glovebox/hostfuncs"
	"glovebox/internal/store"
	"glovebox/safety"
)

// completedRuns is how many of the newest runs a shell is offered.
const completedRuns = 30

// addCompletions tells shells the names that commands and flags take. Anything else completes as a file.
func addCompletions(root *cobra.Command, flags *sharedFlags) {
	scripts := fromDatabase(func(ctx context.Context, db *store.DB) ([]store.Script, error) { return db.Scripts(ctx, "") },
		func(script store.Script) string { return script.Name })
	schedules := fromDatabase(func(ctx context.Context, db *store.DB) ([]store.Schedule, error) {
		return db.Schedules(ctx, flags.Profile, "")
	},
		func(schedule store.Schedule) string { return schedule.Name })
	runs := fromDatabase(func(ctx context.Context, db *store.DB) ([]store.Run, error) {
		return db.Runs(ctx, store.RunFilter{Profile: flags.Profile, Limit: completedRuns})
	}, func(run store.Run) string { return cobra.CompletionWithDesc(run.ID, run.Status+" "+run.Name) })

	firstArguments := map[string]cobra.CompletionFunc{
		"call": completeOperation, "help": completeHelp, "schedules create": scripts,
		"schedules pause": schedules, "schedules resume": schedules, "schedules run": schedules, "schedules delete": schedules,
		"scripts run": scripts, "scripts start": scripts, "scripts describe": scripts, "scripts state": scripts, "scripts delete": scripts,
		"replay": runs, "runs show": runs, "runs export": runs, "runs cancel": runs,
	}
	find := func(path string) *cobra.Command {
		command, _, _ := root.Find(strings.Fields(path))
		return command
	}
	for path, complete := range firstArguments {
		find(path).ValidArgsFunction = func(command *cobra.Command, words []string, typed string) ([]string, cobra.ShellCompDirective) {
			if len(words) > 0 {
				return nil, cobra.ShellCompDirectiveDefault
			}
			return complete(command, words, typed)
		}
	}
	find("scripts export").ValidArgsFunction = scripts
	_ = find("schedules create").RegisterFlagCompletionFunc("script", scripts)
	_ = root.RegisterFlagCompletionFunc("profile", flags.completeProfile)
	_ = root.RegisterFlagCompletionFunc("log-level", oneOf("debug", "info", "warn", "error", "disabled"))
}

func oneOf(choices ...string) cobra.CompletionFunc {
	return cobra.FixedCompletions(choices, cobra.ShellCompDirectiveNoFileComp)
}

// fromDatabase offers what list finds. A shell has nowhere to show an error, so that offers nothing.
func fromDatabase[T any](list func(context.Context, *store.DB) ([]T, error), name func(T) string) cobra.CompletionFunc {
	return func(command *cobra.Command, _ []string, _ string) (names []string, _ cobra.ShellCompDirective) {
		db := store.FromEnvironment(configs.Home().Data) // with no profile, which may be broken
		defer db.Close()
		items, _ := list(command.Context(), db)
		for _, item := range items {
			names = append(names, name(item))
		}
		return names, cobra.ShellCompDirectiveNoFileComp | cobra.ShellCompDirectiveKeepOrder
	}
}

func completeOperation(*cobra.Command, []string, string) (names []string, _ cobra.ShellCompDirective) {
	for _, op := range hostfuncs.Operations(hostfuncs.Unlisted, safety.Full) {
		names = append(names, cobra.CompletionWithDesc(op.Name, op.Description))
	}
	return names, cobra.ShellCompDirectiveNoFileComp
}

func completeHelp(help *cobra.Command, words []string, typed string) ([]string, cobra.ShellCompDirective) {
	names, directive := completeOperation(help, words, typed)
	for _, command := range help.Root().Commands() {
		if command.IsAvailableCommand() {
			names = append(names, cobra.CompletionWithDesc(command.Name(), command.Short))
		}
	}
	return append(names, hostfuncs.Topics()...), directive
}

func (f *sharedFlags) completeProfile(*cobra.Command, []string, string) (names []string, _ cobra.ShellCompDirective) {
	if profile, err := f.loadProfile(); err == nil {
		names = profile.Names()
	}
	return names, cobra.ShellCompDirectiveNoFileComp
}
