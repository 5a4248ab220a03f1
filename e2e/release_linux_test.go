//go:build release

package e2e

import (
	"cmp"
	"crypto/rand"
	"debug/buildinfo"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"glovebox/internal/dev/must"
	"glovebox/internal/dev/procfs"
)

// execute runs a program in dir, and returns all that it printed.
func execute(t *testing.T, dir string, words ...string) string {
	t.Helper()
	command := exec.CommandContext(t.Context(), words[0], words[1:]...)
	command.Dir = dir
	output, err := command.CombinedOutput()
	if err != nil {
		t.Fatalf("%v: %v\n%s", words, err, output)
	}
	return string(output)
}

func TestRelease(t *testing.T) {
	// Not t.TempDir: another user must reach it, and Chrome needs a short path.
	top, err := os.MkdirTemp("", "gb-release-") //nolint:usetesting // see above
	must.Succeed(t, err)
	t.Cleanup(func() { must.Succeed(t, os.RemoveAll(top)) })
	must.Succeed(t, os.Chmod(top, 0o755))
	foreign := map[string]struct{ arch, emulator string }{"amd64": {"arm64", "qemu-aarch64"}, "arm64": {"amd64", "qemu-x86_64"}}[runtime.GOARCH]

	clone := filepath.Join(top, "clone")
	execute(t, top, "git", "clone", "--quiet", "file://"+strings.TrimSpace(execute(t, ".", "git", "rev-parse", "--show-toplevel")), clone)
	execute(t, clone, "env", "GOBIN="+top+"/go/bin", "go", "install", "./cmd/glovebox") // first, while the clone has no engine
	execute(t, clone, "make", "install", "PREFIX="+top+"/made")
	execute(t, clone, "make", "install", "uninstall", "DESTDIR="+top+"/undone")
	execute(t, clone, "make", "dist", "VERSION=v0", "TARGETS=linux_amd64 linux_arm64 windows_amd64")
	execute(t, clone+"/dist", "sha256sum", "--check", "--strict", "SHA256SUMS")
	execute(t, top, "sh", "-ec", "for archive in clone/dist/*.tar.gz; do tar xzf $archive; done; mv clone/dist/*.zip .")
	must.Succeed(t, os.RemoveAll(clone))
	if left := execute(t, top, "find", "undone", "-type", "f"); left != "" {
		t.Errorf("make uninstall left:\n%s", left)
	}

	unpacked := filepath.Join(top, "glovebox_v0_linux_"+runtime.GOARCH)
	everyone := users(t)
	for _, user := range everyone {
		for way, bin := range map[string]string{"archive": unpacked, "make install": top + "/made/bin", "go install": top + "/go/bin"} {
			t.Run(way+" as "+cmp.Or(user, "this user"), func(t *testing.T) {
				a := newAccount(t, top, user, bin)
				if way != "go install" { // which gets the engine with npm
					a.shell(`for tool in go npm; do ln -s /bin/false "$HOME/bin/$tool"; done`).ok()
				}
				a.drivesChrome()
				wantIn(t, a.shell("glovebox demo 2>&1").ok(), "out_of_fuel", "denied")
			})
		}
	}
	ordinary := everyone[0]
	t.Run("the whole browser", func(t *testing.T) {
		a := newAccount(t, top, ordinary, unpacked)
		a.Env = append(a.Env, "GLOVEBOX_CHROME="+strings.Fields(a.shell("which chromium chromium-browser google-chrome || :").ok())[0])
		a.drivesChrome()
	})
	t.Run("a system that forbids the sandbox", func(t *testing.T) {
		// In a user namespace that maps nobody, no other can be made, and nothing is setuid.
		newAccount(t, top, ordinary, unpacked).shell(`echo 'await page.goto("about:blank")' | unshare --user glovebox run -`).
			fails(1, "browser_lost", "does not let it make its sandbox", "user namespaces")
	})
	t.Run("linux/"+foreign.arch+" without a browser", func(t *testing.T) {
		a := newAccount(t, top, ordinary, top)
		s := serve(t, pages{"/": "<h1>Lamp</h1>"})
		emulated := fmt.Sprintf("%s %s/glovebox_v0_linux_%s/glovebox --profile local ", foreign.emulator, top, foreign.arch)
		wantIn(t, a.shell(emulated+"version").ok(), "v0 linux/"+foreign.arch)
		wantJSON(t, a.shell(emulated+`query 'SELECT TEXT("h1") AS name FROM STATIC "`+s.URL+`"'`).ok(), `[{"name":"Lamp"}]`)
		a.shell("echo 'for (;;);' | "+emulated+"run - --fuel 10000000").fails(4, "out_of_fuel")
		wantIn(t, a.shell(emulated+"runs").ok(), "completed", "out_of_fuel")
	})
	t.Run("windows under Wine", func(t *testing.T) { checkWindows(t, top+"/glovebox_v0_windows_amd64.zip") })
	t.Run("notices", func(t *testing.T) { checkNotices(t, unpacked) })
	t.Run("bash completion", func(t *testing.T) {
		a := newAccount(t, top, ordinary, top+"/made/bin")
		a.shell(`mkdir -p .config/glovebox && echo 'profiles: {warehouse: {}}' > .config/glovebox/config.yaml &&
			echo 'return 1' | glovebox scripts save nightly-prices -`).ok()
		a.completes("XDG_DATA_DIRS=" + top + "/made/share")
		a.completes("source " + unpacked + "/completions/glovebox.bash")
	})
}

