package main

import (
	"cmp"
	"fmt"

	"github.com/spf13/cobra"

	"glovebox/hostfuncs"
)

func init() {
	register(func(flags *sharedFlags) *cobra.Command {
		var formatName, folder string
		list := &cobra.Command{
			Use:     "artifacts",
			Short:   "List the profile's stored downloads, PDFs and long reports",
			Example: "  glovebox artifacts\n  glovebox artifacts export invoice.pdf --to ~/Documents",
			Args:    cobra.NoArgs,
			RunE:    func(*cobra.Command, []string) error { return listArtifacts(flags, formatName) },
		}
		addFormatFlag(list, &formatName, "table")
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
