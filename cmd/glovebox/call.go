package main

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"glovebox/cmd/glovebox/internal/daemon"
	"glovebox/configs"
	"glovebox/hostfuncs"
	"glovebox/internal/base/plainjson"
	"glovebox/internal/format"
	"glovebox/runtime/fault"
)

func init() {
	register(func(flags *sharedFlags) *cobra.Command {
		var stop bool
		var idle time.Duration
		command := &cobra.Command{
			Use:   "call OPERATION [JSON]",
			Short: "Perform one operation; sessions last between calls",
			Long: "Perform one operation, through a background server that starts on demand and goes when it is idle.\n" +
				"JSON may be @FILE, or - for standard input. GLOVEBOX_SESSION names the session. `glovebox help operations` lists them.",
			Example: "  glovebox call browser_navigate '{\"url\": \"https://example.com\"}'\n  glovebox call browser_click '{\"target\": \"@e1\"}'",
			Args: func(command *cobra.Command, args []string) error {
				if stop {
					return cobra.NoArgs(command, args)
				}
				return cobra.RangeArgs(1, 2)(command, args)
			},
			RunE: func(command *cobra.Command, args []string) error {
				profile, err := flags.loadProfile()
				if err != nil {
					return err
				}
				client, err := daemonClient(flags, profile, idle)
				if err != nil {
					return err
				}
				if stop {
					return client.Stop()
				}
				flags.warnIfNoneSelected(profile)
				defer flags.announceBackground(profile)()
				return call(command.Context(), flags, client, args)
			},
		}
		command.Flags().BoolVar(&stop, "stop", false, "stop the background server, and its sessions and runs")
		command.Flags().DurationVar(&idle, "idle", 10*time.Minute, "a server that this call starts ends after `DURATION` with no call, session or run")
		return command
	})
	register(func(flags *sharedFlags) *cobra.Command {
		return &cobra.Command{
			Use:    "background-server IDLE",
			Hidden: true,
			Args:   cobra.ExactArgs(1),
			RunE: func(command *cobra.Command, args []string) error {
				idle, err := time.ParseDuration(args[0])
				if err != nil {
					return usageError(command, err)
				}
				return serveInBackground(command.Context(), flags, idle)
			},
		}
	})
}

// daemonAddress differs for each policy, browser, database and version, so that
// no call is ever answered under other rules than its own.
func daemonAddress(profile *configs.Profile) daemon.Address {
	key := sha256.Sum256(fmt.Appendln(nil, profile.Fingerprint(), os.Getenv("GLOVEBOX_CHROME"), os.Getenv("GLOVEBOX_DATABASE_URL"), os.Getenv("GLOVEBOX_SIGN_IN_KEY"), buildVersion()))
	return daemon.Address{Dir: filepath.Join(configs.Home().Data, "servers"), Key: fmt.Sprintf("%x", key[:12])}
}

func daemonClient(flags *sharedFlags, profile *configs.Profile, idle time.Duration) (daemon.Client, error) {
	self, err := os.Executable()
	command := append([]string{self, "background-server", max(idle, time.Second).String()}, flags.asArguments()...)
	return daemon.Client{Address: daemonAddress(profile), Command: command}, err
}

func call(ctx context.Context, flags *sharedFlags, client daemon.Client, args []string) error {
	arguments, err := readArguments(ctx, strings.Join(args[1:], ""))
	if err != nil && args[0] == "help" && !strings.ContainsAny(args[1], "{@") {
		arguments = plainjson.Must(map[string]string{"topic": args[1]})
		err = nil
	}
	if err != nil {
		return withUsageStatus(err)
	}
	reply, err := client.Call(ctx, os.Getenv("GLOVEBOX_SESSION"), args[0], arguments)
	if err != nil {
		return err
	}
	if reply.Untrusted {
		defer fmt.Fprintln(os.Stderr, hostfuncs.UntrustedNotice)
	}
	if reply.Code != "" {
		fmt.Fprintln(os.Stderr, format.Printable(reply.Text))
		return exitError{status: statusOf(reply.Code)}
	}
	if reply.Image != nil {
		path, err := storePicture(flags, reply)
		if err != nil {
			return err
		}
		reply.Text = strings.TrimSpace(path + "\n" + reply.Text)
	}
	_, err = fmt.Println(format.Printable(reply.Text))
	return outputError(err)
}

// storePicture makes an artifact of a reply's picture, since a shell agent looks at one by its path.
func storePicture(flags *sharedFlags, reply hostfuncs.Reply) (path string, err error) {
	box, err := flags.open()
	if err != nil {
		return "", err
	}
	defer box.Close()
	files := artifactsOf(box, commandLine.Client)
	image, err := files.Put("screenshot."+strings.TrimPrefix(reply.MIME, "image/"), bytes.NewReader(reply.Image))
	if err != nil {
		return "", err
	}
	return files.Path(image.Name)
}

func readArguments(ctx context.Context, argument string) (json.RawMessage, error) {
	if strings.HasPrefix(argument, "@") {
		return format.ReadInput(argument)
	}
	text := []byte(argument)
	if argument == "-" {
		var err error
		if text, err = readStdin(ctx); err != nil {
			return nil, err
		}
	}
	if text = bytes.TrimSpace(bytes.TrimPrefix(text, []byte("\ufeff"))); len(text) == 0 {
		return nil, nil
	}
	if err := json.Unmarshal(text, new(json.RawMessage)); err != nil {
		return nil, fault.New(fault.Invalid, "the arguments are not JSON: %v", err).Try(`Put one object in single quotes, like '{"url": "https://example.com"}'.`)
	}
	return text, nil
}

func serveInBackground(ctx context.Context, flags *sharedFlags, idle time.Duration) error {
	profile, err := flags.loadProfile()
	if err != nil {
		return err
	}
	server, err := daemon.Listen(daemonAddress(profile))
	if server == nil {
		return err
	}
	defer server.Close()
	box := flags.openUnder(profile)
	defer box.Close()
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	watchProfile(ctx, box, func(changed *configs.Profile) {
		box.Reload(changed)
		// Calls now go to another server, so nobody could reach these sessions again.
		if changed.Fingerprint() != profile.Fingerprint() {
			stop()
		}
	})
	return server.Serve(ctx, box, idle)
}
