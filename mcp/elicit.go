package mcp

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"sync"
	"time"

	protocol "github.com/mark3labs/mcp-go/mcp"
	"github.com/mark3labs/mcp-go/server"
	"github.com/tidwall/gjson"

	"glovebox/hostfuncs"
	"glovebox/internal/approvals"
	"glovebox/internal/base/plainjson"
)

// maxRoundTrips is how many forms one call puts to a client that repeats the call with each answer. Clients give up after ten.
const maxRoundTrips = 8

// The choices in a form.
const (
	refuseIt  = "Refuse"
	allowOnce = "Allow once"
	allowKind = "Allow its kind for this version of the script"
)

// dispatch performs a tool call. Meanwhile the client's writes that wait are put to its person, if it can
// show a form. If form is not nil, the call is unfinished, and the client repeats it with the answer.
func (s *Server) dispatch(ctx context.Context, caller hostfuncs.Caller, call protocol.CallToolParams) (_ hostfuncs.Reply, form *protocol.CallToolResult) {
	profile := s.box.Profile()
	elicits := profile.Policy.GuardsWrites() && profile.Approvals.Elicit && showsForms(ctx)
	if call.RequestState != "" || elicits && server.IsModernRequest(ctx) {
		return s.dispatchWithRoundTrips(ctx, caller, call, elicits)
	}
	if elicits {
		watching, stop := context.WithCancel(ctx)
		defer stop()
		go s.elicitEach(watching, caller.Client)
	}
	return s.box.Parts().Dispatcher.CallInTime(ctx, caller, call.Name, call.RawArguments), nil
}

func showsForms(ctx context.Context) bool {
	var declared *protocol.ElicitationCapability
	if server.IsModernRequest(ctx) {
		if capabilities := server.RequestProtocolInfoFromContext(ctx).ClientCapabilities; capabilities != nil {
			declared = capabilities.Elicitation
		}
	} else if session, ok := server.ClientSessionFromContext(ctx).(server.SessionWithClientInfo); ok {
		declared = session.GetClientCapabilities().Elicitation
	}
	return declared != nil && (declared.Form != nil || declared.URL == nil) // one that names no mode has forms
}

// elicitEach sends forms until the call ends, as the protocol did before 2026-07-28. A form that is open outlasts the call.
func (s *Server) elicitEach(call context.Context, client string) {
	for {
		approval, ok := s.forms.open(call, client)
		if !ok {
			return
		}
		waiting, stop := s.forms.desk.WhileHeld(context.WithoutCancel(call), approval)
		result, err := s.protocol.RequestElicitation(waiting, protocol.ElicitationRequest{Params: formFor(approval)})
		stop()
		if err != nil {
			s.box.Parts().Log.Debug().Err(err).Str("approval", approval.ID).Msg("the client's form gave no answer")
		}
		s.takeAnswer(call, client, approval.ID, result)
	}
}

// roundTrip is the state that a client echoes when it repeats a call. It need not be trusted: the call and the form must each be that client's.
type roundTrip struct {
	call, approval string
	count          int
}

const roundTripFormat = "%s %s %d"

func (s *Server) dispatchWithRoundTrips(ctx context.Context, caller hostfuncs.Caller, call protocol.CallToolParams, elicits bool) (reply hostfuncs.Reply, form *protocol.CallToolResult) {
	var last roundTrip
	_, _ = fmt.Sscanf(call.RequestState, roundTripFormat, &last.call, &last.approval, &last.count) // one that is malformed names no call
	s.takeAnswer(ctx, caller.Client, last.approval, server.ElicitationResponse(call.InputResponses, last.approval))

	watching, stop := context.WithCancel(ctx)
	interrupt := make(chan struct{})
	var approval approvals.Approval
	var watcher sync.WaitGroup
	if elicits {
		caller.Interrupt = interrupt
		watcher.Go(func() {
			var opened bool
			if approval, opened = s.forms.open(watching, caller.Client); opened {
				close(interrupt)
			}
		})
	}
	dispatcher := s.box.Parts().Dispatcher
	if call.RequestState == "" {
		reply = dispatcher.CallInTime(ctx, caller, call.Name, call.RawArguments)
	} else {
		reply = dispatcher.Resume(ctx, caller, last.call)
	}
	stop()
	watcher.Wait()
	if approval.ID == "" || reply.Unfinished == "" || last.count >= maxRoundTrips {
		s.forms.putBack(approval.ID) // for the client's next call
		return reply, nil
	}
	state := fmt.Sprintf(roundTripFormat, reply.Unfinished, approval.ID, last.count+1)
	return reply, server.NewInputRequestBuilder(state).Elicit(approval.ID, formFor(approval)).ToolResult()
}

