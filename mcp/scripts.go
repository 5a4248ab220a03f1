package mcp

import (
	"cmp"
	"context"
	"encoding/json"
	"reflect"
	"strings"
	"time"

	protocol "github.com/mark3labs/mcp-go/mcp"
	"github.com/tidwall/gjson"
)

const (
	scriptPrefix = "script_"
	// scriptPoll is how soon clients hear of a script that any process has saved or deleted.
	scriptPoll = 500 * time.Millisecond
)

// ListScripts makes each saved script a tool of its own, until ctx ends. Call it before serving.
func (s *Server) ListScripts(ctx context.Context) {
	s.listsScripts = true
	go func() {
		for ticks := time.Tick(scriptPoll); ; {
			select {
			case <-ctx.Done():
				return
			case <-ticks:
			}
			if listed := s.listedScripts.Load(); listed != nil && !reflect.DeepEqual(*listed, s.scriptTools(ctx)) {
				s.ToolsChanged()
			}
		}
	}()
}

// scriptTools falls back on the last list while the database cannot be read.
func (s *Server) scriptTools(ctx context.Context) (tools []protocol.Tool) {
	if !s.listsScripts {
		return nil
	}
	scripts, err := s.dispatcher.SavedScripts(ctx)
	if err != nil {
		s.dispatcher.Log.Debug().Err(err).Msg("cannot list the saved scripts")
		return *cmp.Or(s.listedScripts.Load(), new([]protocol.Tool))
	}
	for _, script := range scripts {
		tool := protocol.Tool{Name: scriptPrefix + script.Name, Description: cmp.Or(script.Description, "Run the saved script "+script.Name+"."), RawInputSchema: script.Input}
		if !clientsAccept(script.Input) {
			if tool.RawInputSchema = json.RawMessage(`{"type":"object","properties":{}}`); len(script.Input) > 0 {
				tool.Description += " Its arguments: " + string(script.Input)
			}
		}
		tools = append(tools, tool)
	}
	s.listedScripts.Store(&tools)
	return tools
}

// clientsAccept knows the schemas over which some clients drop a tool, or every tool.
func clientsAccept(schema json.RawMessage) bool {
	root := gjson.ParseBytes(schema)
	if root.Get("type").Str != "object" || !root.Get("properties").IsObject() || root.Get("oneOf").Exists() || root.Get("anyOf").Exists() || root.Get("allOf").Exists() {
		return false
	}
	return wellSpelt(root)
}

func wellSpelt(schema gjson.Result) bool {
	if items := schema.Get("items"); !schema.IsObject() || (items.Exists() || schema.Get("type").Str == "array") && !wellSpelt(items) {
		return false
	}
	for _, property := range schema.Get("properties").ForEach {
		if !wellSpelt(property) {
			return false
		}
	}
	return true
}

// routeScript turns a call of a script's tool into one of run_script.
func (s *Server) routeScript(_ context.Context, _ any, request *protocol.CallToolRequest) {
	if name, ok := strings.CutPrefix(request.Params.Name, scriptPrefix); ok && s.listsScripts {
		args := struct {
			Name  string          `json:"name"`
			Input json.RawMessage `json:"input,omitempty"`
		}{name, request.Params.RawArguments}
		request.Params.Name = "run_script"
		request.Params.RawArguments, _ = json.Marshal(args) // it was read from JSON
	}
}
