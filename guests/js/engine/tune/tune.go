// Package tune rewrites the pinned engine to do the same work sooner under wazero.
//
// The engine is built for size, with its tracing compiled in, and wazero inlines nothing and
// folds no constant. Each pass here makes up for one of those. The result is a module like any
// other, which is then metered and validated, so the sandbox rests on nothing here.
package tune

import "embed"

// Source is this package's code, which a cache of its results must key on.
//
//go:embed *.go
var Source embed.FS

// Engine takes the pinned engine, and no other module. Of its exported functions, it keeps those that are named.
func Engine(binary []byte, exports []string) []byte {
	m := decode(binary)
	m.addFastPaths()
	m.dispatchDirectly()
	m.inlineInto(m.functions[interpreter])
	m.inlineInto(m.functions[interpreter]) // what those functions call
	for _, f := range m.functions[imports:] {
		f.code = foldConstants(withoutTracing(f.code))
		f.fuseBranches()
	}
	m.keepOnly(exports)
	return m.encode()
}
