package mcp

import (
	"context"
	"encoding/base64"

	protocol "github.com/mark3labs/mcp-go/mcp"
	"github.com/mark3labs/mcp-go/server"

	"glovebox/hostfuncs"
	"glovebox/runtime/fault"
	"glovebox/safety"
)

// ParseToolSet reads the value of --tools.
func ParseToolSet(name string) (hostfuncs.Listing, error) {
	set, ok := map[string]hostfuncs.Listing{"core": hostfuncs.Core, "all": hostfuncs.Unlisted, "code": hostfuncs.Code}[name]
	if !ok {
		return 0, fault.New(fault.Invalid, "--tools: got %q, want core, all or code", name).Try("Leave the flag out for the usual set.")
	}
	return set, nil
}

// addTools routes every operation by name alone. Listing is a separate matter:
// it follows the policy of the moment, and start-up does not wait for schemas.
// A tool that the policy refuses thus answers `denied`, with the reason.
func (s *Server) addTools() {
	var tools []server.ServerTool
	for _, op := range hostfuncs.Operations(hostfuncs.Unlisted, safety.Full) {
		tools = append(tools, server.ServerTool{Tool: protocol.Tool{Name: op.Name}, Handler: s.callTool})
	}
	s.protocol.AddTools(tools...)
}

func (s *Server) listTools() []protocol.Tool {
	permission := s.box.Profile().Policy.Permission()
	var tools []protocol.Tool
	for _, op := range hostfuncs.Operations(s.set, permission) {
		// The hints that are left out default to "may destroy" and "reaches the world".
		hints := protocol.ToolAnnotation{ReadOnlyHint: new(op.ReadsOnly(permission))}
		if op.Local && !op.Acts {
			hints.OpenWorldHint = new(false)
		}
		tools = append(tools, protocol.Tool{Name: op.Name, Description: op.Description, RawInputSchema: op.Schema(), Annotations: hints})
	}
	return tools
}

func (s *Server) callTool(ctx context.Context, request protocol.CallToolRequest) (*protocol.CallToolResult, error) {
	caller := callerOf(ctx)
	if meta := request.Params.Meta; meta != nil && meta.ProgressToken != nil {
		caller.Progress = func(done, total int) { s.sendProgress(ctx, meta.ProgressToken, done, total) }
	}
	reply, form := s.dispatch(ctx, caller, request.Params)
	if form != nil {
		return form, nil
	}
	reply = fitPicture(reply)

	result := &protocol.CallToolResult{IsError: reply.Code != ""}
	if reply.Image != nil {
		result.Content = append(result.Content, protocol.NewImageContent(base64.StdEncoding.EncodeToString(reply.Image), reply.MIME))
	}
	if reply.Text != "" || reply.Image == nil {
		result.Content = append(result.Content, protocol.NewTextContent(reply.Text))
	}
	if reply.Untrusted {
		result.Content = append(result.Content, protocol.NewTextContent(hostfuncs.UntrustedNotice))
	}
	return result, nil
}

func (s *Server) sendProgress(ctx context.Context, token protocol.ProgressToken, done, total int) {
	params := map[string]any{"progressToken": token, "progress": done}
	if total > 0 {
		params["total"] = total
	}
	if err := s.protocol.SendNotificationToClient(ctx, "notifications/progress", params); err != nil {
		s.box.Parts().Log.Debug().Err(err).Msg("cannot send progress")
	}
}
