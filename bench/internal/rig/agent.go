package rig

import (
	"crypto/rand"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/mark3labs/mcp-go/client"
	"github.com/mark3labs/mcp-go/client/transport"
	"github.com/mark3labs/mcp-go/mcp"

	"glovebox/internal/dev/binarytest"
	"glovebox/internal/dev/must"
)

// Args are a tool's arguments.
type Args = map[string]any

// Agent is an MCP client, with the server that it started.
type Agent struct {
	*client.Client
	b *testing.B
	// Stop ends the server and waits for it. So does the end of the benchmark.
	Stop func()
}

// MCP starts `glovebox mcp` on stdio.
func (h *Home) MCP(flags ...string) *Agent {
	return Serve(h.b, h.Command(append([]string{"mcp"}, flags...)...))
}

// Serve starts any server on stdio.
func Serve(b *testing.B, command *exec.Cmd) *Agent {
	server := binarytest.NewServer(command)
	command.Stderr = nil // so that keeping a peer's log is no part of its figures
	return connect(b, must.Get(server.StartOnStdio()), func() {
		server.Stdin.Close()
		_ = server.Wait() // a peer may end by a signal of its own
	})
}

// MCPOverHTTP starts `glovebox mcp` on a free port.
func (h *Home) MCPOverHTTP() *Agent {
	server, origin, token := h.listen()
	via := must.Get(binarytest.OverHTTP(origin, token))
	return connect(h.b, via, func() {
		via.Close()
		must.Do(server.Stop())
	})
}

func (h *Home) listen() (server *binarytest.Server, origin, token string) {
	command := h.Command("mcp", "--http", ":0")
	token = rand.Text()
	command.Env = append(slices.Clip(command.Env), "GLOVEBOX_TOKEN="+token)
	server = binarytest.NewServer(command)
	return server, must.Get(server.StartOnHTTP(h.b.Context())), token
}

func connect(b *testing.B, via transport.Interface, stop func()) *Agent {
	a := &Agent{client.NewClient(via, client.WithLegacyProtocolOnly()), b, sync.OnceFunc(stop)} //nolint:staticcheck // the protocol that every peer speaks
	b.Cleanup(a.Stop)
	must.Get(binarytest.Initialize(b.Context(), a.Client))
	return a
}

// Call requires a tool to succeed. It returns the reply's texts, with a picture as its base64, each on its own lines.
func (a *Agent) Call(tool string, arguments any) string {
	result := must.Get(a.CallTool(a.b.Context(), mcp.CallToolRequest{Params: mcp.CallToolParams{Name: tool, Arguments: arguments}}))
	var parts []string
	for _, content := range result.Content {
		switch content := content.(type) {
		case mcp.TextContent:
			parts = append(parts, content.Text)
		case mcp.ImageContent:
			parts = append(parts, content.Data)
		}
	}
	text := strings.Join(parts, "\n")
	if result.IsError {
		a.b.Fatalf("%s %.300s: %.2000s", tool, JSON(arguments), text)
	}
	return text
}

// In returns the same agent, reporting to a sub-benchmark.
func (a Agent) In(b *testing.B) *Agent {
	a.b = b
	return &a
}
