package browser

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"slices"

	"github.com/go-rod/rod/lib/proto"
	"github.com/tidwall/gjson"

	"glovebox/internal/browser/console"
	"glovebox/internal/browser/devtools"
	"glovebox/internal/browser/step"
	"glovebox/runtime/fault"
	"glovebox/safety"
	"glovebox/safety/protected"
)

// toolCalls follows a tab's calls of page tools, which are made one at a time. The context's lock guards it.
type toolCalls struct {
	answers   map[string]*toolAnswer // by invocation; nil between calls, since the page may call its own tools
	unawaited string                 // the last invocation that was left running, whose answer becomes a note
}

type toolAnswer struct {
	InvocationID, Status, ErrorText string
	Output                          json.RawMessage
	Exception                       *proto.RuntimeRemoteObject
}

func pageToolAnswered(t *target, answer *toolAnswer) {
	calls := &t.tab.toolCalls
	if calls.answers != nil {
		calls.answers[answer.InvocationID] = answer
	}
	if answer.InvocationID == calls.unawaited && t.tab.main.document.unreadable() == nil {
		t.context.notes.Add("The page's tool has now answered: %s", t.context.secrets.excerpt(cmp.Or(answer.failure(), string(answer.Output)), 2000))
	}
}

// failure is empty if the tool succeeded. It may fail by throwing, or by a result that is marked as MCP marks an error.
func (a *toolAnswer) failure() string {
	switch {
	case a.Exception != nil:
		return "it threw " + console.DescribeException(&proto.RuntimeExceptionDetails{Exception: a.Exception})
	case a.Status != "Completed":
		return cmp.Or(a.ErrorText, "it was cancelled")
	case gjson.GetBytes(a.Output, "isError").Bool():
		return string(a.Output)
	}
	return ""
}

// PageTools lists the tools that the tab's page and its frames offer.
func (t Tab) PageTools(ctx context.Context) ([]PageTool, error) {
	if err := t.withTarget(ctx, Target{}, func(e element) error { return e.find(ctx) }); err != nil {
		return nil, err
	}
	judged := map[*doc]bool{t.top(): true}
	for _, tool := range t.pageTools() {
		if !judged[tool.document] {
			judged[tool.document] = true
			_ = tool.document.element(nil).find(ctx) // one that is refused is left out below
		}
	}
	return t.pageTools(), nil
}

// FindPageTool waits for the tool of a name. frame is needed only if several frames have one.
func (t Tab) FindPageTool(ctx context.Context, name, frame string) (tool PageTool, err error) {
	err = step.Retry(ctx, min(t.Timeout, requestWait), func() error {
		all, err := t.PageTools(ctx)
		named := slices.DeleteFunc(slices.Clone(all), func(tool PageTool) bool {
			return tool.Name != name || frame != "" && frame != tool.document.frame.label()
		})
		switch {
		case err != nil:
			return err
		case len(named) == 0:
			return step.Transient{Err: fault.New(fault.NotFound, "the page has no tool %.128q; it has %s", name, cmp.Or(namesOf(all), "none")).
				Try("List them with browser_page_tools, or use the page's controls.")}
		case len(named) > 1:
			return fault.New(fault.Ambiguous, "%d frames have a tool %.128q", len(named), name).Try("Give the frame that browser_page_tools lists; the main one is f0.")
		}
		tool = named[0]
		return nil
	})
	return tool, err
}

// CallPageTool calls a tool, and waits for its answer and for what the page does. The output is nil if the
// tool is waiting for a dialog or for its form to be submitted; a note then says so.
func (t Tab) CallPageTool(ctx context.Context, tool PageTool, input json.RawMessage) (output json.RawMessage, err error) {
	done, err := t.input.beginAction(ctx)
	if err != nil {
		return nil, err
	}
	defer done()
	c := t.context
	if err := tool.refuseProtected(ctx, input); err != nil {
		return nil, err
	}
	c.update(func() { t.toolCalls.answers = map[string]*toolAnswer{} })
	defer c.update(func() { t.toolCalls.answers = nil })
	defer c.stateChanges.RecheckCookies()

	since := t.settler.begin()
	id, err := tool.invoke(ctx, input)
	if err != nil {
		return nil, err
	}
	if tool.form == 0 || slices.Contains(tool.Hints, "autosubmit") {
		err = t.awaitTool(ctx, tool, id)
	}
	if err == nil {
		err = t.settler.settle(ctx, tool.document, since, false)
	}
	if err = t.ignoreExpectedError(err); err != nil {
		return nil, err
	}
	return t.takeAnswer(tool, id)
}

func (tool PageTool) invoke(ctx context.Context, input json.RawMessage) (id string, err error) {
	d := tool.document
	tools, err := d.world(ctx, toolsWorld)
	if err != nil {
		return "", err
	}
	if err := d.frame.tab.watchdog.check(); err != nil {
		return "", err
	}
	var started struct{ InvocationID string }
	invoke := devtools.Command{Method: "WebMCP.invokeTool", Params: args{"frameId": d.frame.id, "toolName": tool.Name, "input": input}}
	// Chrome answers before the tool runs, but a dialog that the tool opens may be heard of first.
	ctx, cancel := context.WithTimeoutCause(ctx, callTimeout, errNoAnswer)
	defer cancel()
	err = tools.target.Call(ctx, invoke, &started)
	if devtools.Refused(err) {
		err = fault.New(fault.NotFound, "the page has withdrawn its tool %.128q", tool.Name).Try("List them again with browser_page_tools.")
	}
	return started.InvocationID, d.context().connector.reportLoss(err)
}

