package browse

import (
	"crypto/rand"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/mark3labs/mcp-go/client"
	"github.com/mark3labs/mcp-go/client/transport"
	"github.com/mark3labs/mcp-go/mcp"
)

type args = map[string]any

// server is a running MCP server, and a client of it.
type server struct {
	*client.Client
	b    *testing.B
	mark string // in the environment of every process that it starts
	stop func()
}

func start(b *testing.B, command *exec.Cmd) *server {
	s := &server{b: b, mark: "BENCH_SERVER=" + rand.Text()}
	command.Env = append(append(os.Environ(), command.Env...), s.mark)
	stdin, err := command.StdinPipe()
	must(b, err)
	stdout, err := command.StdoutPipe()
	must(b, err)
	must(b, command.Start())
	s.stop = func() {
		stdin.Close()
		_ = command.Wait() // a peer may end by a signal of its own
	}
	s.Client = client.NewClient(transport.NewIO(stdout, stdin, nil), client.WithLegacyProtocolOnly()) //nolint:staticcheck // the protocol that all four speak
	must(b, s.Start(b.Context()))
	_, err = s.Initialize(b.Context(), mcp.InitializeRequest{Params: mcp.InitializeParams{ClientInfo: mcp.Implementation{Name: "bench", Version: "1"}}})
	must(b, err)
	return s
}

// call returns the text of a tool's reply, which must be no error.
func (s *server) call(tool string, arguments args) string {
	result, err := s.CallTool(s.b.Context(), mcp.CallToolRequest{Params: mcp.CallToolParams{Name: tool, Arguments: arguments}})
	must(s.b, err)
	var text strings.Builder
	for _, content := range result.Content {
		if content, ok := content.(mcp.TextContent); ok {
			text.WriteString(content.Text)
		}
	}
	if result.IsError {
		s.b.Fatalf("%s %v: %s", tool, arguments, &text)
	}
	return text.String()
}

var residentSize = regexp.MustCompile(`VmRSS:\s+(\d+)`)

// megabytes is the resident memory of the server and its helpers, without the browser.
func (s *server) megabytes() (total float64) {
	processes, _ := filepath.Glob("/proc/[0-9]*")
	for _, process := range processes {
		environment, _ := os.ReadFile(process + "/environ")
		program, _ := os.Readlink(process + "/exe")
		status, _ := os.ReadFile(process + "/status")
		if size := residentSize.FindSubmatch(status); size != nil && strings.Contains(string(environment), s.mark) && !strings.Contains(program, "chrom") {
			kilobytes, _ := strconv.ParseFloat(string(size[1]), 64)
			total += kilobytes / 1024
		}
	}
	return total
}

func must(b *testing.B, err error) {
	b.Helper()
	if err != nil {
		b.Fatal(err)
	}
}
