// Package server times the start of the built binary's servers, and of their sessions.
package server

import (
	"strings"
	"testing"

	"glovebox/bench/internal/rig"
	"glovebox/bench/internal/stats"
)

func BenchmarkStartToInitialize(b *testing.B) {
	home := rig.NewHome(b, "{}")
	stats.ReportLatency(b, func() float64 {
		var agent *rig.Agent
		defer func() { agent.Stop() }()
		return stats.Milliseconds(func() { agent = home.MCP() })
	})
}

func BenchmarkCommand(b *testing.B) {
	home := rig.NewHome(b, "{}")
	defer home.Run("call", "--stop")
	for _, c := range []struct{ line, stdin, want string }{
		{"version", "", "glovebox"},
		{"call run_code -", `{"code": "return 6 * 7"}`, ":42"},
	} {
		b.Run(c.line, func(b *testing.B) {
			stats.ReportLatency(b, func() float64 {
				return stats.Milliseconds(func() { rig.Want(b, home.In(b).Pipe(c.stdin, strings.Fields(c.line)...), c.want) })
			})
		})
	}
}