// awaitTool waits until a call has been answered, and cancels one that takes too long.
func (t Tab) awaitTool(ctx context.Context, tool PageTool, id string) error {
	late := fault.New(fault.Timeout, "the page's tool %.128q did not answer within %v, and was cancelled", tool.Name, t.Timeout).
		Try("Check whether it took effect before you repeat it, with a higher timeout_ms.")
	waiting, cancel := t.context.timeout(ctx, t.Timeout, late)
	defer cancel()
	err := t.watchdog.await(waiting, func() bool { return t.toolCalls.answers[id] != nil })
	if errors.Is(err, late) || ctx.Err() != nil {
		tool.document.ancestry()[0].target.Start(devtools.Command{Method: "WebMCP.cancelInvocation", Params: args{"invocationId": id}})
	}
	return err
}

func (t Tab) takeAnswer(tool PageTool, id string) (json.RawMessage, error) {
	c := t.context
	c.mu.Lock()
	defer c.mu.Unlock()
	answer := t.toolCalls.answers[id]
	if answer == nil {
		t.toolCalls.unawaited = id
		if t.dialogs.open == nil && tool.form != 0 {
			c.notes.Add("The tool has filled its form and not submitted it. Click the form's button to finish.")
		} else {
			c.notes.Add("The tool has not finished.")
		}
		return nil, nil
	}
	if err := cmp.Or(t.main.document.unreadable(), tool.document.frame.document.unreadable()); err != nil {
		return nil, err // the page that it led to may have given the answer
	}
	if failure := answer.failure(); failure != "" {
		return nil, fault.New(fault.ScriptError, "the page's tool %.128q failed: %s", tool.Name, c.secrets.excerpt(failure, 2000)).
			Try("Check its input against browser_page_tools, and the page for what it did before it failed.")
	}
	if len(answer.Output) > safety.MaxScriptResultBytes {
		return nil, fault.New(fault.TooLarge, "the page's tool %.128q ran, and its answer has %d bytes, want at most %d", tool.Name, len(answer.Output), safety.MaxScriptResultBytes).
			Try("Ask it for less, or read the page.")
	}
	return answer.Output, nil
}

// protectedInForm gives the first of the names that belongs to a protected field of the form.
const protectedInForm = `function (names) {
	const fields = [...Reflect.get(HTMLFormElement.prototype, "elements", this)];
	return fields.find((field) => names.includes(field.name.trim()) && shared.isSecretField(field))?.name ?? "";
}`

// refuseProtected keeps a tool from being a way to type a password, a code or a card number. A form's
// tool is judged by its fields, and a script's by the names in its input.
func (tool PageTool) refuseProtected(ctx context.Context, input json.RawMessage) (err error) {
	d := tool.document
	c := d.context()
	if c.policy().IsTestOrigin(locked(c, func() string { return d.origin })) {
		return nil
	}
	names := memberNames(gjson.ParseBytes(input))
	var refused string
	if tool.form != 0 {
		refused, err = tool.protectedField(ctx, names)
	} else if i := slices.IndexFunc(names, protected.IsName); i >= 0 {
		refused = names[i]
	}
	if refused == "" {
		return err
	}
	return fault.New(fault.Denied, "%.80q in the input of %.128q is a protected field (rule: protected_field)", refused, tool.Name).
		Try("Leave it out, and fill the page's own field with a profile secret, by name.")
}

func (tool PageTool) protectedField(ctx context.Context, names []string) (string, error) {
	tools, err := tool.document.world(ctx, toolsWorld)
	if err != nil {
		return "", err
	}
	var form proto.DOMResolveNodeResult
	if err := tools.send(ctx, proto.DOMResolveNode{BackendNodeID: tool.form, ExecutionContextID: tools.id}, &form); err != nil {
		return "", err
	}
	defer tools.release(form.Object.ObjectID)
	var answer struct{ Result struct{ Value *string } }
	err = tools.send(ctx, devtools.Command{Method: "Runtime.callFunctionOn", Params: args{
		"functionDeclaration": protectedInForm, "objectId": form.Object.ObjectID, "arguments": []args{{"value": names}}, "returnByValue": true,
	}}, &answer)
	if answer.Result.Value == nil {
		return "", cmp.Or(err, step.ErrGone)
	}
	return *answer.Result.Value, nil
}

// memberNames lists the names in a JSON value, at any depth.
func memberNames(value gjson.Result) []string {
	names := []string{}
	if value.Type != gjson.JSON {
		return names
	}
	for name, member := range value.ForEach {
		if value.IsObject() {
			names = append(names, name.Str)
		}
		names = append(names, memberNames(member)...)
	}
	return names
}
