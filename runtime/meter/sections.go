package meter

import (
	"math"
	"strings"

	"glovebox/internal/base/wasm"
)

type signature struct{ params, results []byte }

func (w *rewriter) rewriteSection(id byte, r *reader) []byte {
	original := r.data
	each := func(what string, limit uint64, entry func(*reader, []byte) []byte) []byte {
		out := make([]byte, 0, len(original)+len(original)/2)
		return r.vector(out, what, limit, func(out []byte) []byte { return entry(r, out) })
	}
	switch id {
	case typeSection:
		return each("types", MaxTypes, w.functionType)
	case importSection:
		return each("imports", MaxImports, w.importEntry)
	case functionSection:
		return each("functions", MaxFunctions, w.functionEntry)
	case tableSection:
		return each("tables", MaxTables, clampedTable)
	case memorySection:
		return each("memories", math.MaxUint32, w.memory)
	case globalSection:
		return each("globals", MaxGlobals, w.global)
	case exportSection:
		return each("exports", MaxExports, w.export)
	case startSection:
		return appendU32(nil, w.functionIndex(r))
	case elementSection:
		return each("element segments", MaxSegments, w.elementSegment)
	case codeSection:
		return w.rewriteCode(r)
	case dataSection:
		return w.joinData(each("data segments", MaxSegments, w.dataSegment))
	default:
		return appendU32(nil, r.u32())
	}
}

func (w *rewriter) functionType(r *reader, out []byte) []byte {
	if form := r.byte(); form != wasm.TypeFunction {
		r.invalid("unknown type form %#x", form)
	}
	values := func(what string) (types []byte) {
		for range r.count(what, MaxValues) {
			types = append(types, r.valueType())
		}
		return types
	}
	s := signature{params: values("parameters in a function"), results: values("results in a function")}
	w.types = append(w.types, s)
	return appendSized(appendSized(append(out, wasm.TypeFunction), s.params), s.results)
}

func (w *rewriter) typeIndex(r *reader) uint32 { return r.index("type", uint32(len(w.types))) }

// functionIndex reads a function's index and returns its new one.
func (w *rewriter) functionIndex(r *reader) uint32 {
	index := r.index("function", w.imported+uint32(len(w.functions)))
	if index >= w.imported {
		index++
	}
	return index
}

func (w *rewriter) importEntry(r *reader, out []byte) []byte {
	entry := Import{Module: r.name(), Name: r.name()}
	if entry.Module == ImportModule {
		r.invalid("the import module %q is reserved", ImportModule)
	}
	w.module.Imports = append(w.module.Imports, entry)
	kind := r.byte()
	out = append(appendName(appendName(out, entry.Module), entry.Name), kind)
	switch kind {
	case functionKind:
		w.imported++
		return appendU32(out, w.typeIndex(r))
	case tableKind:
		out = append(out, r.referenceType())
		return readBounds(r).append(out)
	case memoryKind:
		w.importsMemory = true
		return readBounds(r).append(out)
	case globalKind:
		w.globals++
		return append(out, r.valueType(), r.byte())
	}
	r.invalid("unknown kind of import %#x", kind)
	return out
}

func (w *rewriter) functionEntry(r *reader, out []byte) []byte {
	index := w.typeIndex(r)
	w.functions = append(w.functions, index)
	return appendU32(out, index)
}

// bounds are the size limits of a table or memory.
type bounds struct {
	min, max uint32
	bounded  bool
}

func readBounds(r *reader) bounds {
	flag := r.byte()
	if flag > 1 {
		r.invalid("a memory or table is shared or 64-bit")
	}
	b := bounds{min: r.u32(), max: math.MaxUint32, bounded: flag == 1}
	if b.bounded {
		b.max = r.u32()
	}
	return b
}

func (b bounds) append(out []byte) []byte {
	if !b.bounded {
		return appendU32(append(out, 0), b.min)
	}
	return appendU32(appendU32(append(out, 1), b.min), b.max)
}

