package hostfuncs

import (
	"cmp"
	"context"
	"encoding/base64"
	"encoding/json"
	"strings"
	"sync/atomic"
	"time"

	"glovebox/guests"
	"glovebox/guests/js"
	"glovebox/hostfuncs/internal/arguments"
	"glovebox/hostfuncs/internal/fit"
	"glovebox/internal/runs"
	"glovebox/internal/runs/sandbox"
	"glovebox/runtime"
	"glovebox/runtime/fault"
)

func init() {
	declare(Operation{
		Name: "run_code",
		Description: "Run a sandboxed script; best for multi-step work and scraping. JS/TS is an async function body (return the result), or a whole " +
			"Playwright script or test file. Globals: `page`, `expect` (Playwright's), `page.extract(css, {name: 'h2', link: 'a@href'})`, " +
			"`browser.open(url)`, `fetch`, `parseHTML(html, url).querySelectorAll`, `crawl(urls, ({url, doc, enqueue}) => …)`, " +
			"`emit(row)`, `input`. No npm packages, host files or env. Mocking routes, `exposeFunction` and cookie values need the permission `full`. Returns a report.",
		Details: "A failed run is an error whose text is the code and then the report. A run that takes more than 45 s answers " +
			"`running` with its `run_id` and goes on. A report that is too long for a reply keeps its status, error, `row_count` " +
			"and first rows, and `artifact` names the file that holds all of it. With `dry_run` no write is sent and nothing lasting changes, " +
			"and the report's `dry_run` lists the writes, hosts and secrets, with the `meta` that admits them.",
		Listing: Code,
		Acts:    true,
		Result:  fit.Report{},
	}, runCode)
}

type sourceArgs struct {
	Code     string `json:"code,omitempty"`
	WASM     string `json:"wasm,omitempty" jsonschema:"Base64 module, instead of code"`
	Language string `json:"language,omitempty" enum:"js,ts,go,query"`
}

type runCodeArgs struct {
	sourceArgs
	Input   json.RawMessage `json:"input,omitempty" type:"object"`
	Session string          `json:"session,omitempty"`
	Limits  limitsArgs      `json:"limits,omitzero" jsonschema:"Lower only"`
	DryRun  bool            `json:"dry_run,omitempty" jsonschema:"List writes, send none"`
}

// limitsArgs spells limits as a profile does.
type limitsArgs struct {
	Fuel      uint64   `json:"fuel,omitempty"`
	FuelBurst uint64   `json:"fuel_burst,omitempty"`
	Memory    quantity `json:"memory,omitempty" type:"string" jsonschema:"32MiB"`
	Timeout   quantity `json:"timeout,omitempty" type:"string" jsonschema:"30s"`
}

// quantity is an amount with a unit, or a bare JSON number.
type quantity string

func (q *quantity) UnmarshalJSON(raw []byte) error {
	if json.Unmarshal(raw, (*string)(q)) != nil {
		*q = quantity(raw)
	}
	return nil
}

func (l limitsArgs) parse() (runtime.Limits, error) {
	memory, ok := runtime.ParseSize(string(cmp.Or(l.Memory, "0")))
	if !ok {
		return runtime.Limits{}, fault.New(fault.Invalid, "limits.memory: got %.40q, want a size", l.Memory).Try(`Write it like "32MiB".`)
	}
	timeout, err := time.ParseDuration(string(cmp.Or(l.Timeout, "0")))
	if err != nil || timeout < 0 {
		return runtime.Limits{}, fault.New(fault.Invalid, "limits.timeout: got %.40q, want a duration with its unit", l.Timeout).Try(`Write it like "30s" or "500ms".`)
	}
	return runtime.Limits{Fuel: l.Fuel, FuelBurst: l.FuelBurst, Memory: memory, Timeout: timeout}, nil
}

func (args sourceArgs) source() (guests.Source, error) {
	if (args.Code == "") == (args.WASM == "") {
		return guests.Source{}, fault.New(fault.Invalid, "give exactly one of code and wasm").Try(`Pass, for example, {"code": "return 1 + 1"}.`)
	}
	if args.Code != "" {
		language := cmp.Or(args.Language, "js")
		if args.Language == "" && js.HasTypes([]byte(args.Code)) {
			language = "ts"
		}
		return guests.Source{Name: "script." + language, Language: language, Code: []byte(args.Code)}, nil
	}
	module, err := base64.StdEncoding.DecodeString(args.WASM)
	if err != nil {
		return guests.Source{}, fault.New(fault.Invalid, "wasm is not base64: %v", err).Try("Encode the module's bytes as standard base64.")
	}
	return guests.Source{Name: "module.wasm", Language: "wasm", Code: module}, nil
}

func runCode(ctx context.Context, c *call, args runCodeArgs) (any, error) {
	source, err := args.source()
	if err != nil {
		return nil, err
	}
	limits, err := args.Limits.parse()
	if err != nil {
		return nil, err
	}
	return runOrDetach(ctx, c, runs.Job{Source: source, Input: arguments.OrNil(args.Input), Session: c.sessionNamed(args.Session), Limits: limits, DryRun: args.DryRun})
}

const seeFailure = "get_run_report has the page as it was at the failure."

// runOrDetach waits for a run as long as clients wait for a tool. After that
// the run goes on alone, and the answer is its id.
func runOrDetach(ctx context.Context, c *call, job runs.Job) (any, error) {
	rows := &fit.ReportWriter{Files: c.files(), Room: c.budget() - len(seeFailure) - len(`,"next":""`)}
	job.Emit = rows.Add
	job.AtEnd = true
	job.Agent = c.agent
	executor := c.parts.Executor
	var report *fit.Report
	var abandoned atomic.Bool // the caller will hear neither the report nor the run's id
	run, err := executor.Start(c.Client, job, func(run *runs.Run, whole *runs.Report) {
		defer rows.Close()
		c.mark.Narrow(run.OutputMark())
		report = rows.Finish(run.ID()+".json", whole)
		if run.Pages.Captured() {
			report.Next = strings.TrimSpace(seeFailure + " " + report.Next)
		}
		if !abandoned.Load() && whole.Status != sandbox.Interrupted {
			executor.Delivered(whole)
		}
	})
	switch {
	case err != nil:
		return nil, err
	case run.Wait(ctx, c.dispatcher.maxWait, c.Progress):
		c.pageText = run.HasPageText()
		return report, nil
	case ctx.Err() == nil || isOverdue(ctx):
		return statusOf(c, run.Summary()), nil
	}
	abandoned.Store(true)
	run.Stop(context.Canceled)
	<-run.Done() // so that the caller's next call finds the session free
	return nil, ctx.Err()
}
