package main

import (
	"context"
	"fmt"
	"os"
	"os/user"
	"time"

	"github.com/spf13/cobra"

	"glovebox"
	"glovebox/internal/approvals"
	"glovebox/internal/store"
	"glovebox/runtime/fault"
)

// These commands call no operation, since an agent can call any that exists.
func init() {
	register(func(flags *sharedFlags) *cobra.Command {
		list := withListSubcommand(func(use string) *cobra.Command { return listApprovalsCommand(flags, use) }, "approvals")
		list.Example = "  glovebox approvals show ask_4x7k2m9q1z --picture page.jpg\n  glovebox approvals allow ask_4x7k2m9q1z\n  glovebox approvals deny ask_4x7k2m9q1z"
		list.AddCommand(showApprovalCommand(flags), allowCommand(flags), denyCommand(flags), grantsCommand(flags), revokeCommand(flags))
		return list
	})
}

// approvalRow is as much of an approval as fits a terminal.
type approvalRow struct {
	ID      string           `json:"id"`
	Status  approvals.Status `json:"status"`
	Script  string           `json:"script"`
	Method  string           `json:"method"`
	URL     string           `json:"url"`
	Bytes   int              `json:"bytes"`
	Expires string           `json:"expires"`
}

func listApprovalsCommand(flags *sharedFlags, use string) *cobra.Command {
	var formatName string
	command := &cobra.Command{Use: use, Short: "List the writes that wait for your approval: all, or those of --profile", Args: cobra.NoArgs}
	ended := command.Flags().Bool("all", false, "also those that no longer wait")
	addFormatFlag(command, &formatName, "table")
	command.RunE = flags.withGlovebox(func(ctx context.Context, box *glovebox.Glovebox, _ []string) error {
		list, err := box.Parts().Approvals.List(ctx, approvals.Filter{Profile: flags.Profile, Ended: *ended})
		if err != nil {
			return err
		}
		if formatName != "table" {
			return printValue(formatName, list)
		}
		rows := make([]approvalRow, len(list))
		for i, a := range list {
			shown := a.Visible()
			rows[i] = approvalRow{a.ID, a.Status, shown.Script.String(), shown.Method, shown.URL, a.BodySize, a.ExpiresAt.Local().Format(time.DateTime)}
		}
		if len(rows) > 0 {
			defer fmt.Fprintf(os.Stderr, "`%s` shows one whole.\n", flags.commandText("approvals", "show", "ID"))
		}
		return printValue(formatName, rows)
	})
	return command
}

func showApprovalCommand(flags *sharedFlags) *cobra.Command {
	command := &cobra.Command{Use: "show ID", Short: "Show a write: its script, step, address and masked body", Args: cobra.ExactArgs(1)}
	whole := command.Flags().Bool("body", false, "also print all of the body, as it is encoded")
	picture := command.Flags().String("picture", "", "save the picture of the page as the JPEG `FILE`")
	command.RunE = flags.withGlovebox(func(ctx context.Context, box *glovebox.Glovebox, words []string) error {
		approval, err := box.Parts().Approvals.Get(ctx, words[0])
		if err != nil {
			return err
		}
		fmt.Println(flags.describeApproval(approval))
		if *whole {
			fmt.Printf("\nThe body:\n%s\n", approvals.Visible(approval.Body))
		}
		if *picture == "" {
			return nil
		}
		if len(approval.Picture) == 0 {
			return fault.New(fault.NotFound, "%s has no picture", approval.ID).Try("A write by fetch or by a worker has no page, and a page may not answer in time.")
		}
		if err := os.WriteFile(*picture, approval.Picture, 0o600); err != nil {
			return fault.New(fault.Invalid, "cannot save the picture: %v", err).Try("Give --picture a file that you may write.")
		}
		return nil
	})
	return command
}

