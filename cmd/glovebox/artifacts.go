package main

import (
	"cmp"
	"context"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"glovebox/hostfuncs"
)

func init() {
	register(func(flags *sharedFlags) *cobra.Command {
		var folder string
		list := alsoAsList(func(use string) *cobra.Command {
			var formatName string
			command := &cobra.Command{Use: use, Short: "List the profile's stored downloads, PDFs and long reports", Args: cobra.NoArgs}
			command.RunE = flags.withDispatcher(func(_ context.Context, dispatcher *hostfuncs.Dispatcher, _ []string) error {
				artifacts, err := hostfuncs.ArtifactsOf(dispatcher.DB, dispatcher.CurrentProfile()).List()
				if err != nil {
					return err
				}
				if len(artifacts) == 0 {
					fmt.Fprintf(os.Stderr, "note: the profile %q has no artifacts. Each profile has its own.\n", dispatcher.CurrentProfile().Name)
				}
				return printValue(formatName, artifacts)
			})
			addFormatFlag(command, &formatName, "table")
			return command
		}, "artifacts")
		list.Example = "  glovebox artifacts\n  glovebox artifacts export invoice.pdf --to ~/Documents"
		export := &cobra.Command{
			Use:   "export NAME...",
			Short: "Copy artifacts out, never overwriting, and print their paths",
			Args:  cobra.MinimumNArgs(1),
			RunE: flags.withDispatcher(func(_ context.Context, dispatcher *hostfuncs.Dispatcher, names []string) error {
				return exportArtifacts(dispatcher, names, folder)
			}),
		}
		export.Flags().StringVar(&folder, "to", "", "the `FOLDER`; by default the profile's output_dir, or else the working folder")
		list.AddCommand(export)
		return list
	})
}

func exportArtifacts(dispatcher *hostfuncs.Dispatcher, names []string, folder string) error {
	profile := dispatcher.CurrentProfile()
	artifacts := hostfuncs.ArtifactsOf(dispatcher.DB, profile)
	for _, name := range names {
		path, err := artifacts.Export(name, cmp.Or(folder, profile.OutputDir, "."))
		if err != nil {
			return err
		}
		fmt.Println(path)
	}
	return nil
}
