//go:build unix

package apps

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/mark3labs/mcp-go/client"
	"github.com/mark3labs/mcp-go/mcp"

	"glovebox/internal/dev/binarytest"
	"glovebox/internal/dev/must"
)

// Driver takes steps in a browser on one site. The error is the tool's own report of failure.
type Driver interface {
	Do(ctx context.Context, step Step) (reply string, err error)
}

// listDriver takes a list of steps as one, as a script does.
type listDriver interface {
	DoAll(ctx context.Context, steps []Step) (lastReply string, err error)
}

// Client is an MCP client, as a [Driver] for any server that has a step's tool.
type Client struct {
	Home    string // of a Glovebox
	Replied int    // bytes of text in the replies that were no errors

	client *client.Client
	site   *Site
}

// Connect starts an MCP server on stdio. It ends with the test.
func (s *Site) Connect(t testing.TB, command *exec.Cmd) *Client {
	t.Helper()
	server := binarytest.NewServer(command)
	via, err := server.StartOnStdio()
	must.Succeed(t, err)
	t.Cleanup(func() {
		server.Stdin.Close()
		_ = server.Wait() // a peer may end by a signal of its own
	})
	c := &Client{client: client.NewClient(via, client.WithLegacyProtocolOnly()), site: s} //nolint:staticcheck // the protocol that every server speaks
	if _, err := binarytest.Initialize(t.Context(), c.client); err != nil {
		t.Fatalf("%v: %v\n%s", command.Args, err, server.Log())
	}
	return c
}

// Glovebox starts `glovebox mcp` in a new home. Its profile is the default, but that it reaches only this site, has the
// password as a secret, and may upload from the data's `uploads`. Downloads go to `downloads` beside that.
// Each setting is one more line of the profile, such as "permission: full".
func (s *Site) Glovebox(t testing.TB, binary string, settings ...string) *Client {
	t.Helper()
	home := t.TempDir()
	uploads := filepath.Join(s.Data, "uploads")
	must.Succeed(t, os.MkdirAll(uploads, 0o700))
	host := "127.0.0.1:" + s.port
	profile := append([]string{
		fmt.Sprintf("network: {%s, allow_private: [%q], %s}", cmp.Or(s.Bound, "allow: ['"+host+"']"), host, s.Network),
		fmt.Sprintf("secrets: [{name: %s, env: APP_PASSWORD, origins: [%q]}]", secretName, s.URL),
		fmt.Sprintf("upload_dirs: [%q]", uploads),
		fmt.Sprintf("output_dir: %q", filepath.Join(s.Data, "downloads")),
	}, settings...)
	config := "profile: apps\nprofiles:\n  apps:\n    " + strings.Join(profile, "\n    ") + "\n"
	must.Succeed(t, os.WriteFile(filepath.Join(home, "config.yaml"), []byte(config), 0o600))
	command := exec.Command(binary, "mcp")
	command.Env = append(binarytest.Environ(home), "APP_PASSWORD="+Password)
	connected := s.Connect(t, command)
	connected.Home = home
	return connected
}

// Do calls the step's tool, and returns the reply's texts.
func (c *Client) Do(ctx context.Context, step Step) (string, error) {
	if path, ok := step.Args["url"].(string); ok && strings.HasPrefix(path, "/") {
		step = step.with("url", c.site.URL+path)
	}
	result, err := c.client.CallTool(ctx, mcp.CallToolRequest{Params: mcp.CallToolParams{Name: step.Tool, Arguments: step.Args}})
	if err != nil {
		return "", err
	}
	var texts []string
	for _, content := range result.Content {
		if text, ok := content.(mcp.TextContent); ok {
			texts = append(texts, text.Text)
		}
	}
	reply := strings.Join(texts, "\n")
	if result.IsError {
		return "", errors.New(reply)
	}
	c.Replied += len(reply)
	return reply, nil
}

// Follow takes the steps in order, up to the first that fails, and returns the last reply.
func Follow(ctx context.Context, driver Driver, steps []Step) (reply string, err error) {
	if whole, ok := driver.(listDriver); ok {
		return whole.DoAll(ctx, steps)
	}
	for i, step := range steps {
		if reply, err = driver.Do(ctx, step); err != nil {
			return "", fmt.Errorf("step %d, %s %.300s: %w", i+1, step.Tool, fmt.Sprint(step.Args), err)
		}
	}
	return reply, nil
}
