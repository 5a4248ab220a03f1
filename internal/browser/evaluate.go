package browser

import (
	"bytes"
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"strconv"
	"strings"
	"time"

	"github.com/go-rod/rod/lib/proto"

	"glovebox/internal/browser/devtools"
	"glovebox/internal/browser/page"
	"glovebox/internal/browser/step"
	"glovebox/runtime/fault"
	"glovebox/safety"
	"glovebox/safety/pagejs"
)

// Script is an agent's page JS: an expression, statements, or a function to call.
type Script struct {
	Code string
	Args []json.RawMessage
	// Target names a frame to run in, or an element to pass before Args; with All, a list of every match.
	Target Target
	All    bool

	// Typed says that Args and the result are the typed JSON of page/inline/encode.js, as the rest of the fields need.
	// Empty Code then gives its first argument.
	Typed    bool
	Handles  []Handle // those that Args number
	Keep     Keep
	Uncalled bool   // an expression that gives a function is the result
	Worker   string // to run in, in place of a frame

	purpose purpose
}

// Keep says that an object stays in the page, and that its handle is the result.
type Keep string

// What is kept.
const (
	KeepResult   Keep = "result"
	KeepProperty Keep = "property" // a promise is not awaited
)

// purpose is what a script is for. From checksMarkup on, its code is ours and only its arguments are the agent's.
type purpose int

const (
	evaluates purpose = iota
	polls
	checksMarkup
	addsScript  // in the page's own world or not at all
	answersCall // likewise, and it reads nothing
)

var errSideEffect = fault.New(fault.Denied, "the code has, or may have, a side effect, which the permission level readonly refuses").
	Try("Only read: assign nothing outside the function and await nothing. The operator can set `permission: automation`.")

// evaluation is one script on its way into one document. It belongs to one goroutine.
type evaluation struct {
	Script
	subject element
	tab     Tab
	globals []string
	home    *string // the name of the world that its handles are in, if it has any
	worker  *target
	sent    time.Time
}

// Evaluate runs page JS and returns its result as JSON. The tab's timeout bounds it.
func (t Tab) Evaluate(ctx context.Context, script Script) (json.RawMessage, error) {
	result, err := t.Run(ctx, script)
	return result.Value, err
}

// Run is Evaluate for a script whose result may be kept.
func (t Tab) Run(ctx context.Context, script Script) (result Result, err error) {
	e := &evaluation{Script: script, tab: t}
	if script.purpose < checksMarkup && !e.givesArgument() {
		if e.globals, err = t.context.policy().Script(script.Code); err != nil {
			return result, err
		}
	}
	defer t.context.stateChanges.RecheckCookies()
	run := func(subject element) (err error) {
		e.subject = subject
		result, err = e.choose(ctx)
		return err
	}
	switch {
	case script.Worker != "":
		if e.worker, err = t.workerNamed(script.Worker); err == nil {
			err = step.Final(run(e.worker.workerOf.element(nil)))
		}
	case script.All:
		err = t.withTarget(ctx, script.Target, run)
	default:
		err = t.withElement(ctx, step.Step{Target: script.Target}, run)
	}
	return result, err
}

func (s Script) givesArgument() bool { return s.Typed && s.Code == "" }

// needsPageWorld reports whether no hardened world will do.
func (e *evaluation) needsPageWorld() bool {
	return e.purpose >= addsScript || e.worker != nil || e.home != nil && *e.home == pageWorld
}

// choose runs the code in the weakest world that will do.
func (e *evaluation) choose(ctx context.Context) (Result, error) {
	if err := e.findHome(); err != nil {
		return Result{}, err
	}
	permission := e.tab.context.policy().Permission()
	outOfReach := e.needsPageWorld() && permission != safety.Full
	switch {
	case outOfReach && !e.givesArgument():
		return Result{}, errNeedsPageWorld
	case outOfReach || permission == safety.ReadOnly:
		return e.run(ctx, true)
	case e.givesArgument() || e.worthTryingToRead():
		result, err := e.run(ctx, true)
		if !errors.Is(err, errSideEffect) && (permission != safety.Full || !fault.Is(err, fault.Denied)) {
			return result, err
		}
	}
	return e.run(ctx, false)
}

// worthTryingToRead reports whether to try the code without side effects first, which leaves the origin fit for secrets, and the session unsealed.
func (e *evaluation) worthTryingToRead() bool {
	c := e.tab.context
	policy := c.policy()
	wantsOriginal := e.Keep != "" && e.purpose != polls && policy.Permission() == safety.Full // and no copy of a global
	maySeal := policy.IsConfined() && !policy.IsSealed()
	if !policy.HasSecrets() && !maySeal || e.purpose >= checksMarkup || e.worker != nil || wantsOriginal || e.home != nil && *e.home != readerWorld {
		return false
	}
	return maySeal || c.config.Taint.Check(locked(c, func() string { return e.subject.doc.origin })) == nil
}

