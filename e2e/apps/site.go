//go:build unix

package apps

import (
	"context"
	"fmt"
	"net"
	"net/http"
	"os"
	"os/exec"
	"strings"
	"syscall"
	"testing"
	"time"

	"glovebox/internal/dev/binarytest"
	"glovebox/internal/dev/must"
	"glovebox/internal/dev/porttest"
)

const startTimeout = 3 * time.Minute

// Site is a running application with a copy of the seeded data that is its own.
type Site struct {
	*App
	Network string // more of the network settings of its Glovebox, such as "writes: ask"
	Bound   string // those that keep it from other hosts, in place of an allow list
	// URL is its origin, on 127.0.0.1.
	URL string
	// Data is the folder of that copy.
	Data string

	port   string
	server *binarytest.Server
}

// Start installs the application if need be, and returns once it answers. The caller must stop the site.
func (a *App) Start(ctx context.Context) (*Site, error) { return a.startOn(ctx, freePort()) }

func (a *App) startOn(ctx context.Context, port string) (site *Site, err error) {
	seeded, err := a.Install(ctx)
	if err != nil {
		return nil, err
	}
	s := &Site{App: a, port: port, Data: must.Get(os.MkdirTemp("", "gb-app-"))}
	s.URL = "http://127.0.0.1:" + s.port
	defer func() {
		if err != nil {
			s.Stop()
		}
	}()
	if output, err := exec.CommandContext(ctx, "cp", "-a", seeded+"/.", s.Data).CombinedOutput(); err != nil {
		return nil, fmt.Errorf("copying the data of %s: %w\n%s", a.Name, err, output)
	}
	command := s.command(context.WithoutCancel(ctx), a.Serve)
	command.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	command.WaitDelay = time.Second // for a child that has left the group, and holds the log open
	s.server = binarytest.NewServer(command)
	command.Stdout = command.Stderr
	ctx, cancel := context.WithTimeout(ctx, startTimeout)
	defer cancel()
	if err := s.server.StartUntil(ctx, func() bool { return s.answers(ctx) }); err != nil {
		return nil, fmt.Errorf("%s did not answer at %s: %w", a.Name, a.Ready, err)
	}
	return s, nil
}

// StartFor starts a site that ends with the test. Its port is held from the first, or something else could be given it before the site listens.
func (a *App) StartFor(t testing.TB) *Site {
	t.Helper()
	site, err := a.startOn(t.Context(), fmt.Sprint(porttest.Hold(t)))
	must.Succeed(t, err)
	t.Cleanup(site.Stop)
	return site
}

// Stop kills the site's processes and removes its data.
func (s *Site) Stop() {
	if s.server != nil && s.server.Command.Process != nil {
		_ = syscall.Kill(-s.server.Command.Process.Pid, syscall.SIGKILL) // they may have ended
		_ = s.server.Wait()
	}
	os.RemoveAll(s.Data)
}

// Answer puts a question to the application itself, with no browser between.
func (s *Site) Answer(ctx context.Context, question string) (string, error) {
	output, err := s.command(ctx, s.Ask, question).CombinedOutput()
	if err != nil {
		return "", fmt.Errorf("asking %s %q: %w\n%s", s.Name, question, err, output)
	}
	return strings.TrimSpace(string(output)), nil
}

func (s *Site) command(ctx context.Context, script string, arguments ...string) *exec.Cmd {
	command := s.script(ctx, s.Data, script, arguments...)
	command.Env = append(command.Env, "PORT="+s.port, "URL="+s.URL)
	return command
}

func (s *Site) answers(ctx context.Context) bool {
	response, err := http.DefaultClient.Do(must.Get(http.NewRequestWithContext(ctx, http.MethodGet, s.URL+s.Ready, nil)))
	if err != nil {
		return false
	}
	response.Body.Close()
	return response.StatusCode < http.StatusBadRequest
}

func freePort() string {
	listener := must.Get(net.Listen("tcp", "127.0.0.1:0"))
	defer listener.Close()
	return fmt.Sprint(listener.Addr().(*net.TCPAddr).Port)
}
