package main

import (
	"cmp"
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
			command.RunE = func(*cobra.Command, []string) error { return listArtifacts(flags, formatName) }
			addFormatFlag(command, &formatName, "table")
			return command
		}, "artifacts")
		list.Example = "  glovebox artifacts\n  glovebox artifacts export invoice.pdf --to ~/Documents"
		export := &cobra.Command{
			Use:   "export NAME...",
			Short: "Copy artifacts out, never overwriting, and print their paths",
			Args:  cobra.MinimumNArgs(1),
			RunE:  func(_ *cobra.Command, names []string) error { return exportArtifacts(flags, names, folder) },
		}
		export.Flags().StringVar(&folder, "to", "", "the `FOLDER`; by default the profile's output_dir, or else the working folder")
		list.AddCommand(export)
		return list
	})
}

func listArtifacts(flags *sharedFlags, formatName string) error {
	profile, err := flags.loadProfile()
	if err != nil {
		return err
	}
	db := newDatabase()
	defer db.Close()
	artifacts, err := hostfuncs.ArtifactsOf(db, profile).List()
	if err != nil {
		return err
	}
	if len(artifacts) == 0 {
		fmt.Fprintf(os.Stderr, "note: the profile %q has no artifacts. Each profile has its own.\n", profile.Name)
	}
	return printValue(formatName, artifacts)
}

func exportArtifacts(flags *sharedFlags, names []string, folder string) error {
	profile, err := flags.loadProfile()
	if err != nil {
		return err
	}
	db := newDatabase()
	defer db.Close()
	artifacts := hostfuncs.ArtifactsOf(db, profile)
	for _, name := range names {
		path, err := artifacts.Export(name, cmp.Or(folder, profile.OutputDir, "."))
		if err != nil {
			return err
		}
		fmt.Println(path)
	}
	return nil
}
