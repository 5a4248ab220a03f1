package e2e

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"glovebox/internal/dev/must"
	"glovebox/internal/dev/porttest"
	"glovebox/internal/store/storetest"
)

const howExamplesAreTested = `A block is run if its language is sh, console, yaml, js, ts, go or sql.
docs/architecture.md lists the marks for any other, under "Tests".`

var (
	guestLanguages = []string{"js", "ts", "go", "sql"}
	namedGuest     = regexp.MustCompile(`^(?://|--) (glovebox .*?)?(\w+\.(?:js|ts|go|sql))\b.*`)
	ownCommand     = regexp.MustCompile(`^(#|export |echo |(\w+=.* )?glovebox |\s)`)
	needsWindow    = regexp.MustCompile(`glovebox (login|record) |--headed`)
	foundNothing   = regexp.MustCompile(`\bnull\b|\[\]|(?m:^incomplete:)`)
	makeTarget     = regexp.MustCompile(`\bmake ([\w-]+)`)
)

func TestEveryExampleInTheManual(t *testing.T) {
	t.Parallel()
	tryManual(t, readManual(t))
}

// tryManual runs each page's examples in order, in one home, as a reader would try them.
func tryManual(t *testing.T, manual []manualPage) {
	proxy, authority := serveExampleSites(t)
	for _, page := range manual {
		if len(page.Blocks) == 0 {
			continue
		}
		t.Run(filepath.Base(page.Name), func(t *testing.T) {
			t.Parallel()
			h := newReadersHome(t, manual)
			h.Env = append(h.Env, "GLOVEBOX_NETWORK_PROXY="+proxy, "GLOVEBOX_NETWORK_PROXY_RESOLVES=true",
				"GLOVEBOX_NETWORK_PROXY_BYPASS=127.0.0.1", "GLOVEBOX_NETWORK_EXTRA_CA="+h.write("ca.pem", authority))
			for _, b := range page.Blocks {
				t.Run(fmt.Sprint("line ", b.Line), func(t *testing.T) { h.in(t).check(b) })
			}
		})
	}
}

// serveExampleSites returns an upstream proxy that takes every connection to one
// fixture, so that no example can look a name up or leave the machine.
func serveExampleSites(t *testing.T) (proxy, authorityPEM string) {
	origin, authorityPEM := serveSecure(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		files, _ := filepath.Glob(filepath.Join("testdata/manual/site", r.URL.Path) + ".*")
		switch {
		case len(files) > 0:
			http.ServeFile(w, r, files[0])
		case filepath.Ext(r.URL.Path) == "":
			http.SetCookie(w, &http.Cookie{Name: "visit", Value: "1"})
			http.ServeFile(w, r, "testdata/manual/site/shop.html")
		default:
			http.NotFound(w, r)
		}
	}), "example.test", "*.example.test")
	fixture := "127.0.0.1" + origin[strings.LastIndexByte(origin, ':'):]
	return serve(t, http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { tunnel(w, fixture) })).URL, authorityPEM
}

// newReadersHome has glovebox on its PATH, one agent client, and each guest to which the manual gives a file name.
func newReadersHome(t *testing.T, manual []manualPage) *home {
	h := newHome(t).asNewUser()
	path, err := binary()
	must.Succeed(t, err)
	must.Succeed(t, os.Symlink(filepath.Dir(path), filepath.Join(h.Dir, "bin")))
	caches, err := os.UserCacheDir()
	must.Succeed(t, err)
	h.Env = append(h.Env, "PATH="+filepath.Dir(path)+":"+os.Getenv("PATH"), "GOCACHE="+cmp.Or(os.Getenv("GOCACHE"), filepath.Join(caches, "go-build")))
	h.write(".cursor/mcp.json", "{}")
	for _, page := range manual {
		for _, b := range page.Blocks {
			if named := namedGuest.FindStringSubmatch(b.Text); named != nil {
				h.write(named[2], h.withStandIns(b.Text))
			}
		}
	}
	return h
}

// withStandIns puts the test's own sites, port, database and run in place of the manual's.
func (h *home) withStandIns(text string) string {
	const database = "postgres://glovebox@db.example.com/glovebox"
	if strings.Contains(text, database) {
		text = strings.ReplaceAll(text, database, "'"+storetest.Postgres(h.t)+"'")
	}
	port := fmt.Sprint(porttest.Hold(h.t))
	return strings.NewReplacer(
		"example.com", "example.test", "RUN_ID", "$(last_run)", "8931", port,
		"glovebox serve\n", "glovebox serve --http "+port+"\n", "glovebox extension\n", "glovebox extension --ports "+port+"\n",
	).Replace(text)
}

