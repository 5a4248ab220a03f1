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

	"glovebox/bench/internal/rig"
)

type args = rig.Args

// server is a running MCP server, and a client of it.
type server struct {
	*rig.Agent
	b    *testing.B
	mark string // in the environment of every process that it starts
}

func start(b *testing.B, command *exec.Cmd, environment ...string) *server {
	mark := "BENCH_SERVER=" + rand.Text()
	command.Env = append(append(command.Environ(), environment...), mark)
	return &server{rig.Serve(b, command), b, mark}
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
