package main

import (
	"bytes"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

const (
	engineNotice = "guests/js/engine/files/NOTICE"
	morphNotice  = "cmd/glovebox/internal/dashboard/morph/files/NOTICE"
)

// The Mozilla Public License asks that we say where the source is.
const preamble = `Glovebox's own licence is in LICENSE. Its binary also holds the works below,
unchanged and under their own terms. "go mod download MODULE@VERSION" gets a
module's source. golang.org/x/net holds the Public Suffix List, from
https://publicsuffix.org/, which is under the Mozilla Public License 2.0.
`

var noticeName = regexp.MustCompile(`^(?i:([a-z]+[-_])?(licen[cs]e|copying|copyright|notice|patents))([-_.][A-Z0-9.-]+)?(\.md|\.txt)?$`)

// notices joins the licences of all that a system's binary holds of others' work.
func notices(goos, goarch string) ([]byte, error) {
	files, err := linkedNotices(goos, goarch)
	if err != nil {
		return nil, err
	}
	files["The JavaScript engine"] = engineNotice
	files["Idiomorph"] = morphNotice
	text := bytes.NewBufferString(preamble)
	for _, title := range slices.Sorted(maps.Keys(files)) {
		notice, err := os.ReadFile(files[title])
		if err != nil {
			return nil, err
		}
		fmt.Fprintf(text, "\n%s\n%s\n%[1]s\n\n%[3]s\n", strings.Repeat("=", 79), title, bytes.TrimRight(notice, "\r\n"))
	}
	return text.Bytes(), nil
}

// linkedNotices gives the paths, by title, of the notices that cover each linked package.
// A module that go.mod replaces is our own code.
func linkedNotices(goos, goarch string) (map[string]string, error) {
	const line = `{{if .Standard}}Go|{{.Root}}|{{.Dir}}{{else if not (or .Module.Main .Module.Replace)}}{{.Module.Path}} {{.Module.Version}}|{{.Module.Dir}}|{{.Dir}}{{end}}`
	list := exec.Command("go", "list", "-deps", "-f", line, "./cmd/glovebox")
	list.Env = append(os.Environ(), "GOOS="+goos, "GOARCH="+goarch, "CGO_ENABLED=0")
	list.Stderr = os.Stderr
	listing, err := list.Output()
	if err != nil {
		return nil, fmt.Errorf("go list: %w", err)
	}
	files := map[string]string{}
	for line := range strings.Lines(string(listing)) {
		fields := strings.Split(strings.TrimSpace(line), "|")
		module := fields[0]
		root := fields[1]
		dir := fields[2]
		found, err := noticesAbove(dir, root)
		if err != nil {
			return nil, err
		}
		for _, path := range found {
			files[module+": "+filepath.ToSlash(path[len(root)+1:])] = path
		}
	}
	return files, nil
}

// noticesAbove looks in a package's folder and in each above it, up to its module's root.
func noticesAbove(dir, root string) (paths []string, err error) {
	for at := dir; len(at) >= len(root); at = filepath.Dir(at) {
		entries, err := os.ReadDir(at)
		if err != nil {
			return nil, err
		}
		for _, entry := range entries {
			if !entry.IsDir() && noticeName.MatchString(entry.Name()) {
				paths = append(paths, filepath.Join(at, entry.Name()))
			}
		}
	}
	if len(paths) == 0 {
		return nil, fmt.Errorf("found no licence for %s: check its terms before it is shipped", dir)
	}
	return paths, nil
}
