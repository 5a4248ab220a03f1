package tune

import (
	"slices"

	"glovebox/internal/base/wasm"
)

// keepOnly removes the other exported functions, and empties each function that nothing can then reach.
// wazero reads all code at every start, so this pays for what inlining adds.
func (m *module) keepOnly(exports []string) {
	reached := map[int64]bool{}
	var reach func(index int64)
	reach = func(index int64) {
		if index < imports || reached[index] {
			return
		}
		reached[index] = true
		for _, in := range m.functions[index].code {
			if in.op == wasm.OpCall {
				reach(in.operand)
			}
		}
	}
	for _, index := range append(m.filterExports(exports), m.tableFunctions()...) {
		reach(index)
	}
	for index, f := range m.functions {
		if f != nil && !reached[int64(index)] {
			f.locals = nil
			f.code = []instruction{do(wasm.OpUnreachable)}
		}
	}
}

// filterExports returns the functions that are still exported.
func (m *module) filterExports(names []string) (functions []int64) {
	var kept []byte
	count := 0
	r := &reader{m.sections[exportSection]}
	for range r.unsigned() {
		name := r.sized()
		kind := r.byte()
		index := r.unsigned()
		if kind == functionKind {
			if !slices.Contains(names, string(name)) {
				continue
			}
			functions = append(functions, index)
		}
		kept = appendExport(kept, name, kind, index)
		count++
	}
	m.sections[exportSection] = append(appendUnsigned(nil, count), kept...)
	return functions
}

// tableFunctions reads the one element segment.
func (m *module) tableFunctions() (functions []int64) {
	r := &reader{m.sections[elementSection]}
	r.unsigned()
	r.segmentStart()
	for range r.unsigned() {
		functions = append(functions, r.unsigned())
	}
	return functions
}
