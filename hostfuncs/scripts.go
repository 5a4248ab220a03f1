package hostfuncs

import (
	"cmp"
	"context"
	"encoding/json"
	"time"

	"github.com/tidwall/gjson"

	"glovebox/hostfuncs/internal/arguments"
	"glovebox/hostfuncs/internal/fit"
	"glovebox/internal/runs"
	"glovebox/internal/scripts"
	"glovebox/runtime/fault"
	"glovebox/safety"
)

func init() {
	declare(Operation{
		Name:        "save_script",
		Description: "Save a script as a new version, to run again by name. It can then use `state`.",
		Details: "Saving compiles it, and runs none of it. `meta` has `description`, `input` and `output` (JSON Schemas), `allow` (hosts), `writes` (rules), " +
			"`state` (a saved sign-in) and `repeatable`; each key that is given replaces that of the code's own `export const meta`. " +
			"`from_session` names a session, such as `default`, whose browser tool calls become the code. " +
			"`from_dry_run` takes the code of a dry run, held to the `meta.allow` and `meta.writes` of its report.",
		Permission: safety.Automation,
		Listing:    Core,
	}, saveScript)
	declare(Operation{
		Name:        "list_scripts",
		Description: "List the saved scripts. Look here before working a task out again.",
		Listing:     Core,
		Guests:      true,
		Local:       true,
	}, listScripts)
	declare(Operation{
		Name:        "run_script",
		Description: "Run a saved script. Returns a report, as run_code does.",
		Details:     "It runs under the caller's profile, in a fresh session unless one is named.",
		Listing:     Core,
		Acts:        true,
		Result:      fit.Report{},
	}, runScript)
	declare(Operation{
		Name:        "describe_script",
		Description: "Give a saved script's meta, code and versions.",
		Guests:      true,
		Local:       true,
	}, describeScript)
	declare(Operation{
		Name:        "delete_script",
		Description: "Delete every version of a saved script, and its state.",
		Details:     "A script that a schedule runs is refused.",
		Permission:  safety.Automation,
	}, deleteScript)
	declare(Operation{
		Name:        "choose_candidate",
		Description: "Say which candidate of a saved script's not_found error is the element that it means. Later runs use it.",
		Permission:  safety.Automation,
	}, chooseCandidate)
}

type saveScriptArgs struct {
	Name string `json:"name"`
	sourceArgs
	FromSession scalar          `json:"from_session,omitempty" type:"string" jsonschema:"Save this session's steps"`
	FromDryRun  string          `json:"from_dry_run,omitempty" jsonschema:"A run_id"`
	Meta        json.RawMessage `json:"meta,omitempty" type:"object" jsonschema:"description, input and output schemas, allow"`
}

func authorOf(c *call) scripts.Author {
	return scripts.Author{Profile: c.profile, Owner: c.owner()}
}

func saveScript(ctx context.Context, c *call, args saveScriptArgs) (any, error) {
	if args.FromDryRun != "" {
		return saveDryRun(ctx, c, args)
	}
	if args.FromSession != "" {
		return saveSession(ctx, c, args)
	}
	source, err := args.source()
	if err != nil {
		return nil, err
	}
	return c.parts.Scripts.Save(ctx, authorOf(c), args.Name, source, arguments.OrNil(args.Meta))
}

func saveDryRun(ctx context.Context, c *call, args saveScriptArgs) (any, error) {
	if args.Code != "" || args.WASM != "" || args.FromSession != "" {
		return nil, fault.New(fault.Invalid, "from_dry_run takes the place of code, wasm and from_session").Try("Give only one of the four.")
	}
	record, err := c.parts.RunIndex.Find(ctx, c.requester(), args.FromDryRun)
	if err != nil {
		return nil, err
	}
	source, meta, err := runs.HeldTo(ctx, record, arguments.OrNil(args.Meta))
	if err != nil {
		return nil, err
	}
	return c.parts.Scripts.Save(ctx, authorOf(c), args.Name, source, meta)
}

func saveSession(ctx context.Context, c *call, args saveScriptArgs) (any, error) {
	if args.Code != "" || args.WASM != "" {
		return nil, fault.New(fault.Invalid, "from_session takes the place of code and wasm").Try("Give only one of the three.")
	}
	name := string(args.FromSession)
	if name == "true" {
		name = ""
	}
	s, err := c.session(name)
	if err != nil {
		return nil, err
	}
	return c.parts.Scripts.SaveRecording(ctx, authorOf(c), scripts.Recording{
		Name:        args.Name,
		Description: cmp.Or(gjson.GetBytes(args.Meta, "description").Str, "Repeats the steps of a session on "+time.Now().Format(time.DateOnly)),
		Steps:       s.StepLog.Steps(),
		Meta:        arguments.OrNil(args.Meta),
		Redactor:    s.Redactor(),
	})
}

func listScripts(ctx context.Context, c *call, _ struct{}) (any, error) {
	return c.parts.Scripts.List(ctx, c.owner())
}

type scriptArgs struct {
	Name    string `json:"name"`
	Version uint32 `json:"version,omitempty"`
}

func describeScript(ctx context.Context, c *call, args scriptArgs) (any, error) {
	return c.parts.Scripts.Describe(ctx, c.owner(), args.Name, int(args.Version))
}

type nameArgs struct {
	Name string `json:"name"`
}

func deleteScript(ctx context.Context, c *call, args nameArgs) (any, error) {
	return map[string]string{"deleted": args.Name}, c.parts.Scripts.Delete(ctx, c.owner(), args.Name)
}

type runScriptArgs struct {
	scriptArgs
	Input   json.RawMessage `json:"input,omitempty" type:"object"`
	Session string          `json:"session,omitempty"`
	DryRun  bool            `json:"dry_run,omitempty"`
}

func savedJob(ctx context.Context, c *call, name string, version uint32) (runs.Job, error) {
	script, err := c.parts.Scripts.Get(ctx, c.owner(), name, int(version))
	if err != nil {
		return runs.Job{}, err
	}
	return runs.JobFor(script), nil
}

func runScript(ctx context.Context, c *call, args runScriptArgs) (any, error) {
	job, err := savedJob(ctx, c, args.Name, args.Version)
	if err != nil {
		return nil, err
	}
	job.Input = arguments.OrNil(args.Input)
	job.Session = args.Session
	job.DryRun = args.DryRun
	return runOrDetach(ctx, c, job)
}

type chooseCandidateArgs struct {
	Name      string `json:"name" jsonschema:"The script"`
	Candidate string `json:"candidate" jsonschema:"An id from the error"`
}

func chooseCandidate(ctx context.Context, c *call, args chooseCandidateArgs) (any, error) {
	return c.parts.Scripts.ChooseCandidate(ctx, authorOf(c), args.Name, args.Candidate)
}
