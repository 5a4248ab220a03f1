package demo

import (
	"context"
	_ "embed"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/dustin/go-humanize"

	"glovebox"
	"glovebox/guests"
	"glovebox/internal/format"
	"glovebox/internal/runs"
	"glovebox/runtime"
	"glovebox/runtime/fault"
)

//go:embed products.js
var productsGuest string

// step is one part of the tour: a guest, and how its run must end.
type step struct {
	title, code string
	stoppedBy   fault.Code // empty if it must complete
	dryRun      bool
	limits      runtime.Limits
}

var tour = []step{
	{title: "A guest pages through the shop in real Chrome", code: productsGuest},
	{title: "A dry run: a guest submits a form, and the shop never hears of it", dryRun: true, code: `await page.goto(input.shop);
await page.getByLabel("Hear of new stock").fill("me@example.com");
await page.getByRole("button", { name: "Subscribe" }).click();
return { subscribers: await (await fetch(input.shop + "/api/subscribers")).json() };`},
	{title: "A guest tries to type into a password field", stoppedBy: fault.Denied, code: `await page.goto(input.shop + "/account.html");
await page.getByLabel("Password").fill("correct horse");`},
	{title: "A guest tries to open a bank (a made-up name, refused before any lookup)", stoppedBy: fault.Denied,
		code: `await page.goto(input.shop.replace("127.0.0.1", "glovebox-demo.bank"));`},
	{title: "A guest loops forever, and tries to catch being stopped", stoppedBy: fault.OutOfFuel, code: `for (;;) try { for (;;) {} } catch {}`,
		limits: runtime.Limits{FuelBurst: 1_000_000_000}}, // the default would keep the reader waiting
}

// Tour runs each guest against the shop at shopURL and prints what happened.
// It fails if one that should be stopped is not.
func Tour(ctx context.Context, out io.Writer, box *glovebox.Glovebox, shopURL string) error {
	input, err := json.Marshal(map[string]string{"shop": shopURL})
	if err != nil {
		return err
	}
	fmt.Fprintf(out, "The demo shop is at %s.\n", shopURL)
	for number, step := range tour {
		fmt.Fprintf(out, "\n%d. %s\n\n%s\n\n", number+1, step.title, indent(step.code, "   │ "))
		source := guests.Source{Name: "demo.js", Language: "js", Code: []byte(step.code)}
		report := box.Parts().Executor.Execute(ctx, "demo", runs.Job{Source: source, Input: input, DryRun: step.dryRun, Limits: step.limits})
		outcome, err := step.describe(report)
		if err != nil {
			return err
		}
		fmt.Fprintf(out, "%s\n   Fuel %s, memory %s, %d host calls, %.0f ms\n", indent(outcome, "   "),
			humanize.Comma(int64(report.FuelUsed)), humanize.IBytes(report.PeakMemory), report.HostCalls, report.DurationMS)
	}
	fmt.Fprintln(out, "\nNext, `glovebox init` gives this to your agent, and `glovebox run FILE` runs a script of your own.")
	return nil
}

func (s step) describe(report *runs.Report) (string, error) {
	switch {
	case report.Error != nil && report.Error.Code == s.stoppedBy:
		return fmt.Sprintf("Stopped. %s: %s", report.Error.Code, report.Error.Message), nil
	case report.Error != nil:
		return "", report.Error
	case s.stoppedBy != "":
		return "", fault.New(fault.Internal, "the guest should have ended with %s, and it completed", s.stoppedBy).Try("Report this as a bug.")
	}
	var table strings.Builder
	writer, err := format.NewWriter(&table, "table")
	if err == nil {
		err = errors.Join(writer.Value(report.Result), writer.Close())
	}
	if report.DryRun != nil {
		table.WriteString("\n" + report.DryRun.Describe())
	}
	return table.String(), err
}

func indent(text, margin string) string {
	return margin + strings.ReplaceAll(strings.TrimRight(text, "\n"), "\n", "\n"+margin)
}
