package main

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"glovebox"
	"glovebox/guests"
	"glovebox/internal/format"
	"glovebox/internal/runs"
	"glovebox/internal/store"
	"glovebox/runtime/fault"
)

// metaSuffix names the file beside a script that holds the meta which its code does not.
const metaSuffix = ".meta.json"

func withoutExtension(path string) string { return strings.TrimSuffix(path, filepath.Ext(path)) }

func saveCommand(flags *sharedFlags) *cobra.Command {
	command := &cobra.Command{Use: "save [NAME] FILE", Short: "Compile a guest and save it as a new version; - reads JS from standard input", Args: cobra.RangeArgs(1, 2)}
	meta := command.Flags().String("meta", "", "keys that replace those of the code's meta: `JSON`, or @FILE")
	dryRun := command.Flags().String("from-dry-run", "", "in place of FILE, save the code of the dry run `RUN_ID`, held to the hosts and writes that it showed")
	return flags.printResultOf(command, "save_script", func(words []string) (arguments, error) {
		if words[0] == "-" {
			return nil, fault.New(fault.Invalid, "a script from standard input needs a name").Try("Use `glovebox scripts save NAME -`.")
		}
		args := arguments{"name": words[0], "from_dry_run": *dryRun}
		var err error
		switch {
		case *dryRun == "":
			args, err = scriptFile(command.Context(), words[len(words)-1])
		case len(words) == 2:
			return nil, fault.New(fault.Invalid, "--from-dry-run takes the place of FILE").Try("Give only the name.")
		}
		if err == nil && *meta != "" {
			args["meta"], err = format.ReadInput(*meta)
		}
		if err == nil && len(words) == 2 {
			args["name"] = words[0]
		}
		return args, err
	})
}

// scriptFile reads a file, and the meta beside it, as the arguments of save_script.
func scriptFile(ctx context.Context, path string) (arguments, error) {
	source, err := readSource(ctx, path)
	if err != nil {
		return nil, err
	}
	args := arguments{"name": strings.ToLower(withoutExtension(source.Name))}
	metaPath := withoutExtension(path) + metaSuffix
	if _, err := os.Stat(metaPath); err == nil {
		if args["meta"], err = format.ReadInput("@" + metaPath); err != nil {
			return nil, err
		}
	}
	if source.Language == "wasm" {
		args["wasm"] = source.Code
		return args, nil
	}
	text, err := source.Text()
	args["code"] = string(text)
	args["language"] = source.Language
	return args, err
}

func importCommand(flags *sharedFlags) *cobra.Command {
	return &cobra.Command{
		Use:   "import FILE|FOLDER...",
		Short: "Save guests under their file names, each with the NAME" + metaSuffix + " beside it",
		Args:  cobra.MinimumNArgs(1),
		RunE: flags.withGlovebox(func(ctx context.Context, box *glovebox.Glovebox, paths []string) error {
			files, err := guestsIn(paths)
			if err != nil {
				return withUsageStatus(err)
			}
			for _, file := range files {
				args, err := scriptFile(ctx, file)
				if err != nil {
					return withUsageStatus(err)
				}
				saved, err := flags.callOperation(ctx, box, "save_script", args)
				if err != nil {
					fmt.Fprintf(os.Stderr, "The import stopped at %s.\n", format.Printable(file))
					return err
				}
				fmt.Printf("%s\n", saved)
			}
			return nil
		}),
	}
}

// guestsIn replaces each folder by the guests in it.
func guestsIn(paths []string) (files []string, err error) {
	for _, path := range paths {
		entries, err := os.ReadDir(path)
		if err != nil {
			files = append(files, path) // reading it says what is wrong
			continue
		}
		before := len(files)
		for _, entry := range entries {
			if _, err := guests.LanguageOf(entry.Name()); err == nil && !entry.IsDir() && !strings.HasSuffix(entry.Name(), ".d.ts") {
				files = append(files, filepath.Join(path, entry.Name()))
			}
		}
		if len(files) == before {
			return nil, fault.New(fault.NotFound, "%s holds no guest", path).Try("Name a folder with .js, .ts, .go, .wasm or .sql files.")
		}
	}
	return files, nil
}

func exportScriptsCommand(flags *sharedFlags) *cobra.Command {
	command := &cobra.Command{Use: "export [NAME...]", Short: "Write scripts, or all of them, as files that import reads; print their paths"}
	folder := command.Flags().String("to", ".", "the `FOLDER`")
	force := command.Flags().Bool("force", false, "overwrite files that differ")
	version := addVersionFlag(command)
	command.RunE = flags.withGlovebox(func(ctx context.Context, box *glovebox.Glovebox, names []string) error {
		if len(names) == 0 {
			all, err := box.Parts().DB.Scripts(ctx, "")
			if err != nil {
				return err
			}
			for _, script := range all {
				names = append(names, script.Name)
			}
		}
		for _, name := range names {
			script, err := box.Parts().Scripts.Get(ctx, "", name, int(*version))
			if err == nil {
				err = exportScript(ctx, box, script, *folder, *force)
			}
			if err != nil {
				return err
			}
		}
		return nil
	})
	return command
}

func exportScript(ctx context.Context, box *glovebox.Glovebox, script *store.Script, folder string, force bool) error {
	source := runs.JobFor(script).Source
	changes, err := box.Parts().Scripts.GivenMeta(ctx, script)
	if err != nil {
		return err
	}
	if err := writeExport(filepath.Join(folder, source.Name), source.Code, force); err != nil {
		return err
	}
	metaPath := filepath.Join(folder, script.Name+metaSuffix)
	if _, absent := os.Stat(metaPath); absent != nil && len(changes) == 0 {
		return nil
	}
	text, err := json.MarshalIndent(changes, "", "  ")
	if err != nil {
		return err
	}
	return writeExport(metaPath, append(text, '\n'), force)
}

func writeExport(path string, content []byte, force bool) error {
	if old, err := os.ReadFile(path); !force && !errors.Is(err, fs.ErrNotExist) && !bytes.Equal(old, content) {
		return fault.New(fault.Invalid, "%s exists, and differs", path).Try("Export to another folder with --to, or overwrite it with --force.")
	}
	if err := cmp.Or(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, content, 0o600)); err != nil {
		return fault.New(fault.Invalid, "%v", err).Try("Give --to a folder that you may write in.")
	}
	_, err := fmt.Println(path)
	return outputError(err)
}
