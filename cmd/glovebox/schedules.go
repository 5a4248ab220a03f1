package main

import (
	"github.com/spf13/cobra"

	"glovebox/internal/format"
)

func init() {
	register(func(flags *sharedFlags) *cobra.Command {
		list := withListSubcommand(func(use string) *cobra.Command {
			command := &cobra.Command{Use: use, Short: "List the schedules: all, or those of --profile", Args: cobra.NoArgs}
			return flags.printResultOf(command, "list_schedules", noArguments,
				"name", "script", "profile", "cron", "timezone", "paused", "next_run", "will_fire", "last_run_at", "last_status", "last_health", "input")
		}, "schedules")
		list.Example = "  glovebox schedules create prices '30 9 * * MON-FRI' --timezone Europe/Paris\n  glovebox schedules pause prices\n  glovebox schedules delete prices"
		list.AddCommand(createScheduleCommand(flags))
		for verb, short := range map[string]string{
			"pause":  "Keep a schedule of this profile from firing",
			"resume": "Let a paused schedule fire again, from its next time",
			"run":    "Queue a run of a schedule now",
			"delete": "Delete a schedule of this profile",
		} {
			command := &cobra.Command{Use: verb + " NAME", Short: short, Args: cobra.ExactArgs(1)}
			list.AddCommand(flags.printResultOf(command, verb+"_schedule", oneArgument("name")))
		}
		return list
	})
}

func createScheduleCommand(flags *sharedFlags) *cobra.Command {
	var input string
	command := &cobra.Command{Use: "create NAME CRON", Aliases: []string{"add"}, Short: "Run a saved script at set times, under this profile", Args: cobra.ExactArgs(2)}
	timezone := command.Flags().String("timezone", "UTC", "read CRON on the clocks of `ZONE`, such as Europe/Paris")
	script := command.Flags().String("script", "", "the saved script, if its `NAME` is not the schedule's")
	addInputFlag(command, &input)
	return flags.printResultOf(command, "create_schedule", func(words []string) (arguments, error) {
		value, err := format.ReadInput(input)
		return arguments{"name": words[0], "cron": words[1], "timezone": *timezone, "script": *script, "input": value}, err
	})
}
