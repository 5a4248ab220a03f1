// Package tune rewrites the pinned engine to do the same work sooner under wazero.
//
// The engine is built for size, with its tracing compiled in, and wazero inlines nothing and
// folds no constant. Each pass here makes up for one of those. The result is a module like any
// other, which is then metered and validated, so the sandbox rests on nothing here.
package tune

import (
	"crypto/sha256"
	"embed"
	"fmt"
)

// Source is this package's code, which a cache of its results must key on.
//
//go:embed *.go
var Source embed.FS

// Engine refuses any module but the build that it knows. Of its exported functions, it keeps those that are named.
func Engine(binary []byte, exports []string) ([]byte, error) {
	if sum := fmt.Sprintf("%x", sha256.Sum256(binary)); sum != knownBuild {
		return nil, fmt.Errorf("the JavaScript engine %s is not the build that is tuned: find the numbers in tune/quickjs.go again", sum)
	}
	m := decode(binary)
	m.addExport("js_alloc_string", allocateString)
	m.addExport("JS_NewObjectFromShape", newFromShape)
	m.addFastPaths()
	m.dispatchDirectly()
	m.inlineInto(m.functions[interpreter])
	m.inlineInto(m.functions[interpreter]) // what those functions call
	for _, f := range m.functions[imports:] {
		f.code = foldConstants(withoutTracing(f.code))
		f.fuseBranches()
	}
	m.keepOnly(exports)
	return m.encode(), nil
}
