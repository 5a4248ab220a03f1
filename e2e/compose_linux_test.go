//go:build deploy

package e2e

import (
	"context"
	"crypto/rand"
	"net/http"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"glovebox/internal/dev/procfs"
)

// composeProject is deploy/compose.yaml under a name, tokens and a port of its own.
type composeProject struct {
	t     *testing.T
	env   []string
	token string
}

func startCompose(t *testing.T) composeProject {
	p := composeProject{t: t, token: rand.Text()}
	p.env = append(os.Environ(), "COMPOSE_FILE=../deploy/compose.yaml", "COMPOSE_PROJECT_NAME=glovebox-test", "GLOVEBOX_PORT=0",
		"GLOVEBOX_TOKEN="+p.token, "GLOVEBOX_DASHBOARD_TOKEN="+rand.Text(), "GLOVEBOX_SIGN_IN_KEY="+rand.Text()+rand.Text(), "POSTGRES_PASSWORD="+rand.Text())
	t.Cleanup(func() {
		if t.Failed() {
			t.Log(p.docker("compose", "logs"))
		}
		p.docker("compose", "down", "--volumes")
	})
	p.docker("compose", "up", "--detach")
	return p
}

func (p composeProject) docker(words ...string) string {
	p.t.Helper()
	command := exec.CommandContext(context.WithoutCancel(p.t.Context()), "docker", words...)
	command.Env = p.env
	return strings.TrimSpace(runToEnd(p.t, command).ok())
}

// sandboxedRenderers counts a service's renderers, and fails unless each is an ordinary user's
// and has a seccomp filter and a network namespace beyond its container's.
func (p composeProject) sandboxedRenderers(service string) (count int) {
	for container := range strings.FieldsSeq(p.docker("compose", "ps", "--quiet", service)) {
		id, _ := strconv.Atoi(p.docker("inspect", "--format", "{{.State.Pid}}", container))
		first := procfs.Process(id)
		for _, process := range first.Descendants() {
			filters := process.Status("Seccomp_filters")
			if !strings.Contains(process.CommandLine(), "--type=renderer") || filters == "" {
				continue
			}
			count++
			if filters == first.Status("Seccomp_filters") || process.Link("ns/net") == first.Link("ns/net") || !strings.HasPrefix(process.Status("Uid"), "10001") {
				p.t.Errorf("a renderer of %s is not sandboxed: %s", service, process.Read("status"))
			}
		}
	}
	return count
}

// It needs root, to see the containers' processes, and the image that `docker compose build` makes.
func TestDeployComposeBrowsesInSandboxesOnEachWorker(t *testing.T) {
	p := startCompose(t)
	origin := "http://" + p.docker("compose", "port", "server", "8931")
	probeGives := func(want int) func() bool {
		return func() bool {
			response, err := http.Get(origin + "/ready") //nolint:noctx // the server may not listen yet
			if err != nil {
				return false
			}
			response.Body.Close()
			return response.StatusCode == want
		}
	}
	eventually(t, "readiness", probeGives(http.StatusOK))
	wantNotIn(t, p.docker("compose", "exec", "-T", "server", "glovebox", "doctor"), "FAIL", "sandbox is off")

	// With the server's own worker, three take five runs each at most, so eleven reach all of them.
	const script = `{"code": "await page.goto('about:blank'); await page.screenshot(); await page.pdf(); emit(1); await new Promise((done) => setTimeout(done, 200_000))"}`
	var runs []string
	for range 11 {
		_, started := askServer(t, origin+"/api/start_run", p.token, script)
		runs = append(runs, `{"run_id": `+gjson.Get(started, "run_id").Raw+`}`)
	}
	for _, run := range runs {
		eventually(t, "a run's page", func() bool {
			_, status := askServer(t, origin+"/api/get_run_status", p.token, run)
			return gjson.Get(status, "row_count").Int() == 1
		})
	}
	if p.sandboxedRenderers("server") == 0 || p.sandboxedRenderers("worker") == 0 {
		t.Error("found no renderer")
	}
	workers := map[string]bool{}
	for _, run := range runs {
		askServer(t, origin+"/api/cancel_run", p.token, run)
		_, report := askServer(t, origin+"/api/get_run_report", p.token, run)
		workers[gjson.Get(report, "worker").Str] = true
	}
	if len(workers) != 3 {
		t.Errorf("got the workers %v, want three", workers)
	}

	p.docker("compose", "stop", "database")
	eventually(t, "the loss of readiness", probeGives(http.StatusServiceUnavailable))
	p.docker("compose", "start", "database")
	eventually(t, "readiness again", probeGives(http.StatusOK))
}
