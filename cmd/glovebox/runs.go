package main

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"os"

	"github.com/spf13/cobra"

	"glovebox"
	"glovebox/internal/format"
	"glovebox/internal/runs"
	"glovebox/internal/runs/history"
	"glovebox/internal/store"
	"glovebox/safety"
)

func init() {
	register(func(flags *sharedFlags) *cobra.Command {
		list := withListSubcommand(func(use string) *cobra.Command { return listRunsCommand(flags, use) }, "runs")
		list.Example = "  glovebox runs --status failed\n  glovebox runs show run_4x7k2m9q1z3b\n  glovebox runs export run_4x7k2m9q1z3b --format csv"
		show := &cobra.Command{Use: "show RUN_ID", Aliases: []string{"report"}, Short: "Show a run's report, timeline and refusals", Args: cobra.ExactArgs(1)}
		cancel := &cobra.Command{Use: "cancel RUN_ID", Short: "Stop a run, wherever it is", Args: cobra.ExactArgs(1)}
		list.AddCommand(flags.printResultOf(show, "get_run_report", oneArgument("run_id")), flags.printResultOf(cancel, "cancel_run", oneArgument("run_id")), exportRunCommand(flags), acceptRunCommand(flags))
		return list
	})
	register(replayCommand)
}

func listRunsCommand(flags *sharedFlags, use string) *cobra.Command {
	command := &cobra.Command{Use: use, Short: "List the recorded runs, newest first: all, or those of --profile", Args: cobra.NoArgs}
	filters := map[string]*string{
		"name":     command.Flags().String("name", "", "only runs of the script `NAME`"),
		"status":   command.Flags().String("status", "", "only runs of that `STATUS`"),
		"schedule": command.Flags().String("schedule", "", "only runs of the schedule `NAME`"),
		"before":   command.Flags().String("before", "", "only runs older than `RUN_ID`"),
	}
	limit := command.Flags().Uint("limit", 20, "list at most `N`")
	return flags.printResultOf(command, "list_runs", func([]string) (arguments, error) {
		args := arguments{"limit": *limit}
		for name, value := range filters {
			if *value != "" {
				args[name] = *value
			}
		}
		return args, nil
	}, "run_id", "status", "health", `"dry_run":is_dry_run`, "name", "profile", "created_at", "duration_ms", "row_count", `"error":error.code`)
}

func acceptRunCommand(flags *sharedFlags) *cobra.Command {
	command := &cobra.Command{Use: "accept RUN_ID", Short: "Take a degraded run as the new normal for its script and input", Args: cobra.ExactArgs(1)}
	command.RunE = flags.withGlovebox(func(ctx context.Context, box *glovebox.Glovebox, words []string) error {
		if err := box.Profile().Policy.Require(safety.Automation, "runs accept"); err != nil {
			return err
		}
		index := box.Parts().RunIndex
		record, err := index.Find(ctx, operator(box), words[0])
		if err == nil {
			err = index.Accept(ctx, record)
		}
		if err != nil {
			return err
		}
		return printValue("json", map[string]string{"accepted": record.ID, "script": record.Name})
	})
	return command
}

func exportRunCommand(flags *sharedFlags) *cobra.Command {
	var formatName string
	command := &cobra.Command{Use: "export RUN_ID", Short: "Write all of a run's rows, or its result", Args: cobra.ExactArgs(1)}
	addFormatFlag(command, &formatName, format.Names[0])
	to := command.Flags().String("to", "", "write a file in `FOLDER`, and print its path; by default the profile's output_dir, or else - for standard output")
	command.RunE = flags.withGlovebox(func(ctx context.Context, box *glovebox.Glovebox, words []string) error {
		if _, err := format.NewWriter(io.Discard, formatName); err != nil {
			return withUsageStatus(err)
		}
		record, err := box.Parts().RunIndex.Find(ctx, operator(box), words[0])
		if err != nil {
			return err
		}
		outcome, err := record.Outcome(ctx)
		if err != nil {
			return err
		}
		if record.Status != store.Completed {
			fmt.Fprintf(os.Stderr, "incomplete: the run's status is %s\n", record.Status)
		}
		for _, note := range outcome.Incomplete {
			fmt.Fprintln(os.Stderr, "incomplete:", format.Printable(note))
		}
		if record.Status == store.Completed {
			for _, reason := range outcome.Health.Reasons {
				fmt.Fprintln(os.Stderr, "degraded:", format.Printable(reason))
			}
		}
		if err := exportRun(ctx, record, formatName, cmp.Or(*to, box.Profile().OutputDir, "-")); err != nil {
			return err
		}
		return outcome.LacksRows()
	})
	return command
}

// exportRun writes a file in folder and prints its path; the folder "-" is standard output.
func exportRun(ctx context.Context, record history.Record, formatName, folder string) error {
	if folder == "-" {
		return outputError(record.Export(ctx, os.Stdout, formatName))
	}
	content, writer := io.Pipe()
	defer content.Close()
	go func() { writer.CloseWithError(record.Export(ctx, writer, formatName)) }()
	extension, _ := format.FileType(formatName)
	path, err := store.WriteNew(folder, record.ID+extension, content)
	if err == nil {
		_, err = fmt.Println(path)
	}
	return err
}

func replayCommand(flags *sharedFlags) *cobra.Command {
	var run runFlags
	command := &cobra.Command{
		Use:     "replay RUN_ID [FILE]",
		Short:   "Run a run again from its journal, with no browser and no network; FILE is edited code",
		Example: "  glovebox replay run_4x7k2m9q1z3b\n  glovebox replay run_4x7k2m9q1z3b prices.js --format table",
		Args:    cobra.RangeArgs(1, 2),
	}
	run.addOutputTo(command)
	command.RunE = func(command *cobra.Command, words []string) error {
		ctx := command.Context()
		var comparison *runs.Comparison
		defer func() {
			if comparison != nil {
				fmt.Fprintln(os.Stderr, "replay:", comparison)
			}
		}()
		return run.print(flags, func(box *glovebox.Glovebox, job runs.Job) (report *runs.Report, err error) {
			if len(words) == 2 {
				if job.Source, err = readSource(ctx, words[1]); err != nil {
					return nil, withUsageStatus(err)
				}
			}
			recorded, err := box.Parts().RunIndex.Find(ctx, operator(box), words[0])
			if err == nil {
				report, comparison, err = box.Parts().Executor.Replay(ctx, operator(box), recorded, job)
			}
			return report, err
		})
	}
	return command
}
