package hostfuncs

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"sync"
	"time"

	"glovebox/guests"
	"glovebox/internal/assist"
	"glovebox/internal/runs"
	"glovebox/internal/trace"
	"glovebox/internal/trace/script"
	"glovebox/runtime"
	"glovebox/runtime/fault"
)

const (
	usualSources  = 5
	mostSources   = 20
	dryRunTimeout = 5 * time.Second
)

func init() {
	declare(Operation{
		Name:        "trace_source",
		Description: "Find where an element's value came from, and get a script that reads that source without rendering the page.",
		Details: "Returns `{sources, code}`, best first. A source has `kind` (rest, graphql, websocket, stream, state or html), `url`, `path`, `confidence`, " +
			"and `request` for browser_network. It is `confirmed` if the element changed with it in an offline copy of the page; otherwise `unconfirmed` says why not. " +
			"`code` is for run_code, and has been run against the captured data; `code_notes` say where it may read only a part, or holds a value that may expire. " +
			"With no source the answer has `unknown`. Without `target` it traces the last pick.",
		Guests: true, PageText: true,
	}, traceSource)
}

type traceArgs struct {
	Target        target   `json:"target,omitzero"`
	MinConfidence *float64 `json:"min_confidence,omitempty" jsonschema:"From 0 to 1; 0.5 by default"`
	Limit         uint32   `json:"limit,omitempty" jsonschema:"5 by default, and at most 20"`
	Direction     string   `json:"direction,omitempty" enum:"received,sent,both" jsonschema:"Search what the page received, which is the default, or what it sent"`
	inTab
}

type traced struct {
	Sources     []*trace.Source `json:"sources"`
	Unknown     string          `json:"unknown,omitempty"`     // why there are none
	Unconfirmed string          `json:"unconfirmed,omitempty"` // why none is confirmed
	Code        string          `json:"code,omitempty"`
	NoCode      string          `json:"no_code,omitempty"`      // why not
	NeedsChrome string          `json:"needs_chrome,omitempty"` // why the code loads the page
	CodeNotes   []string        `json:"code_notes,omitempty"`   // where the code may read only a part, or holds what may expire
	Incomplete  string          `json:"incomplete,omitempty"`
}

func (a traceArgs) options() (trace.Options, error) {
	options := trace.Options{
		MinConfidence: *cmp.Or(a.MinConfidence, new(assist.UsualConfidence)), Limit: int(cmp.Or(a.Limit, usualSources)),
		Sent: a.Direction == "sent" || a.Direction == "both", Received: a.Direction != "sent",
	}
	if options.MinConfidence < 0 || options.MinConfidence > 1 {
		return options, fault.New(fault.Invalid, "min_confidence: got %v, want 0 to 1", options.MinConfidence).Try("Give a fraction, such as 0.8.")
	}
	if options.Limit > mostSources {
		return options, fault.New(fault.Invalid, "limit: got %d, want at most %d", options.Limit, mostSources).Try("Ask for fewer sources.")
	}
	return options, nil
}

func traceSource(ctx context.Context, c *call, args traceArgs) (any, error) {
	options, err := args.options()
	if err != nil {
		return nil, err
	}
	evidence, err := findEvidence(ctx, c, args)
	if err != nil {
		return nil, err
	}
	// The check of the script needs the engine, whose first start takes as long as a load of the page.
	var engine sync.WaitGroup
	defer engine.Wait()
	engine.Go(func() { _, _ = c.parts.Executor.RunStubbed(ctx, c.Client, dryRun("return 0"), refuseCalls) })
	capture, closeCopy := trace.KeepLoader(evidence.Capture)
	defer closeCopy()
	sources, unconfirmed := trace.Trace(ctx, evidence.Element, capture, options)
	if ctx.Err() != nil {
		return nil, context.Cause(ctx)
	}
	result := traced{Sources: append([]*trace.Source{}, sources...), Unconfirmed: unconfirmed}
	if evidence.LostBodies > 0 {
		result.Incomplete = fmt.Sprintf("Chrome no longer holds the bodies of %d requests", evidence.LostBodies)
	}
	if len(result.Sources) == 0 {
		result.Unknown = fmt.Sprintf("The source is unknown: nothing captured holds this value with a confidence of %v. "+
			"The page may have had it in a script or in storage. Lower min_confidence to see weak matches.", options.MinConfidence)
		return result, nil
	}
	written, err := script.Write(ctx, evidence.Element, capture, result.Sources[0])
	if err == nil {
		err = checkScript(ctx, c, written)
	}
	if err != nil {
		result.NoCode = err.Error()
	} else {
		result.Code = written.Code
		result.NeedsChrome = written.NeedsChrome
		result.CodeNotes = written.Notes
	}
	return result, nil
}

// findEvidence is of the target or, without one, of the session's last pick.
func findEvidence(ctx context.Context, c *call, args traceArgs) (*assist.Evidence, error) {
	if len(args.Target.Steps) == 0 {
		s, err := c.session(args.Session)
		if err != nil {
			return nil, err
		}
		pick, err := c.parts.Picks.Last(s)
		if err != nil {
			return nil, err
		}
		c.noteReading(pick.Evidence.Element.URL)
		return pick.Evidence, c.policy.Visit(pick.Evidence.Element.URL).Err() // it may have narrowed since the pick
	}
	tab, err := findTab(ctx, c, args.inTab, targetTimeout, args.Target.Target)
	if err != nil {
		return nil, err
	}
	element, err := tab.Describe(ctx, args.Target.Target)
	if err != nil {
		return nil, err
	}
	return assist.GatherEvidence(ctx, tab, element)
}

func dryRun(code string) runs.Job {
	return runs.Job{
		Source: guests.Source{Name: "traced.js", Language: "js", Code: []byte(code)},
		Input:  []byte(script.DryRunInput),
		Limits: runtime.Limits{Timeout: dryRunTimeout},
	}
}

// checkScript runs a script's code against the captured data. It reaches nothing else.
func checkScript(ctx context.Context, c *call, written *script.Script) error {
	report, err := c.parts.Executor.RunStubbed(ctx, c.Client, dryRun(written.DryRunCode()), func(operation string, args json.RawMessage) (json.RawMessage, error) {
		answer, err := written.ServeCall(operation, args)
		if err != nil {
			return nil, err
		}
		if answer == nil {
			return refuseCalls(operation, args)
		}
		return marshal(answer)
	})
	if err != nil {
		return err
	}
	if report.Error != nil {
		err = errors.New(report.Error.Message) // its next step is for the author of a script
	} else {
		err = written.CheckResult(report.Result)
	}
	if err != nil {
		return fmt.Errorf("the script failed its check against the captured data: %w", err)
	}
	return nil
}

func refuseCalls(operation string, _ json.RawMessage) (json.RawMessage, error) {
	return nil, fmt.Errorf("it called %s", operation)
}
