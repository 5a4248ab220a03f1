//go:build unix

// Package apps installs real web applications outside the source tree, serves them on loopback, and has tasks for an
// agent to do in them. To add an application, declare an [App] in a file of its own.
package apps

import (
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"

	"glovebox/internal/dev/must"
)

// The account that every application is seeded with.
const (
	User     = "tester"
	Password = "only-for-loopback-7"
)

// App is an application and the way to run it. Its scripts are for sh. They run in the folder of its data, with these
// variables: APP, where it is installed; DATA, that folder; LOGIN and PASSWORD; and but for Seed, PORT and URL.
type App struct {
	Name string
	// Needs are pinned packages, as .ci/install-app takes them.
	Needs []string
	// Files is the folder under testdata whose files the data starts from. The default is Name, if there is one.
	Files string
	// Seed prepares the data, once. The folder is then copied, so nothing in it may hold its path.
	Seed string
	// Serve serves at URL. All that it starts is killed with the site.
	Serve string
	// Ready is a path that answers with a status below 400 once the application is up.
	Ready string
	// Ask prints the application's own answer to the question in $1, such as a query of its database.
	Ask string
	// SignIn leaves a session signed in.
	SignIn []Step
	// Pages are the screens that its users see most, each as the steps that lead to it.
	Pages   map[string][]Step
	Tasks   []Task
	Scrapes []Scrape
}

// All has every application by name.
var All = map[string]*App{}

func declare(app App) *App {
	All[app.Name] = &app
	return &app
}

// inVersion returns the application as other packages give it, with the same data and nothing to do in it.
func (a *App) inVersion(name string, needs ...string) App {
	return App{Name: name, Needs: needs, Files: cmp.Or(a.Files, a.Name), Seed: a.Seed, Serve: a.Serve, Ready: a.Ready, Ask: a.Ask, SignIn: a.SignIn}
}

// Root is the folder of the checkout.
var Root = sync.OnceValue(func() string {
	return strings.TrimSpace(string(must.Get(exec.Command("go", "list", "-m", "-f", "{{.Dir}}").Output())))
})

// folder is where the application is installed: under GLOVEBOX_APPS, or else in the user's cache.
func (a *App) folder() string {
	return filepath.Join(cmp.Or(os.Getenv("GLOVEBOX_APPS"), filepath.Join(must.Get(os.UserCacheDir()), "glovebox-apps")), a.Name)
}

func (a *App) files() string {
	return filepath.Join(Root(), "e2e", "apps", "testdata", cmp.Or(a.Files, a.Name))
}

// Install installs and seeds the application, unless that is done, and returns the folder of its seeded data.
func (a *App) Install(ctx context.Context) (seeded string, err error) {
	install := exec.CommandContext(ctx, filepath.Join(Root(), ".ci", "install-app"), append([]string{a.folder()}, a.Needs...)...)
	install.Stdout = os.Stderr
	install.Stderr = os.Stderr
	if err := install.Run(); err != nil {
		return "", fmt.Errorf("installing %s: %w", a.Name, err)
	}
	seeded = filepath.Join(a.folder(), "seed-"+a.seedDigest())
	if exists(seeded) {
		return seeded, nil
	}
	data, err := os.MkdirTemp(a.folder(), "new-")
	if err != nil {
		return "", err
	}
	defer os.RemoveAll(data)
	if exists(a.files()) {
		if err := os.CopyFS(data, os.DirFS(a.files())); err != nil {
			return "", err
		}
	}
	if output, err := a.script(ctx, data, a.Seed).CombinedOutput(); err != nil {
		return "", fmt.Errorf("seeding %s: %w\n%s", a.Name, err, output)
	}
	if err := os.Rename(data, seeded); err != nil && !exists(seeded) { // another process may have been sooner
		return "", err
	}
	return seeded, nil
}

// seedDigest changes with anything that the seeded data is made from.
func (a *App) seedDigest() string {
	digest := sha256.New()
	fmt.Fprintln(digest, a.Needs, a.Seed, User, Password)
	files := os.DirFS(a.files())
	_ = fs.WalkDir(files, ".", func(path string, _ fs.DirEntry, _ error) error {
		content, _ := fs.ReadFile(files, path) // a folder has none
		fmt.Fprintf(digest, "%s %q", path, content)
		return nil
	})
	return fmt.Sprintf("%.6x", digest.Sum(nil))
}

func (a *App) script(ctx context.Context, data, script string, arguments ...string) *exec.Cmd {
	command := exec.CommandContext(ctx, "sh", append([]string{"-euc", script, a.Name}, arguments...)...)
	command.Dir = data
	command.Env = append(os.Environ(), "APP="+a.folder(), "DATA="+data, "HOME="+data, "LOGIN="+User, "PASSWORD="+Password,
		"PATH="+a.folder()+"/conda/bin:"+a.folder()+"/node_modules/.bin:"+os.Getenv("PATH")+":/usr/sbin")
	return command
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}