func (e *evaluation) run(ctx context.Context, onlyReads bool) (Result, error) {
	c := e.tab.context
	if err := c.secrets.fillOrScript.lock(ctx); err != nil {
		return Result{}, err
	}
	in, running, err := e.start(ctx, onlyReads)
	c.secrets.fillOrScript.unlock()
	if err != nil {
		return Result{}, err
	}
	done := e.tab.watchdog.allowLongCommand()
	defer done()

	late := fault.New(fault.Timeout, "the page JS ran for over %v, and was stopped", e.tab.Timeout).
		Try("Make it end sooner, or raise timeout_ms, to %v at most.", safety.MaxScriptTimeout)
	waiting, cancel := c.timeout(ctx, e.tab.Timeout, late)
	defer cancel()
	var answer proto.RuntimeEvaluateResult
	switch err := in.target.awaitReply(waiting, running, &answer); {
	case devtools.Refused(err) && (strings.Contains(err.Error(), "terminated") || time.Since(e.sent) >= e.tab.Timeout): // Chrome's words vary
		return Result{}, late
	case waiting.Err() != nil && err != nil:
		in.target.unstick(context.WithoutCancel(ctx)) // a loop that began after an await is still running
		return Result{}, err
	case devtools.Refused(err) && strings.Contains(err.Error(), "uniqueContextId"): // it never ran
		return Result{}, step.ErrGone
	case devtools.Refused(err) || step.IsGone(err):
		return Result{}, fault.New(fault.NavigationFailed, "the page was left while the code ran").Try("Evaluate again on the new page.")
	case err != nil:
		return Result{}, err
	}
	if err := e.blameIsolation(ctx, in, answer); err != nil {
		return Result{}, err
	}
	if e.Keep != "" && answer.ExceptionDetails == nil && answer.Result.ObjectID != "" {
		return e.keep(ctx, in, answer.Result)
	}
	if e.Typed && onlyReads && answer.ExceptionDetails == nil && answer.Result.ObjectID != "" {
		if answer.Result, err = in.spellPatterns(ctx, answer.Result.ObjectID); err != nil {
			return Result{}, err
		}
	}
	value, err := resultOf(answer)
	return Result{Value: value}, e.tab.blameWrite(e.sent, err)
}

// start checks the page, readies a world and sends the code.
func (e *evaluation) start(ctx context.Context, onlyReads bool) (*world, *devtools.Pending, error) {
	c := e.tab.context
	var origin string
	var hasProtectedField bool
	var err error
	if e.purpose != answersCall {
		if origin, hasProtectedField, err = survey(ctx, locked(c, e.reachableDocuments), e.subject.doc); err != nil {
			return nil, nil, err
		}
	}
	in, err := e.chooseWorld(ctx, onlyReads, hasProtectedField)
	if err != nil {
		return nil, nil, err
	}
	channel := "_" + rand.Text()
	if e.subject.Target != nil || len(e.Handles) > 0 {
		defer in.start("delete " + channel + "e;delete " + channel + "h")
	}
	arguments, err := e.passArguments(ctx, in, channel)
	if err != nil {
		return nil, nil, err
	}
	if !onlyReads {
		if err := c.config.Confinement.Plant(origin, "page JS with side effects ran there"); err != nil {
			return nil, nil, err
		}
	}
	e.sent = time.Now()
	params := args{
		"expression": e.expression(arguments, onlyReads), "awaitPromise": e.Keep != KeepProperty, "timeout": e.tab.Timeout.Milliseconds(),
		"throwOnSideEffect": onlyReads, "allowUnsafeEvalBlockedByCSP": false,
		"userGesture": e.Typed && !onlyReads, // as in Playwright, it may open a file chooser or a popup
	}
	if e.worker == nil {
		params["uniqueContextId"] = in.uniqueID
	}
	return in, in.target.Start(devtools.Command{Method: "Runtime.evaluate", Params: params}), nil
}

func (e *evaluation) chooseWorld(ctx context.Context, onlyReads, hasProtectedField bool) (*world, error) {
	// Nothing in the page's world stops a write to a protected field.
	mayUsePageWorld := e.tab.context.policy().Permission() == safety.Full && !hasProtectedField
	switch {
	case e.needsPageWorld() && !mayUsePageWorld && !onlyReads:
		return nil, errNeedsPageWorld
	case e.worker != nil:
		return &world{target: e.worker}, nil
	case e.home != nil:
		return e.ready(ctx, *e.home)
	case onlyReads:
		return e.ready(ctx, readerWorld)
	case mayUsePageWorld:
		return e.ready(ctx, pageWorld)
	case e.purpose == checksMarkup:
		return e.ready(ctx, markupWorld)
	}
	return e.ready(ctx, agentWorld)
}