// clampedTable gives every table a maximum, past which table.grow fails.
func clampedTable(r *reader, out []byte) []byte {
	out = append(out, r.referenceType())
	b := readBounds(r)
	r.atMost("entries in a table", uint64(b.min), MaxTableSize)
	return bounds{min: b.min, max: min(b.max, MaxTableSize), bounded: true}.append(out)
}

func (w *rewriter) memory(r *reader, out []byte) []byte {
	b := readBounds(r)
	w.module.InitialMemory = uint64(b.min) << 16
	return b.append(out)
}

func (w *rewriter) global(r *reader, out []byte) []byte {
	out = w.constant(r, append(out, r.valueType(), r.byte()))
	w.globals++
	return out
}

func (w *rewriter) export(r *reader, out []byte) []byte {
	name := r.name()
	kind := r.byte()
	if name == CounterExport {
		r.invalid("the export name %q is reserved", name)
	}
	out = append(appendName(out, name), kind)
	switch kind {
	case functionKind:
		return appendU32(out, w.declare(r))
	case globalKind:
		return appendU32(out, r.index("global", w.globals))
	}
	return appendU32(out, r.u32())
}

// https://webassembly.github.io/spec/core/binary/modules.html#element-section
func (w *rewriter) elementSegment(r *reader, out []byte) []byte {
	const inactive, namesTable, holdsExpressions = 1, 2, 4
	flags := r.index("form of element segment", 8)
	out = appendU32(out, flags)
	if flags&inactive == 0 {
		if flags&namesTable != 0 {
			out = appendU32(out, r.u32())
		}
		out = w.constant(r, out)
	}
	switch {
	case flags&(inactive|namesTable) == 0:
	case flags&holdsExpressions != 0:
		out = append(out, r.referenceType())
	default:
		out = append(out, r.byte())
	}
	return r.vector(out, "table elements", MaxTableSize, func(out []byte) []byte {
		w.elements++
		r.atMost("table elements", w.elements, MaxTableSize)
		if flags&holdsExpressions != 0 {
			return w.constant(r, out)
		}
		return appendU32(out, w.element(r))
	})
}

func (w *rewriter) dataSegment(r *reader, out []byte) []byte {
	const passive, namesMemory = 1, 2
	flags := r.index("form of data segment", 3)
	out = appendU32(out, flags)
	if flags == namesMemory {
		out = appendU32(out, r.u32())
	}
	if flags != passive {
		out = w.constant(r, out)
	}
	return appendSized(out, r.sized().data)
}

// constant rewrites a constant expression, which in 2.0 is one instruction.
func (w *rewriter) constant(r *reader, out []byte) []byte {
	op, out := (&decoder{rewriter: w}).instruction(r, out)
	isConstant := op.in(wasm.OpI32Const, wasm.OpF64Const) || op == wasm.OpV128Const || op == wasm.OpGlobalGet || op == wasm.OpRefNull || op == wasm.OpRefFunc
	if !isConstant || r.byte() != wasm.OpEnd {
		r.invalid("an initialiser is not a constant")
	}
	return append(out, wasm.OpEnd)
}

// readCustom keeps the function names, for stack traces. Other custom
// sections describe offsets and indexes that have moved, and are dropped, as
// are malformed names: the specification lets neither fail a module.
func (w *rewriter) readCustom(section *reader) {
	const functionNames = 1
	const maxNameBytes = 256 // a trace repeats a name for each frame
	if section.name() != "name" {
		return
	}
	for r := newReader(section.data); r.more(); {
		id := r.byte()
		part := r.sized()
		if id == functionNames {
			names := part.vector(nil, "names", MaxFunctions+MaxImports, func(out []byte) []byte {
				index := w.functionIndex(part)
				name := part.name()
				return appendName(appendU32(out, index), strings.ToValidUTF8(name[:min(len(name), maxNameBytes)], ""))
			})
			if r.ok() {
				w.sections[customSection] = appendSized(append(appendName(nil, "name"), functionNames), names)
			}
		}
	}
}
