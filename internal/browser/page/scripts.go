// Package page holds the JavaScript that runs in pages, and bundles it. tools.js
// answers the host's calls in each document, and harden.js prepares the world of an
// agent's own code. All of its functions are safe for concurrent use.
package page

import (
	"crypto/sha256"
	"embed"
	"encoding/json"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"

	esbuild "github.com/evanw/esbuild/pkg/api"

	"glovebox/runtime/diskcache"
	"glovebox/safety/protected"
	"glovebox/safety/sensitive"
)

//go:embed *.js inline/*.js
var sources embed.FS

// Settings is what a bundle is told about its browser. See settings.d.ts.
type Settings struct {
	ProtectedQuestion string `json:"protectedQuestion"`
	Attended          bool   `json:"attended"`
	Unproxied         bool   `json:"unproxied"`
	// Cache keeps bundles, since making one competes with Chrome's start.
	Cache diskcache.Cache `json:"-"`
}

// Tools is the script that answers the host's calls in each document.
func (s Settings) Tools() string {
	return fmt.Sprintf("(CUES=>%s)(%s)", s.script("tools.js"), Literal(sensitive.PageCues()))
}

// Harden is the script that prepares a world for an agent's code.
func (s Settings) Harden() string { return s.script("harden.js") }

// Module is a script that adds to the tools of a document that needs it. It reaches them through shared.js.
func (s Settings) Module(entry string) string { return s.script(entry) }

// script returns the bundle of an entry point as one call, which gives it the settings.
func (s Settings) script(entry string) string {
	return fmt.Sprintf("((SETTINGS,PROTECTED)=>{%s})(%s,%s)", s.cachedBundle(entry), Literal(s), Literal(protected.Rules))
}

func (s Settings) cachedBundle(entry string) (script []byte) {
	write := func(dir string) error { return os.WriteFile(filepath.Join(dir, entry), bundle(entry), 0o600) }
	read := func(dir string) (err error) {
		script, err = os.ReadFile(filepath.Join(dir, entry))
		return err
	}
	if err := s.Cache.Use(cacheKey(entry), write, read); err != nil {
		return bundle(entry)
	}
	return script
}

// cacheKey hashes every source, and then the entry point's again.
func cacheKey(entry string) [32]byte {
	key := sha256.New()
	names, _ := fs.Glob(sources, "*.js") // fails only for a bad pattern
	for _, name := range append(names, entry) {
		source, _ := sources.ReadFile(name)
		key.Write(source)
	}
	return [32]byte(key.Sum(nil))
}

// Inline calls one of the self-contained functions in inline/ with arguments that are JS text.
func Inline(name string, arguments ...string) string {
	return Function(name) + "(" + strings.Join(arguments, ",") + ")"
}

// Function is one of the functions in inline/, as an expression.
func Function(name string) string {
	source, _ := sources.ReadFile("inline/" + name + ".js")
	_, function, _ := strings.Cut(string(source), "export default ")
	return "(" + function + ")"
}

// Literal is a value as JS text.
func Literal(value any) string {
	text, _ := json.Marshal(value)
	return string(text)
}

// bundle joins an embedded module and its imports. They are fixed at build time, so a failure is a bug.
func bundle(entry string) []byte {
	embedded := esbuild.Plugin{Name: "embedded", Setup: func(build esbuild.PluginBuild) {
		build.OnResolve(esbuild.OnResolveOptions{Filter: "."}, func(args esbuild.OnResolveArgs) (esbuild.OnResolveResult, error) {
			return esbuild.OnResolveResult{Path: path.Base(args.Path), Namespace: "page"}, nil
		})
		build.OnLoad(esbuild.OnLoadOptions{Filter: "."}, func(args esbuild.OnLoadArgs) (esbuild.OnLoadResult, error) {
			if args.Path == "shared.js" && entry != "tools.js" {
				return esbuild.OnLoadResult{Contents: new("module.exports = globalThis.shared")}, nil
			}
			source, err := sources.ReadFile(args.Path)
			return esbuild.OnLoadResult{Contents: new(string(source))}, err
		})
	}}
	result := esbuild.Build(esbuild.BuildOptions{
		EntryPoints:       []string{entry},
		Plugins:           []esbuild.Plugin{embedded},
		Bundle:            true,
		Format:            esbuild.FormatESModule,
		MinifyWhitespace:  true,
		MinifyIdentifiers: true,
		MinifySyntax:      true,
		Banner:            map[string]string{"js": `"use strict";`},
	})
	if len(result.Errors) > 0 {
		panic(fmt.Sprintf("bundling %s: %s", entry, result.Errors[0].Text))
	}
	return result.OutputFiles[0].Contents
}
