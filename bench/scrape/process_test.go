package scrape

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"
)

// workDir holds the binary and its home.
var workDir string

func TestMain(m *testing.M) {
	workDir = must(os.MkdirTemp("", "glovebox-bench-"))
	defer os.RemoveAll(workDir)
	m.Run()
}

// binary is the one that GLOVEBOX_BINARY names, or a fresh build. Its engine is compiled and cached.
var binary = sync.OnceValue(func() string {
	path := os.Getenv("GLOVEBOX_BINARY")
	if path == "" {
		path = filepath.Join(workDir, "glovebox")
		must(exec.Command("go", "build", "-o", path, "glovebox/cmd/glovebox").Output())
	}
	warm := exec.Command(path, "run", "-")
	warm.Env, warm.Stdin = append(os.Environ(), "GLOVEBOX_HOME="+workDir), strings.NewReader("return 1")
	must(warm.Output())
	return path
})

// glovebox runs a script under the default profile, with loopback allowed.
func glovebox(script, input string, flags ...string) *exec.Cmd {
	args := []string{"run", filepath.Join("scripts", script+".js"), "--input", input, "--format", "jsonl", "--allow-private", "127.0.0.1"}
	command := exec.Command(binary(), append(args, flags...)...)
	command.Env = append(os.Environ(), "GLOVEBOX_HOME="+workDir)
	return command
}

func inputFile(value any) string {
	path := filepath.Join(workDir, "input.json")
	must(0, os.WriteFile(path, must(json.Marshal(value)), 0o600))
	return path
}

// A trial is one run of a process, and takes its output.
type trial struct {
	output  [][]byte
	lastRow time.Time
	whole   time.Duration
	peakMB  float64
}

func (t *trial) Write(part []byte) (int, error) {
	t.output, t.lastRow = append(t.output, bytes.Clone(part)), time.Now()
	return len(part), nil
}

func (t *trial) rows() []string {
	return slices.Sorted(strings.Lines(string(bytes.Join(t.output, nil))))
}

func try(b *testing.B, command *exec.Cmd) *trial {
	b.Helper()
	var stderr bytes.Buffer
	t, start, ended := &trial{}, time.Now(), make(chan error)
	command.Stdout, command.Stderr = t, &stderr
	must(0, command.Start())
	go func() { ended <- command.Wait() }()
	for tick := time.Tick(5 * time.Millisecond); ; {
		select {
		case <-tick:
			t.peakMB = max(t.peakMB, peakMB(command.Process.Pid))
		case err := <-ended:
			if t.whole = time.Since(start); err != nil || stderr.Len() > 0 || t.peakMB == 0 {
				b.Fatalf("%s: error %v, peak memory %v MB (read from /proc)\n%s", command, err, t.peakMB, &stderr)
			}
			return t
		}
	}
}

// peakMB is a live process's highest resident size. The figure that wait gives would count its parent's too.
func peakMB(pid int) (megabytes float64) {
	status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", pid))
	_, line, _ := strings.Cut(string(status), "VmHWM:")
	_, _ = fmt.Sscan(line, &megabytes) // zero once the process has ended
	return megabytes / 1024
}