// passArguments gives a world the code's elements and handles, as globals whose names start with channel. It returns the list of arguments as JS.
func (e *evaluation) passArguments(ctx context.Context, in *world, channel string) (string, error) {
	var first string
	if e.subject.Target != nil {
		if err := e.passElements(ctx, in, channel+"e"); err != nil {
			return "", err
		}
		first = channel + "e[0],"
		if e.All {
			first = channel + "e,"
		}
	}
	handles := "[]"
	if len(e.Handles) > 0 {
		handles = channel + "h"
		if err := e.passHandles(ctx, in, handles); err != nil {
			return "", err
		}
	}
	arguments := make([]string, len(e.Args))
	for i, argument := range e.Args {
		arguments[i] = "JSON.parse(" + page.Literal(string(argument)) + ")"
		if e.Typed && bytes.Contains(argument, []byte(`"$js"`)) {
			arguments[i] = page.Inline("decode", arguments[i], handles)
		}
	}
	return "[" + first + strings.Join(arguments, ",") + "]", nil
}

// expression is the whole text to evaluate.
func (e *evaluation) expression(arguments string, onlyReads bool) string {
	code := "(value) => value"
	if !e.givesArgument() {
		code = pagejs.Expression(e.Code)
	}
	if !e.Typed {
		return page.Inline("run", "("+code+"\n)", arguments, page.Literal(safety.MaxScriptResultBytes))
	}
	// Statements have been made into a function, which must be called.
	uncalled := e.Uncalled && strings.HasPrefix(e.Code, strings.TrimSuffix(code, "\n"))
	how := args{"limit": safety.MaxScriptResultBytes, "keep": e.Keep, "uncalled": uncalled, "onlyReads": onlyReads}
	return page.Inline("run-typed", "("+code+"\n)", arguments, page.Literal(how), page.Function("encode"))
}

// survey refuses documents of which one holds a filled protected field. origin is that of own, which alone must still be there.
func survey(ctx context.Context, documents []*doc, own *doc) (origin string, hasProtectedField bool, err error) {
	for _, d := range documents {
		var found struct {
			Filled, Any bool
			Origin      string
		}
		if err := d.call(ctx, "survey", nil, &found); err != nil && (d == own || !step.IsGone(err)) {
			return "", false, err
		}
		if found.Filled {
			return "", false, fault.New(fault.Denied, "page JS is refused while the page holds a filled password, code or card field (rule: protected_field)").
				Try("Submit the form first, or read the page with browser_snapshot or browser_extract.")
		}
		hasProtectedField = hasProtectedField || found.Any
		if d == own {
			origin = found.Origin
		}
	}
	return origin, hasProtectedField, nil
}

// reachableDocuments lists the code's own document first. Then come those that have two of these:
// they are in its tab, are of its origin, or have been given a secret. It needs the lock.
func (e *evaluation) reachableDocuments() []*doc {
	own := e.subject.doc
	documents := []*doc{own}
	for _, t := range e.tab.context.tabs.open {
		for _, f := range t.frames.byID {
			d := f.document
			sameTab := t == e.tab.tabState
			sameOrigin := d.origin == own.origin
			reachable := sameTab && sameOrigin || d.hasSecret && (sameTab || sameOrigin)
			if reachable && d != own && d.unreadable() == nil {
				documents = append(documents, d)
			}
		}
	}
	return documents
}

// passElements has the tools offer the target's elements, and the code's world collect them.
func (e *evaluation) passElements(ctx context.Context, in *world, channel string) error {
	if local, isRef := e.subject.loneRef(); isRef && e.Typed && !e.All {
		// A handle's node may have left the page, where no event reaches the window.
		node, err := e.bring(ctx, e.subject.doc, local, in)
		if err != nil {
			return err
		}
		defer in.release(node)
		return in.stash(ctx, channel, node)
	}
	var offered int
	if err := e.subject.call(ctx, "offer", args{"channel": channel, "one": !e.All}, &offered); err != nil {
		return err
	}
	came, err := e.prepare(ctx, in, page.Inline("collect", page.Literal(channel)))
	if err == nil && came != strconv.Itoa(offered) { // the page has removed one meanwhile
		return step.ErrGone
	}
	return err
}

var errNeedsFull = fault.New(fault.Denied, "the code calls one of the page's own functions or getters, which needs the permission level full and a page without protected fields").
	Try("Read the page's data instead, or act through its controls. The operator can set `permission: full`.")

var errNeedsPageWorld = fault.New(fault.Denied, "this runs code in the page's own world, which needs the permission level full and a page without protected fields").
	Try("Use evaluate, or a handle's jsonValue. The operator can set `permission: full`.")
