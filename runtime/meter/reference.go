package meter

import "glovebox/internal/base/wasm"

// wazero allocates for each ref.func that it executes, and frees nothing until
// the instance ends: a loop of them would fill the host's memory. So each is
// made once, in a global that the meter adds, and code reads that.

// declare reads a function's index outside any code, which lets code refer to it.
func (w *rewriter) declare(r *reader) uint32 {
	index := w.functionIndex(r)
	w.declared[index] = true
	return index
}

// element reads the index of a function that a segment or a global holds.
func (w *rewriter) element(r *reader) uint32 {
	index := w.declare(r)
	w.inTable[index] = true
	return index
}

// referenceGlobal reads the operand of a ref.func, and returns the global that holds its value.
func (w *rewriter) referenceGlobal(r *reader) uint32 {
	function := w.functionIndex(r)
	if !w.declared[function] { // the new global would declare it
		r.invalid("ref.func names a function that is not declared")
	}
	w.inTable[function] = true
	global, ok := w.references[function]
	if !ok {
		global = w.globals + 1 + uint32(len(w.addedGlobals)) // after the counter
		w.references[function] = global
		definition := appendU32([]byte{wasm.TypeFuncref, 0, wasm.OpRefFunc}, function) // immutable
		w.addedGlobals = append(w.addedGlobals, append(definition, wasm.OpEnd))
	}
	return global
}
