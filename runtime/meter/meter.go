// Package meter rewrites a WebAssembly 2.0 module so that it pays for its work.
//
// The rewritten module keeps one [Counter] in an exported global. It takes
// from the counter on entering a function, at the head of a loop, along any long
// stretch without either, and by length for bulk instructions. A short ("light")
// function pays nothing itself: its callers count its longest path.
// When the counter runs out it calls an imported function, which refills it or
// ends the guest. Charges depend on the code alone, and NaN results are made
// canonical, so the same work costs the same on every machine.
package meter

import (
	"bytes"
	"slices"

	"glovebox/internal/base/wasm"
	"glovebox/runtime/fault"
)

// The names by which a rewritten module and its host find each other.
const (
	ImportModule  = "glovebox:meter"
	RefillImport  = "refill" // takes and returns nothing
	CounterExport = "glovebox:counter"
)

const header = "\x00asm\x01\x00\x00\x00"

// Module is a rewritten module.
type Module struct {
	Binary        []byte
	Imports       []Import // the module's own, without the meter's
	InitialMemory uint64   // bytes
}

// Import names something that a module asks of its host.
type Import struct{ Module, Name string }

// Rewrite meters a module, or refuses it with a fault.Error. It takes time
// linear in the module's size. It checks every index that could come to name
// something the meter adds, and leaves the rest of validation to the compiler:
// an invalid module stays invalid. It is safe for concurrent use.
func Rewrite(binary []byte) (*Module, error) {
	if len(binary) > MaxModuleSize {
		return nil, tooLarge("bytes", uint64(len(binary)), MaxModuleSize)
	}
	if !bytes.HasPrefix(binary, []byte(header)) {
		return nil, fault.New(fault.Invalid, "not a WebAssembly module: it does not start with \\0asm and version 1").
			Try("Give a binary core module built for WASI preview 1, not a component or the text format.")
	}
	w := &rewriter{
		sections: map[byte][]byte{}, resultTypes: map[string]uint32{},
		declared: map[uint32]bool{}, inTable: map[uint32]bool{}, references: map[uint32]uint32{}, callees: map[uint32]callee{},
	}
	r := newReader(binary[len(header):])
	w.readSections(r)
	if *r.failure != nil {
		return nil, *r.failure
	}
	w.addMeter()
	w.module.Binary = w.assemble()
	return &w.module, nil
}

const (
	customSection byte = iota
	typeSection
	importSection
	functionSection
	tableSection
	memorySection
	globalSection
	exportSection
	startSection
	elementSection
	codeSection
	dataSection
	dataCountSection
)

var sectionOrder = []byte{
	typeSection, importSection, functionSection, tableSection, memorySection, globalSection,
	exportSection, startSection, elementSection, dataCountSection, codeSection, dataSection,
}

// rewriter holds what has been learned of a module, and its new sections. One call of Rewrite owns it.
type rewriter struct {
	module   Module
	sections map[byte][]byte // the custom one holds the function names

	types       []signature
	addedTypes  [][]byte
	resultTypes map[string]uint32 // added types, by their results
	functions   []uint32          // the type of each defined function
	imported    uint32            // imported functions; also the index of refill
	globals     uint32            // also the index of the counter
	elements    uint64

	importsMemory bool

	bodies  [][]byte
	callees map[uint32]callee

	declared     map[uint32]bool   // functions that are exported, or in a table or a global
	inTable      map[uint32]bool   // those that a table can come to hold
	references   map[uint32]uint32 // added globals, by the function that each holds
	addedGlobals [][]byte
}

func (w *rewriter) readSections(r *reader) {
	remaining := sectionOrder
	for r.more() {
		id := r.byte()
		content := r.sized()
		if id == customSection {
			w.readCustom(content)
			continue
		}
		position := slices.Index(remaining, id)
		if position < 0 {
			r.invalid("section %d is unknown, repeated or out of order", id)
			return
		}
		remaining = remaining[position+1:]
		w.sections[id] = w.rewriteSection(id, content)
		content.finish()
	}
}

// addMeter puts the import, the counter and its export last in their sections.
// So no index moves, but those of defined functions, by one.
func (w *rewriter) addMeter() {
	refill := appendName(appendName(nil, ImportModule), RefillImport)
	w.extend(importSection, appendU32(append(refill, functionKind), w.typeReturning(nil)))
	w.extend(typeSection, w.addedTypes...)

	counter := appendI64([]byte{wasm.TypeI64, 1, wasm.OpI64Const}, int64(NewCounter()))
	w.extend(globalSection, append(counter, wasm.OpEnd))
	w.extend(globalSection, w.addedGlobals...)
	w.extend(exportSection, appendU32(append(appendName(nil, CounterExport), globalKind), w.globals))
}

// extend adds entries to a section that is a vector, and may be absent.
func (w *rewriter) extend(id byte, entries ...[]byte) {
	old := newReader(w.sections[id])
	count := appendU32(nil, old.u32()+uint32(len(entries)))
	w.sections[id] = slices.Concat(count, old.data, bytes.Join(entries, nil))
}

// typeReturning returns the index of an added type with no parameters.
func (w *rewriter) typeReturning(results []byte) uint32 {
	index, ok := w.resultTypes[string(results)]
	if !ok {
		index = uint32(len(w.types) + len(w.addedTypes))
		w.resultTypes[string(results)] = index
		w.addedTypes = append(w.addedTypes, appendSized([]byte{wasm.TypeFunction, 0}, results))
	}
	return index
}

func (w *rewriter) assemble() []byte {
	out := []byte(header)
	for _, id := range append(slices.Clip(sectionOrder), customSection) {
		if content, ok := w.sections[id]; ok {
			out = appendSized(append(out, id), content)
		}
	}
	return out
}
