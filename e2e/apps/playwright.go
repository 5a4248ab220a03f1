//go:build unix

package apps

import (
	"context"
	"encoding/json"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"glovebox/internal/base/pause"
	"glovebox/internal/dev/must"
)

// Playwright MCP's tools fail at once for a target that is not there yet, and it waits only for texts. It is asked
// again at no cost but time, which is better than an agent could do.
const (
	playwrightPatience = 15 * time.Second
	playwrightPoll     = 25 * time.Millisecond
	noMatch            = "does not match any elements"
)

// Playwright is a [Driver] that translates steps for Playwright MCP.
type Playwright struct {
	*Client
	linkedBytes int
	unread      string // the file of the last snapshot, if the replies have not shown what is in it
}

// Playwright starts Playwright MCP, from bench/node_modules, on a Chrome that looks up no name. It has the same folders
// for uploads and downloads as [Site.Glovebox].
func (s *Site) Playwright(t testing.TB, chrome string, flags ...string) *Playwright {
	t.Helper()
	config := filepath.Join(t.TempDir(), "config.json")
	launch := Args{"args": []string{"--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"}}
	must.Succeed(t, os.WriteFile(config, must.Get(json.Marshal(Args{"browser": Args{"launchOptions": launch}})), 0o600))
	command := exec.Command("node", filepath.Join(Root(), "bench/node_modules/@playwright/mcp/cli.js"),
		"--headless", "--isolated", "--no-sandbox", "--executable-path", chrome, "--viewport-size", "1280x800",
		"--timeout-action", "15000", "--caps", "testing", "--config", config, "--output-dir", filepath.Join(s.Data, "downloads"))
	command.Args = append(command.Args, flags...)
	command.Dir = s.Data
	return &Playwright{Client: s.Connect(t, command)}
}

// Do makes the calls that stand for a step.
func (p *Playwright) Do(ctx context.Context, step Step) (reply string, err error) {
	if step.Tool == "browser_wait" {
		if err := p.await(ctx, step); err != nil {
			return "", err
		}
		return p.call(ctx, Step{"browser_wait_for", Args{"time": 0.001}}) // for the reply that a wait gives
	}
	calls, err := forPlaywright(step)
	for _, call := range calls {
		if reply, err = p.call(ctx, call); err != nil {
			break
		}
	}
	return reply, err
}

var linkedSnapshot = regexp.MustCompile(`\[Snapshot\]\((.+)\)`)

func (p *Playwright) call(ctx context.Context, call Step) (reply string, err error) {
	if call.Args["target"] != nil || call.Args["fields"] != nil || call.Args["startTarget"] != nil {
		p.readSnapshot()
	}
	err = poll(ctx, func() (bool, error) {
		reply, err = p.Client.Do(ctx, call)
		return !matchesNothing(err), err
	})
	link := linkedSnapshot.FindStringSubmatch(reply)
	if link != nil && (p.unread != "" || !strings.Contains(reply, "### Snapshot changes")) {
		p.unread = link[1]
	}
	return reply, err
}

// LinkedBytes counts the snapshots that an agent had to read from files. A reply only links to its snapshot, and has
// the changes if they are few. Where it has none, the file is read before the next act on a target, or else now.
func (p *Playwright) LinkedBytes() int {
	p.readSnapshot()
	return p.linkedBytes
}

func (p *Playwright) readSnapshot() {
	if p.unread != "" {
		p.linkedBytes += len(must.Get(os.ReadFile(filepath.Join(p.site.Data, p.unread))))
		p.unread = ""
	}
}

// await polls a tool that only finds its target.
func (p *Playwright) await(ctx context.Context, wait Step) error {
	defer func(before int) { p.Replied = before }(p.Replied)
	target := wait.Args["target"].(string)
	if wait.Args["state"] == nil {
		target = visible(target)
	}
	return poll(ctx, func() (bool, error) {
		_, err := p.Client.Do(ctx, Step{"browser_generate_locator", Args{"target": target + " >> nth=0"}})
		if wait.Args["state"] != "detached" {
			return err == nil, err
		}
		return matchesNothing(err), nil
	})
}

func matchesNothing(err error) bool { return err != nil && strings.Contains(err.Error(), noMatch) }

func poll(ctx context.Context, try func() (done bool, err error)) error {
	ctx, cancel := context.WithTimeout(ctx, playwrightPatience)
	defer cancel()
	for {
		done, err := try()
		if done {
			return err
		}
		if late := pause.For(ctx, playwrightPoll); late != nil {
			return errors.Join(late, err)
		}
	}
}