// formFor has no default, so that a client which accepts a form untouched has chosen nothing.
func formFor(approval approvals.Approval) protocol.ElicitationParams {
	choices := []string{refuseIt, allowOnce}
	if approval.CanGrant() {
		choices = append(choices, allowKind)
	}
	return protocol.ElicitationParams{
		Message: fmt.Sprintf("Glovebox is holding a write until %s. Send it?\n\n%s\n`glovebox approvals show %s --body --picture page.jpg` shows all of it, and the page.",
			approval.ExpiresAt.Local().Format(time.TimeOnly+" MST"), approval.Describe(), approval.ID),
		RequestedSchema: map[string]any{
			"type":       "object",
			"properties": map[string]any{"decision": map[string]any{"type": "string", "title": "Decision", "enum": choices}},
			"required":   []string{"decision"},
		},
	}
}

// takeAnswer closes a form. One that was dismissed, has failed or has no choice answers nothing, and the write waits on for another door.
func (s *Server) takeAnswer(ctx context.Context, client, id string, result *protocol.ElicitationResult) {
	if !s.forms.isOpen(client, id) {
		return
	}
	defer s.forms.close(client, id) // after the answer, which may settle the others too
	if result == nil {
		return
	}
	var answer approvals.Status
	switch result.Action {
	case protocol.ElicitationResponseActionDecline:
		answer = approvals.Refuse
	case protocol.ElicitationResponseActionAccept:
		choice := gjson.GetBytes(plainjson.Must(result.Content), "decision").Str
		answer = map[string]approvals.Status{refuseIt: approvals.Refuse, allowOnce: approvals.AllowOnce, allowKind: approvals.AllowKind}[choice]
	}
	if answer == "" {
		return
	}
	if err := s.forms.desk.Answer(context.WithoutCancel(ctx), id, answer, "mcp:"+client); err != nil {
		s.box.Parts().Log.Warn().Err(err).Str("approval", id).Msg("the answer in the client's form did not count")
	}
}

// forms sees to it that each approval is put to its client once, and that a client has one form at a time. It is safe for concurrent use.
type forms struct {
	desk *approvals.Desk

	mu     sync.Mutex
	states map[string]formState // by approval
	closed chan struct{}        // closed and replaced when a client may get its next form
}

type formState struct {
	client string
	open   bool
}

func newForms(desk *approvals.Desk) *forms {
	return &forms{desk: desk, states: map[string]formState{}, closed: make(chan struct{})}
}

// open waits for the next approval to put to a client, until ctx ends.
func (f *forms) open(ctx context.Context, client string) (approvals.Approval, bool) {
	for ctx.Err() == nil {
		f.mu.Lock()
		held, changed := f.desk.Held(client)
		next, found := f.choose(client, held)
		closed := f.closed
		f.mu.Unlock()
		if found {
			return next, true
		}
		select {
		case <-ctx.Done():
		case <-changed:
		case <-closed:
		}
	}
	return approvals.Approval{}, false
}

// choose needs the lock.
func (f *forms) choose(client string, held []approvals.Approval) (next approvals.Approval, found bool) {
	maps.DeleteFunc(f.states, func(id string, state formState) bool {
		return state.client == client && !slices.ContainsFunc(held, func(a approvals.Approval) bool { return a.ID == id })
	})
	for _, approval := range slices.Backward(held) {
		if state, put := f.states[approval.ID]; state.open {
			return approvals.Approval{}, false
		} else if !put {
			next = approval
			found = true
		}
	}
	if found {
		f.states[next.ID] = formState{client, true}
	}
	return next, found
}

func (f *forms) isOpen(client, id string) bool {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.states[id] == formState{client, true}
}

func (f *forms) close(client, id string) {
	f.change(func() { f.states[id] = formState{client, false} })
}

// putBack is for a form that was opened and never sent.
func (f *forms) putBack(id string) { f.change(func() { delete(f.states, id) }) }

func (f *forms) change(change func()) {
	f.mu.Lock()
	defer f.mu.Unlock()
	change()
	close(f.closed)
	f.closed = make(chan struct{})
}
