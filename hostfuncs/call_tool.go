package hostfuncs

import (
	"context"
	"encoding/json"

	"glovebox/runtime/fault"
)

func init() {
	declare(Operation{
		Name: "call_tool",
		Description: "Call an unlisted operation: hover, drag, PDF, frames, console, network, cookies, downloads, emulation, " +
			"fetch, cache, interceptors, runs, replay, schedules, artifacts. help topic \"operations\" lists them.",
		Listing: Core,
		Acts:    true,
		Local:   true, // the operation that it names passes the gate itself
	}, callTool)
}

type callToolArgs struct {
	Name string          `json:"name"`
	Args json.RawMessage `json:"args,omitempty" type:"object"`
}

func callTool(ctx context.Context, call *Call, args callToolArgs) (any, error) {
	if args.Name == call.operation {
		return nil, fault.New(fault.Invalid, "call_tool cannot call itself").Try("Name the operation that you want.")
	}
	inner := &Call{Dispatcher: call.Dispatcher, Caller: call.Caller, Profile: call.Profile, policy: call.policy, began: call.began}
	result, err := inner.dispatch(ctx, args.Name, args.Args)
	call.pageText = inner.pageText
	call.learned.Store(inner.learned.Load()) // it is this call that redacts the reply
	return result, err
}