// users names those to test as, an ordinary one first; "" is the present one. Root makes a user for the test.
func users(t *testing.T) []string {
	if os.Geteuid() != 0 {
		return []string{""}
	}
	name := "glovebox-" + strings.ToLower(rand.Text()[:8])
	execute(t, "/", "useradd", "--no-create-home", "--user-group", name)
	t.Cleanup(func() { must.Succeed(t, exec.Command("userdel", "--force", name).Run()) })
	return []string{name, ""}
}

// account is a user with an empty home, and a glovebox on the path.
type account struct {
	*home
	user string
}

func newAccount(t *testing.T, top, user, bin string) account {
	dir, err := os.MkdirTemp(top, "") //nolint:usetesting // as in TestRelease
	must.Succeed(t, err)
	if user != "" {
		execute(t, top, "chown", user+":", dir)
	}
	a := account{&home{t: t, Dir: dir}, user}
	for _, setting := range os.Environ() {
		if !strings.HasPrefix(setting, "XDG_") && !strings.HasPrefix(setting, "GLOVEBOX_") {
			a.Env = append(a.Env, setting)
		}
	}
	a.Env = append(a.Env, "HOME="+dir, "TMPDIR="+dir, "PATH="+dir+"/bin:"+bin+":"+os.Getenv("PATH"))
	a.shell("mkdir bin").ok()
	return a
}

func (a account) shell(script string) outcome {
	a.t.Helper()
	words := []string{"timeout", "300", "bash", "-c", script}
	if a.user != "" {
		words = append([]string{"setpriv", "--reuid", a.user, "--regid", a.user, "--clear-groups"}, words...)
	}
	command := exec.CommandContext(a.t.Context(), words[0], words[1:]...)
	command.Dir = a.Dir
	command.Env = a.Env
	return runToEnd(a.t, command)
}

// drivesChrome runs a script whose click has the site look at the renderers, while they live.
func (a account) drivesChrome() {
	s := serve(a.t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/confined" {
			fmt.Fprint(w, a.renderersConfined())
			return
		}
		pages{"/": `<button onclick="fetch('/confined').then((r) => r.text()).then((text) => out.textContent = text)">Ask</button><p id=out>`}.ServeHTTP(w, r)
	}))
	got := a.shell(`glovebox run - --allow-private ` + s.Host + ` <<< '
		await page.goto("` + s.URL + `");
		await page.getByRole("button", {name: "Ask"}).click();
		return page.locator("#out:not(:empty)").textContent()'`).ok()
	wantJSON(a.t, got, fmt.Sprintf(`"%t"`, a.user != "" || os.Geteuid() != 0))
}

// renderersConfined asks the kernel whether every renderer has both layers of
// Chrome's sandbox: a seccomp filter and namespaces beyond this test's own.
func (a account) renderersConfined() bool {
	layers := func(p procfs.Process) (filters, namespaces string) {
		return p.Status("Seccomp_filters"), p.Link("ns/net")
	}
	ourFilters, ourNetwork := layers(procfs.Self())
	renderers := 0
	confined := 0
	for id, line := range a.chromes() {
		if filters, network := layers(procfs.Process(id)); strings.Contains(line, "--type=renderer") && filters != "" {
			renderers++
			if filters != ourFilters && network != ourNetwork {
				confined++
			}
		}
	}
	if renderers == 0 {
		a.t.Error("found no renderer")
	}
	return renderers == confined
}

// completes presses Tab in an interactive bash, then puts echo before the line.
func (a account) completes(setUp string) {
	keys := "source /usr/share/bash-completion/bash_completion\n" + setUp + "\n"
	var want []string
	for typed, rest := range map[string]string{
		"call browser_navi": "gate", "run --profile ware": "house", "run --format ya": "ml", "scripts run night": "ly-prices", "help targ": "ets",
	} {
		keys += "glovebox " + typed + "\t\x01echo \n"
		want = append(want, "glovebox "+typed+rest+"\n")
	}
	wantIn(a.t, a.shell("bash --norc -i <<'KEYS'\n"+keys+"KEYS").Stdout, want...)
}

func checkNotices(t *testing.T, unpacked string) {
	read := func(name string) string {
		text, err := os.ReadFile(filepath.Join(unpacked, name))
		must.Succeed(t, err)
		return string(text)
	}
	wantIn(t, read("LICENSE"), "Apache License")
	notices := read("THIRD-PARTY-NOTICES.txt")
	wantIn(t, notices, "\nGo: LICENSE\n", "QuickJS-ng", "quickjs-wasi")
	built, err := buildinfo.ReadFile(filepath.Join(unpacked, "glovebox"))
	must.Succeed(t, err)
	for _, module := range built.Deps {
		if module.Replace == nil { // or else the code is ours, under LICENSE
			wantIn(t, notices, "\n"+module.Path+" "+module.Version+": ")
		}
	}
}
