package browser

import (
	"context"
	"encoding/json"
	"strings"
	"time"

	"github.com/go-rod/rod/lib/proto"

	"glovebox/internal/browser/console"
	"glovebox/internal/browser/devtools"
	"glovebox/internal/browser/step"
	"glovebox/internal/document/locator"
	"glovebox/runtime/fault"
	"glovebox/safety"
)

// callTimeout bounds one call of the page's tools, with the navigation that may hold it back.
const callTimeout = 30 * time.Second

var errNoAnswer = fault.New(fault.Timeout, "the page did not answer within %v; it may still be loading", callTimeout).
	Try("Try again, or navigate elsewhere.")

// args are the arguments of an operation in page/tools.js, or of a DevTools command.
type args = map[string]any

// element is a target within one document, or the whole document if its Target is nil.
// The page's tools resolve it anew for each call. It belongs to one step.
type element struct {
	doc *doc
	*step.Element
}

func (d *doc) element(target *Target) element {
	return element{d, &step.Element{Document: hookedDocument{d}, Target: target}}
}

func (e element) tab() *tabState { return e.doc.frame.tab }

// loneRef is the document's own number for the ref that is the whole target, as a handle's is.
func (e element) loneRef() (local int, isRef bool) {
	if e.Target == nil || len(e.Target.Steps) != 1 || e.Target.Steps[0].Kind != locator.Ref {
		return 0, false
	}
	return e.Target.Steps[0].Number, true
}

// call runs an operation of the page's tools on the whole document.
func (d *doc) call(ctx context.Context, operation string, arguments args, result any) error {
	return d.element(nil).call(ctx, operation, arguments, result)
}

// find resolves the target, and does nothing with it. Like any call, it has the policy judge the document.
func (e element) find(ctx context.Context) error { return e.call(ctx, "title", nil, nil) }

// call runs an operation of the page's tools. Every read of a page and every
// action on it starts here, so this is where an unreadable one is refused.
func (e element) call(ctx context.Context, operation string, arguments args, result any) error {
	d := e.doc
	c := e.doc.context()
	if arguments == nil {
		arguments = args{}
	}
	if e.Check.Describe {
		if err := d.loadModule(ctx, healModule); err != nil {
			return err
		}
	}
	looker := onlookerOf(ctx)
	reply, err := d.askTools(ctx, toolsRequest{Operation: operation, Target: e.Target, Args: arguments, Check: e.Check, Onlooker: looker != nil})
	if err != nil {
		return err
	}
	if looker != nil {
		looker.values = append(looker.values, reply.Secrets...)
	} else {
		c.secrets.learnFromPage(reply)
	}
	if problem := reply.Problem; problem != nil {
		failure := &fault.Error{Code: problem.Code, Message: d.withRefs(problem.Message), Next: problem.Next}
		if problem.Passing {
			return step.Transient{Err: failure}
		}
		return failure
	}
	e.Unexpected = reply.Unexpected
	if e.Unexpected {
		return step.ErrUnexpected
	}
	if reply.Seen != nil {
		e.Fingerprint = c.secrets.redactJSON(reply.Seen)
	}
	if reply.Chosen != "" {
		e.Check = step.Check{}
		e.Chosen = d.withRefs(reply.Chosen)
		c.config.Chose(e.Target.Text, e.Chosen)
	}
	if result == nil || reply.Value == nil {
		return nil
	}
	return json.Unmarshal(reply.Value, result)
}

// toolsRequest and toolsReply are what page/tools.js takes and gives.
type toolsRequest struct {
	Operation string  `json:"operation"`
	Target    *Target `json:"target,omitempty"`
	Args      args    `json:"args"`
	Trusted   bool    `json:"trusted"`            // the document is of a test origin
	Cleared   string  `json:"cleared"`            // the reasons for which the policy has judged its signals
	Driven    bool    `json:"driven,omitempty"`   // the input that follows is the agent's
	Onlooker  bool    `json:"onlooker,omitempty"` // the call is not the agent's
	step.Check
}

type toolsReply struct {
	Signals *safety.PageSignals // if set, nothing was done: the policy must judge them first
	Reasons string              // why it must
	Secrets []string
	// Parameters are what forms would send by GET, where the name alone may mislead.
	Parameters []struct {
		Address, Name string
		IsProtected   bool
	}
	Chosen     string
	Unexpected bool
	Seen       json.RawMessage // the element's fingerprint
	Value      json.RawMessage
	Problem    *struct {
		fault.Error
		Passing bool // it is transient
	}
}

// askTools makes one call, and repeats it after the policy has judged a document that may be a bank's.
func (d *doc) askTools(ctx context.Context, request toolsRequest) (toolsReply, error) {
	c := d.context()
	ctx, cancel := c.timeout(ctx, callTimeout, errNoAnswer)
	defer cancel()
	for {
		reply, err := d.askToolsOnce(ctx, request)
		if err != nil || reply.Signals == nil {
			return reply, err
		}
		c.update(func() {
			if strings.HasPrefix(d.url, "http") {
				d.refusal = c.policy().Page(d.url, *reply.Signals).Err()
			}
			if d.refusal == nil {
				d.cleared = reply.Reasons
			}
			c.backend.documentJudged(d)
		})
		if locked(c, func() bool { return d.refusal != nil }) {
			c.guard.interceptAllNavigations() // a connection to its site is open
		}
	}
}

func (d *doc) askToolsOnce(ctx context.Context, request toolsRequest) (reply toolsReply, err error) {
	tools, err := d.world(ctx, toolsWorld)
	if err != nil {
		return reply, err
	}
	c := d.context()
	c.mu.Lock()
	request.Trusted = c.policy().IsTestOrigin(d.origin)
	request.Cleared = d.cleared
	request.Driven = d.frame.tab.attribution.toAgent && !request.Onlooker
	version := d.frame.tab.attribution.version
	c.mu.Unlock()
	text, err := json.Marshal(request)
	if err != nil {
		return reply, err
	}
	var answer struct {
		Result           struct{ Value any } // a string, unless it threw
		ExceptionDetails *proto.RuntimeExceptionDetails
	}
	err = tools.send(ctx, devtools.Command{Method: "Runtime.callFunctionOn", Params: args{
		"functionDeclaration": "glovebox", "arguments": []args{{"value": string(text)}},
		"uniqueContextId": tools.uniqueID, "awaitPromise": true, "returnByValue": true,
	}}, &answer)
	if err != nil {
		return reply, err
	}
	if thrown := answer.ExceptionDetails; thrown != nil {
		if strings.Contains(console.DescribeException(thrown), "ReferenceError: glovebox is not defined") {
			// Chrome runs no script in the blank document of a frame whose first page is on its way.
			tools.start(`typeof glovebox === "undefined"&&` + tools.target.instance.scripts.tools())
			return reply, step.ErrGone
		}
		return reply, fault.New(fault.Internal, "%s failed in the page: %s", request.Operation, console.DescribeException(thrown)).Try("Report this as a bug.")
	}
	if request.Driven {
		c.update(func() { tools.attributionVersion = max(tools.attributionVersion, version) })
	}
	answered, _ := answer.Result.Value.(string)
	err = json.Unmarshal([]byte(answered), &reply)
	return reply, err
}
