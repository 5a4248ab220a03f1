// Package server times the built binary's doors, with work that takes next to
// no time behind them. Build it first with `make build`.
package server

import (
	"bufio"
	"fmt"
	"io"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"
	"time"
)

const (
	binary = "../../bin/glovebox"
	hello  = `{"protocolVersion":"2025-11-25","capabilities":{},"clientInfo":{"name":"bench","version":"1"}}`
)

func check(b *testing.B, err error) {
	b.Helper()
	if err != nil {
		b.Fatal(err)
	}
}

// median reports the median of what once returns, which leaves out set-up and cold caches.
func median(b *testing.B, once func() time.Duration) {
	var times []time.Duration
	for b.Loop() {
		times = append(times, once())
	}
	slices.Sort(times)
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(times[len(times)/2].Seconds()*1000, "median-ms")
}

// server is `glovebox mcp`, spoken to by hand so that no client's time counts.
type server struct {
	b       *testing.B
	process *exec.Cmd
	in      io.WriteCloser
	out     *bufio.Reader
	lastID  int
}

func start(b *testing.B) *server {
	process := exec.Command(binary, "mcp")
	in, err := process.StdinPipe()
	check(b, err)
	out, err := process.StdoutPipe()
	check(b, err)
	process.Stderr = os.Stderr
	check(b, process.Start())
	s := &server{b: b, process: process, in: in, out: bufio.NewReader(out)}
	s.ask("initialize", hello, "serverInfo")
	return s
}

func (s *server) ask(method, params, want string) time.Duration {
	began := time.Now()
	s.lastID++
	fmt.Fprintf(s.in, `{"jsonrpc":"2.0","id":%d,"method":%q,"params":%s}`+"\n", s.lastID, method, params)
	if reply, err := s.out.ReadString('\n'); err != nil || !strings.Contains(reply, want) {
		s.b.Fatalf("%s: got %.300s (%v), want %s", method, reply, err, want)
	}
	return time.Since(began)
}

func (s *server) stop() {
	s.in.Close()
	check(s.b, s.process.Wait())
}

func BenchmarkStartToInitialize(b *testing.B) {
	b.Setenv("GLOVEBOX_HOME", b.TempDir())
	median(b, func() time.Duration {
		began := time.Now()
		defer start(b).stop()
		return time.Since(began)
	})
}

func BenchmarkToolCall(b *testing.B) {
	b.Setenv("GLOVEBOX_HOME", b.TempDir())
	for _, c := range []struct{ name, params, want string }{
		{"help", `{"name":"help"}`, "guest"},
		{"run_code", `{"name":"run_code","arguments":{"code":"return 6 * 7"}}`, ":42"},
		{"run_code with 1 MB of input", `{"name":"run_code","arguments":{"code":"return input.length","input":"` + strings.Repeat("x", 1e6) + `"}}`, ":1000000"},
		{"run_code with 10000 rows", `{"name":"run_code","arguments":{"code":"for (let i = 0; i < 1e4; i++) emit({i, name: 'row'})"}}`, ":10000"},
	} {
		b.Run(c.name, func(b *testing.B) {
			s := start(b)
			defer s.stop()
			median(b, func() time.Duration { return s.ask("tools/call", c.params, c.want) })
		})
	}
}

func BenchmarkCommand(b *testing.B) {
	b.Setenv("GLOVEBOX_HOME", b.TempDir())
	defer func() { check(b, exec.Command(binary, "call", "--stop").Run()) }()
	for _, c := range []struct{ line, stdin, want string }{
		{"version", "", "glovebox"},
		{"run -", "return 6 * 7", "42"},
		{"call run_code -", `{"code": "return 6 * 7"}`, ":42"},
	} {
		b.Run(c.line, func(b *testing.B) {
			median(b, func() time.Duration {
				began := time.Now()
				command := exec.Command(binary, strings.Fields(c.line)...)
				command.Stdin = strings.NewReader(c.stdin)
				if output, err := command.CombinedOutput(); err != nil || !strings.Contains(string(output), c.want) {
					b.Fatalf("got %s (%v), want %s", output, err, c.want)
				}
				return time.Since(began)
			})
		})
	}
}
