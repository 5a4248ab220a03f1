package main

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"glovebox/configs"
	"glovebox/runtime/fault"
	"glovebox/safety/audit"
)

func init() { register(auditCommand) }

// auditFilter selects entries. A zero field selects all.
type auditFilter struct {
	profile, session, run string
	refused               bool
	since                 time.Duration
	last                  uint
}

func auditCommand(flags *sharedFlags) *cobra.Command {
	var filter auditFilter
	var formatName string
	command := &cobra.Command{
		Use:     "audit",
		Short:   "Print the log of actions and refusals, oldest first: all, or those of --profile",
		Example: "  glovebox audit --refused --since 1h\n  glovebox audit --run run_4x7k2m9q1z3b --last 0 --format csv",
		Args:    cobra.NoArgs,
		// It loads no profile: the log must be readable while the config is broken.
		RunE: func(*cobra.Command, []string) error {
			filter.profile = flags.Profile
			entries, err := filter.read(configs.Home().Audit())
			if err != nil {
				return err
			}
			if formatName == "table" {
				return printValue(formatName, auditTable(entries))
			}
			return printValue(formatName, entries)
		},
	}
	command.Flags().BoolVar(&filter.refused, "refused", false, "only what was denied or throttled")
	command.Flags().StringVar(&filter.session, "session", "", "only the session `NAME`")
	command.Flags().StringVar(&filter.run, "run", "", "only the run `RUN_ID`")
	command.Flags().DurationVar(&filter.since, "since", 0, "only the last `DURATION`, such as 90m")
	command.Flags().UintVar(&filter.last, "last", 100, "only the last `N` entries; 0 for all")
	addFormatFlag(command, &formatName, "table")
	return command
}

func (f auditFilter) read(dir string) ([]audit.Entry, error) {
	if f.since < 0 {
		return nil, fault.New(fault.Invalid, "--since: got %v, want a length of time", f.since).Try("Leave out the minus sign.")
	}
	entries := []audit.Entry{}
	for entry, err := range audit.Read(dir) {
		if err != nil {
			return nil, fault.New(fault.NotFound, "cannot read the audit log: %v", err).Try("Check the folder's permissions.")
		}
		if f.selects(entry) {
			if entries = append(entries, entry); uint(len(entries)) == f.last {
				break
			}
		}
	}
	slices.Reverse(entries)
	return entries, nil
}

func (f auditFilter) selects(e audit.Entry) bool {
	return cmp.Or(f.profile, e.Profile) == e.Profile && cmp.Or(f.session, e.Session) == e.Session && cmp.Or(f.run, e.Run) == e.Run &&
		(!f.refused || e.Refused()) &&
		(f.since == 0 || time.Since(e.Time) <= f.since)
}

// auditRow is as much of an entry as fits a terminal.
type auditRow struct {
	Time      string `json:"time"`
	Session   string `json:"session"`
	Operation string `json:"operation"`
	Target    string `json:"target"`
	Outcome   string `json:"outcome"`
	Message   string `json:"message"`
}

func auditTable(entries []audit.Entry) []auditRow {
	rows := make([]auditRow, len(entries))
	for i, e := range entries {
		rows[i] = auditRow{e.Time.Local().Format(time.DateTime), e.Session, e.Operation, e.Target, e.Outcome, e.Message}
		if e.By != "" {
			rows[i].Message = strings.TrimSpace(e.Decision + " by " + e.By)
		}
	}
	return rows
}