func (h *home) check(b block) {
	h.t.Helper()
	switch b.Mark {
	case "":
		h.try(b, "")
	case "given":
		h.try(b, "{ "+h.withStandIns(b.Note)+"; } >/dev/null 2>&1\n")
	case "excerpt":
		source, err := os.ReadFile(filepath.Join("..", b.Note))
		must.Succeed(h.t, err)
		wantIn(h.t, withoutSpace(string(source)), withoutSpace(b.Text))
	case "build":
		makefile, err := os.ReadFile("../Makefile")
		must.Succeed(h.t, err)
		for _, target := range makeTarget.FindAllStringSubmatch(b.Text, -1) {
			wantIn(h.t, string(makefile), "\n"+target[1]+":")
		}
	case "output", "fragment": // the note says why it cannot be run
	default:
		h.t.Fatalf("unknown mark %q. %s", b.Mark, howExamplesAreTested)
	}
}

// try runs an example after the shell commands in given.
func (h *home) try(b block, given string) {
	h.t.Helper()
	text := h.withStandIns(b.Text)
	switch {
	case b.Language == "sh":
		h.shell(given + h.onlyOurs(text))
	case b.Language == "console":
		h.tryTranscript(given, text)
	case b.Language == "yaml":
		h.write("config.yaml", text)
		h.shell(given + "glovebox policy show")
	case slices.Contains(guestLanguages, b.Language):
		h.tryGuest(given, b.Language, text)
	default:
		h.t.Fatalf("no test runs this block. %s", howExamplesAreTested)
	}
}

// onlyOurs keeps a new example from starting or installing something else on the machine that runs the tests.
func (h *home) onlyOurs(commands string) string {
	h.t.Helper()
	for line := range strings.Lines(commands) {
		if !ownCommand.MatchString(line) {
			h.t.Fatalf("%q is not a glovebox command, so it is not run. %s", line, howExamplesAreTested)
		}
	}
	return commands
}

// tryTranscript runs the lines that start with $, and expects the others. In those, … stands for any text.
func (h *home) tryTranscript(given, transcript string) {
	h.t.Helper()
	var commands, shown string
	for line := range strings.Lines(transcript) {
		if command, ok := strings.CutPrefix(line, "$ "); ok {
			commands += command
		} else {
			shown += line
		}
	}
	got := h.shell(given + "set +e\n" + h.onlyOurs(commands) + "true")
	if !regexp.MustCompile("^" + strings.ReplaceAll(regexp.QuoteMeta(withoutSpace(shown)), "…", ".*") + "$").MatchString(withoutSpace(got)) {
		h.t.Errorf("got\n%s\nwant\n%s", got, shown)
	}
}

// tryGuest runs a guest by the command in its first line, or else as a saved script on the shop.
func (h *home) tryGuest(given, language, code string) {
	h.t.Helper()
	file := h.write("example."+language, code)
	command := "glovebox scripts save " + file + ` >/dev/null; glovebox scripts run example --input '{"url": "https://shop.example.test/"}'`
	if named := namedGuest.FindStringSubmatch(code); named != nil && named[1] != "" {
		command = named[0][len("// "):]
	}
	if got := h.shell(given + command); foundNothing.MatchString(got) {
		h.t.Errorf("the example missed something on testdata/manual/site:\n%s", got)
	}
}

// shell requires a script to succeed, and returns all that it printed.
func (h *home) shell(script string) string {
	h.t.Helper()
	if needsWindow.MatchString(script) {
		h.newDesk()
	}
	prelude, err := os.ReadFile("testdata/manual/prelude.sh")
	must.Succeed(h.t, err)
	ctx, cancel := context.WithTimeout(h.t.Context(), patience)
	defer cancel()
	bash := exec.CommandContext(ctx, "bash", "-c", string(prelude)+script)
	bash.Dir = h.Dir
	bash.Env = h.Env
	bash.WaitDelay = time.Second
	output, err := bash.CombinedOutput()
	if err != nil {
		h.t.Fatalf("%s\n%v:\n%s", script, err, output)
	}
	return string(output)
}

func withoutSpace(text string) string { return strings.Join(strings.Fields(text), "") }