// describeApproval shows a write and, if it waits, the commands that answer.
func (f *sharedFlags) describeApproval(a approvals.Approval) string {
	if a.Status != store.Waiting {
		return fmt.Sprintf("%s no longer waits: %s.\n\n%s", a.ID, a.Ending(), a.Describe())
	}
	text := fmt.Sprintf("A write waits for your approval until %s.\n\n%s", a.ExpiresAt.Local().Format(time.TimeOnly), a.Describe())
	offer := func(meaning string, words ...string) {
		text += fmt.Sprintf("\n  %s  # %s", f.commandText(append([]string{"approvals"}, words...)...), meaning)
	}
	if len(a.Picture) > 0 {
		offer("see all of the body, and the page", "show", a.ID, "--body", "--picture", "page.jpg")
	} else if a.Body != "" {
		offer("see all of the body", "show", a.ID, "--body")
	}
	offer("send it, once", "allow", a.ID)
	if a.CanGrant() {
		offer("and let this version send any "+a.Visible().Kind, "allow", a.ID, "--kind")
	}
	offer("refuse it", "deny", a.ID)
	return text
}

func allowCommand(flags *sharedFlags) *cobra.Command {
	command := &cobra.Command{Use: "allow ID", Short: "Send a write that waits", Args: cobra.ExactArgs(1)}
	kind := command.Flags().Bool("kind", false, "also allow every write of its kind by this version of the script")
	command.RunE = flags.withGlovebox(func(ctx context.Context, box *glovebox.Glovebox, words []string) error {
		if *kind {
			return answer(ctx, box, words[0], approvals.AllowKind)
		}
		return answer(ctx, box, words[0], approvals.AllowOnce)
	})
	return command
}

func denyCommand(flags *sharedFlags) *cobra.Command {
	command := &cobra.Command{Use: "deny ID", Short: "Refuse a write that waits", Args: cobra.ExactArgs(1)}
	command.RunE = flags.withGlovebox(func(ctx context.Context, box *glovebox.Glovebox, words []string) error {
		return answer(ctx, box, words[0], approvals.Refuse)
	})
	return command
}

func answer(ctx context.Context, box *glovebox.Glovebox, id string, status approvals.Status) error {
	desk := box.Parts().Approvals
	approval, err := desk.Get(ctx, id)
	if err == nil {
		err = desk.Answer(ctx, id, status, person())
	}
	if err == nil {
		shown := approval.Visible()
		fmt.Printf("%s: %s %s\n", status, shown.Method, shown.URL)
	}
	return err
}

// person names who is at the command line, for the audit log.
func person() string {
	name := "unknown"
	if current, err := user.Current(); err == nil {
		name = current.Username
	}
	machine, _ := os.Hostname() // the name alone will do
	return fmt.Sprintf("cli:%s@%s", name, machine)
}

func grantsCommand(flags *sharedFlags) *cobra.Command {
	var formatName string
	command := &cobra.Command{Use: "grants", Short: "List the kinds of write that you have allowed: all, or those of --profile", Args: cobra.NoArgs}
	addFormatFlag(command, &formatName, "table")
	command.RunE = flags.withGlovebox(func(ctx context.Context, box *glovebox.Glovebox, _ []string) error {
		grants, err := box.Parts().Approvals.Grants(ctx, flags.Profile)
		if err != nil {
			return err
		}
		if formatName != "table" {
			return printValue(formatName, grants)
		}
		type row struct {
			ID        string `json:"id"`
			Profile   string `json:"profile"`
			Script    string `json:"script"`
			Kind      string `json:"kind"`
			GrantedBy string `json:"granted_by"`
		}
		rows := make([]row, len(grants))
		for i, g := range grants {
			rows[i] = row{g.ID, g.Profile, approvals.Visible(g.Script.String()), approvals.Visible(g.Kind), g.GrantedBy}
		}
		return printValue(formatName, rows)
	})
	return command
}

func revokeCommand(flags *sharedFlags) *cobra.Command {
	command := &cobra.Command{Use: "revoke GRANT_ID", Short: "Have a kind of write ask again", Args: cobra.ExactArgs(1)}
	command.RunE = flags.withGlovebox(func(ctx context.Context, box *glovebox.Glovebox, words []string) error {
		return box.Parts().Approvals.Revoke(ctx, words[0], person())
	})
	return command
}
