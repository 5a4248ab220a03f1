package mcp

import (
	"context"
	"io"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/mark3labs/mcp-go/client"
	"github.com/mark3labs/mcp-go/client/transport"
	protocol "github.com/mark3labs/mcp-go/mcp"

	"glovebox"
	"glovebox/configs"
	"glovebox/internal/dev/binarytest"
	"glovebox/internal/dev/must"
)

// hang is how long anything may take on a busy machine.
const hang = time.Minute

type args = map[string]any

// cacheDir is shared, so that the JS engine is compiled once.
var cacheDir string

func TestMain(m *testing.M) {
	home := must.Get(os.MkdirTemp("", "gb-mcp-"))
	defer os.RemoveAll(home)
	must.Do(os.Setenv("GLOVEBOX_HOME", home))
	must.Do(os.Unsetenv("GLOVEBOX_DATABASE_URL"))
	cacheDir = filepath.Join(home, "cache")
	m.Run()
}

func loadProfile(t *testing.T, name string) *configs.Profile {
	t.Helper()
	profile, err := configs.Load(configs.Options{Profile: name})
	must.Succeed(t, err)
	return profile
}

// newServer returns a server with a database of its own, under a built-in profile.
func newServer(t *testing.T, profile, tools string) *Server {
	t.Helper()
	data := t.TempDir()
	box := glovebox.New(loadProfile(t, profile), glovebox.Options{Version: "1.2.3", Home: configs.Folders{Config: data, Data: data, Cache: cacheDir}})
	t.Cleanup(box.Close)
	set, err := ParseToolSet(tools)
	must.Succeed(t, err)
	return NewServer(box, set)
}

// serveUntilCleanup runs a server, and requires it to end without an error when the test does.
func serveUntilCleanup(t *testing.T, serve func(ctx context.Context) error) {
	ended := make(chan error, 1)
	go func() { ended <- serve(t.Context()) }()
	t.Cleanup(func() { must.Succeed(t, <-ended) })
}

// agent is mcp-go's own client.
type agent struct {
	*client.Client
	t             *testing.T
	hello         *protocol.InitializeResult
	notifications chan protocol.JSONRPCNotification
}

func connect(t *testing.T, via transport.Interface) *agent {
	t.Helper()
	a := &agent{t: t, notifications: make(chan protocol.JSONRPCNotification, 100)}
	a.Client = client.NewClient(via, client.WithLegacyProtocolOnly()) //nolint:staticcheck // most clients still speak the older protocol
	a.OnNotification(func(n protocol.JSONRPCNotification) { a.notifications <- n })
	t.Cleanup(func() { a.Close() })
	var err error
	a.hello, err = binarytest.Initialize(t.Context(), a.Client)
	must.Succeed(t, err)
	return a
}

// overStdio connects through pipes. mcp-go gives all stdio clients of a process one session, so such tests are not parallel.
func overStdio(t *testing.T, s *Server) *agent {
	t.Helper()
	return connect(t, pipesTo(t, s))
}

func pipesTo(t *testing.T, s *Server) transport.Interface {
	serverIn, clientOut := io.Pipe()
	clientIn, serverOut := io.Pipe()
	serveUntilCleanup(t, func(ctx context.Context) error {
		defer serverOut.Close()
		return s.ServeStdio(ctx, serverIn, serverOut)
	})
	return transport.NewIO(clientIn, clientOut, nil)
}

// call returns a tool's first text, and whether that is an error.
func (a *agent) call(name string, arguments any) (text string, failed bool) {
	a.t.Helper()
	result, err := a.CallTool(a.t.Context(), protocol.CallToolRequest{Params: protocol.CallToolParams{Name: name, Arguments: arguments}})
	must.Succeed(a.t, err)
	return protocol.GetTextFromContent(result.Content[0]), result.IsError
}

func (a *agent) ok(name string, arguments any) string {
	a.t.Helper()
	text, failed := a.call(name, arguments)
	if failed {
		a.t.Fatalf("%s: %s", name, text)
	}
	return text
}

func (a *agent) tools() map[string]protocol.Tool {
	a.t.Helper()
	listed, err := a.ListTools(a.t.Context(), protocol.ListToolsRequest{})
	must.Succeed(a.t, err)
	tools := map[string]protocol.Tool{}
	for _, tool := range listed.Tools {
		tools[tool.Name] = tool
	}
	return tools
}

// await returns the parameters of the next notification of a method.
func (a *agent) await(method string) map[string]any {
	a.t.Helper()
	for deadline := time.After(hang); ; {
		select {
		case n := <-a.notifications:
			if n.Method == method {
				return n.Params.AdditionalFields
			}
		case <-deadline:
			a.t.Fatalf("got no %s", method)
		}
	}
}
