//go:build linux

package sandbox

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/mark3labs/mcp-go/client"
	"github.com/mark3labs/mcp-go/client/transport"
	"github.com/mark3labs/mcp-go/mcp"
)

// installed returns the binary that GLOVEBOX_BINARY names, or a fresh build, and
// gives it a new home. Its Chrome does not exist, so a run that starts one fails.
func installed(b *testing.B) (binary, home string) {
	home = b.TempDir()
	b.Setenv("GLOVEBOX_HOME", home)
	b.Setenv("GLOVEBOX_CHROME", filepath.Join(home, "no-chrome"))
	if binary = os.Getenv("GLOVEBOX_BINARY"); binary == "" {
		binary = filepath.Join(home, "glovebox")
		b.Setenv("CGO_ENABLED", "0")
		must(exec.Command("go", "build", "-o", binary, "glovebox/cmd/glovebox").Output())
	}
	return binary, home
}

// BenchmarkCommand times `glovebox run` from start to exit, with a warm disk cache.
func BenchmarkCommand(b *testing.B) {
	binary, home := installed(b)
	for _, guest := range [][2]string{{"js", "return 42"}, {"ts", "return 42 as number"}, {"go", `package main; import "os"; func main() { os.Stdout.WriteString("42") }`}} {
		b.Run(guest[0], func(b *testing.B) {
			file := filepath.Join(home, "answer."+guest[0])
			must(0, os.WriteFile(file, []byte(guest[1]), 0o600))
			answer := func() {
				if got := must(exec.Command(binary, "run", file).Output()); string(got) != "42\n" {
					b.Fatalf("got %q, want 42", got)
				}
			}
			answer()
			timeEach(b, answer)
		})
	}
}

// BenchmarkCallThroughTheGate awaits a real operation, which is validated, permitted, paced, redacted and audited.
func BenchmarkCallThroughTheGate(b *testing.B) {
	const script = `const began = performance.now(), calls = 20_000;
		for (let i = 0; i < calls; i++) await host.call("cache_get", {key: "a"});
		return (performance.now() - began) * 1e6 / calls`
	binary, _ := installed(b)
	var times []float64
	for b.Loop() {
		command := exec.Command(binary, "run", "-")
		command.Stdin = strings.NewReader(script)
		times = append(times, must(strconv.ParseFloat(strings.TrimSpace(string(must(command.Output()))), 64)))
	}
	slices.Sort(times)
	b.ReportMetric(times[len(times)/2], "ns/op")
}

// BenchmarkPingAmong16 pings a server on stdio while sixteen of its guests spin.
func BenchmarkPingAmong16(b *testing.B) {
	binary, _ := installed(b)
	stdio := transport.NewStdio(binary, nil, "mcp", "--fuel", "1000000000000", "--log-level", "error")
	agent := client.NewClient(stdio, client.WithLegacyProtocolOnly()) //nolint:staticcheck // under the newest protocol, Ping sends nothing
	must(0, agent.Start(b.Context()))
	defer agent.Close()
	must(agent.Initialize(b.Context(), mcp.InitializeRequest{}))

	var spinning, ended sync.WaitGroup
	agent.OnNotification(func(n mcp.JSONRPCNotification) {
		if strings.HasSuffix(n.Method, "/progress") {
			spinning.Done()
		}
	})
	ctx, abandon := context.WithCancel(b.Context())
	for i := range 16 {
		spinning.Add(1)
		ended.Go(func() {
			reply, _ := agent.CallTool(ctx, mcp.CallToolRequest{Params: mcp.CallToolParams{
				Name: "run_code", Arguments: map[string]string{"code": "progress(1); for (;;);"}, Meta: &mcp.Meta{ProgressToken: fmt.Sprint(i)},
			}})
			if ctx.Err() == nil {
				b.Errorf("a guest stopped spinning: %+v", reply)
			}
		})
	}
	spinning.Wait()
	timeEach(b, func() { must(0, agent.Ping(ctx)) }) //nolint:staticcheck // as above
	abandon()
	ended.Wait()
}

// timeEach pauses between turns, so that each finds the other side idle or busy with something else.
func timeEach(b *testing.B, do func()) {
	var latencies []time.Duration
	for b.Loop() {
		time.Sleep(5 * time.Millisecond)
		began := time.Now()
		do()
		latencies = append(latencies, time.Since(began))
	}
	reportLatencies(b, latencies)
}
