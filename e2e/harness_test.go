// Package e2e tests the built binary as its users meet it: from a command line
// and from a real MCP client, against sites on loopback.
package e2e

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"glovebox/internal/dev/binarytest"
	"glovebox/internal/dev/must"
	"glovebox/internal/store/storetest"
)

// patience is how long anything may take on a busy machine before it counts as a hang.
const patience = 90 * time.Second

// suiteDir holds the binary, and the cache of compiled modules that all homes share.
var suiteDir string

func TestMain(m *testing.M) {
	var err error
	if suiteDir, err = os.MkdirTemp("", "gb-e2e-"); err != nil {
		panic(err)
	}
	defer os.RemoveAll(suiteDir)
	defer storetest.Stop()
	m.Run()
}

var binary = sync.OnceValues(func() (string, error) { return binarytest.Build(suiteDir) })

// home is one user's state, with a working folder and a temporary folder of its own.
type home struct {
	t   *testing.T
	Dir string   // GLOVEBOX_HOME, and the working folder
	Tmp string   // TMPDIR
	Env []string // append to it

	owner  *testing.T // that made it
	shared *sync.Once // see shareChrome
	// Life is how long a process may last. One server may have a whole table of cases to get through.
	Life time.Duration
}

func newHome(t *testing.T) *home {
	t.Helper()
	skipIfNotOverRelay(t)
	// Not t.TempDir: Chrome makes a socket in here, and its path must be short.
	dir, err := os.MkdirTemp(suiteDir, "") //nolint:usetesting // see above
	must.Succeed(t, err)
	h := &home{t: t, owner: t, shared: new(sync.Once), Dir: dir, Tmp: filepath.Join(dir, "tmp"), Life: 3 * patience}
	must.Succeed(t, os.Mkdir(h.Tmp, 0o700))
	must.Succeed(t, os.MkdirAll(filepath.Join(suiteDir, "cache"), 0o700))
	must.Succeed(t, os.Symlink(filepath.Join(suiteDir, "cache"), filepath.Join(dir, "cache")))
	h.Env = append(binarytest.Environ(dir), "TMPDIR="+h.Tmp)
	return h
}

// write makes a file in the home and returns its path. config.yaml is the config.
func (h *home) write(name, text string) string {
	h.t.Helper()
	path := filepath.Join(h.Dir, name)
	must.Succeed(h.t, os.MkdirAll(filepath.Dir(path), 0o700))
	must.Succeed(h.t, os.WriteFile(path, []byte(text), 0o600))
	return path
}

// profile makes the settings, given as a YAML flow mapping, the profile in force.
func (h *home) profile(settings string) *home {
	h.t.Helper()
	h.write("config.yaml", "profile: test\nprofiles:\n  test: "+settings+"\n")
	return h
}

// command prepares a process that is killed if it outlasts the test, or its life.
func (h *home) command(args ...string) *exec.Cmd {
	h.t.Helper()
	path, err := binary()
	must.Succeed(h.t, err)
	if len(args) > 0 {
		h.shareChrome(args[0])
	}
	ctx, cancel := context.WithTimeout(context.Background(), h.Life)
	h.t.Cleanup(cancel)
	command := exec.CommandContext(ctx, path, args...)
	command.Dir = h.Dir
	command.Env = h.Env
	command.WaitDelay = time.Second
	return command
}

// outcome is what a finished command left.
type outcome struct {
	t              *testing.T
	Stdout, Stderr string
	Status         int
}

// run runs glovebox to its end.
func (h *home) run(args ...string) outcome {
	h.t.Helper()
	return h.pipe("", args...)
}

// script runs JS with `glovebox run -`.
func (h *home) script(code string, flags ...string) outcome {
	h.t.Helper()
	return h.pipe(code, append([]string{"run", "-"}, flags...)...)
}

func (h *home) pipe(stdin string, args ...string) outcome {
	h.t.Helper()
	command := h.command(args...)
	command.Stdin = strings.NewReader(stdin)
	return runToEnd(h.t, command)
}

// runToEnd runs a command that may exit with any status.
func runToEnd(t *testing.T, command *exec.Cmd) outcome {
	t.Helper()
	var stdout, stderr bytes.Buffer
	command.Stdout = &stdout
	command.Stderr = &stderr
	if err := command.Run(); err != nil && !errors.As(err, new(*exec.ExitError)) {
		t.Fatalf("%v: %v", command.Args, err)
	}
	return outcome{t, stdout.String(), stderr.String(), command.ProcessState.ExitCode()}
}

// ok requires that the command completed, and returns standard output without its last newline.
// Many fixtures fail on purpose, so a run may be degraded; the tests of health check that status.
func (o outcome) ok() string {
	o.t.Helper()
	if isDegraded := o.Status == 5 && strings.Contains(o.Stderr, "degraded: "); o.Status != 0 && !isDegraded {
		o.t.Fatalf("exit status %d\nstdout: %s\nstderr: %s", o.Status, o.Stdout, o.Stderr)
	}
	return strings.TrimSuffix(o.Stdout, "\n")
}

// fails requires an exit status, and an error with a code, a cause and a next step.
func (o outcome) fails(status int, code string, causes ...string) {
	o.t.Helper()
	if o.Status != status {
		o.t.Errorf("exit status: got %d, want %d\nstderr: %s", o.Status, status, o.Stderr)
	}
	wantIn(o.t, "\n"+o.Stderr, append(causes, "\n"+code+": ", "next")...)
}

func wantIn(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("want %q in:\n%.3000s", part, text)
		}
	}
}

func wantNotIn(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if strings.Contains(text, part) {
			t.Errorf("want no %q in:\n%.3000s", part, text)
		}
	}
}

// wantJSON compares JSON texts, whatever their spacing. The order of keys counts.
func wantJSON(t *testing.T, got, want string) {
	t.Helper()
	var compactGot, compactWant bytes.Buffer
	must.Succeed(t, json.Compact(&compactWant, []byte(want)))
	if err := json.Compact(&compactGot, []byte(got)); err != nil || compactGot.String() != compactWant.String() {
		t.Errorf("got  %.3000s\nwant %s", got, want)
	}
}

func decode[T any](t *testing.T, text string) (value T) {
	t.Helper()
	if err := json.Unmarshal([]byte(text), &value); err != nil {
		t.Fatalf("%v in:\n%.3000s", err, text)
	}
	return value
}

// eventually waits for something that another process does in its own time.
func eventually(t *testing.T, what string, happened func() bool) {
	t.Helper()
	for deadline := time.Now().Add(patience / 3); !happened(); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("gave up waiting until %s", what)
		}
	}
}

// audited waits until the audit log has each text. A server that is still running writes its entries in batches.
func (h *home) audited(wants ...string) {
	h.t.Helper()
	for _, want := range wants {
		eventually(h.t, "the audit log has "+want, func() bool {
			return strings.Contains(h.run("audit", "--format", "jsonl").ok(), want)
		})
	}
}

// in returns the same home, reporting to a subtest.
func (h home) in(t *testing.T) *home {
	h.t = t
	return &h
}
