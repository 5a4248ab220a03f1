package meter

import (
	"slices"

	"glovebox/internal/base/wasm"
)

// rewriteCode reads every function before it writes one, since a charge depends on the functions called.
func (w *rewriter) rewriteCode(section *reader) []byte {
	count := section.count("functions", MaxFunctions)
	if int(count) != len(w.functions) {
		section.invalid("got %d function bodies, want %d", count, len(w.functions))
	}
	var locals uint64
	for i := 0; i < int(count) && section.ok(); i++ {
		r := section.sized()
		r.atMost("bytes in a function", uint64(len(r.data)), MaxFunctionSize)
		w.bodies = append(w.bodies, r.data)
		b := w.readBody(r, w.types[w.functions[i]])
		locals += uint64(b.localCount) - uint64(len(b.params))
		r.atMost("locals", locals, MaxTotalLocals)
	}
	out := appendU32(nil, count)
	for i := uint32(0); i < count && section.ok(); i++ {
		index := w.imported + 1 + i
		f := function{rewriter: w, body: w.body(index)}
		f.meter(w.callee(index, 0).pays)
		out = f.appendTo(out)
	}
	return out
}

// body decodes a function that has been read before. Keeping them all would take ten times the module's size.
func (w *rewriter) body(index uint32) *body {
	i := index - w.imported - 1
	b := w.readBody(newReader(w.bodies[i]), w.types[w.functions[i]])
	b.shortenJumps()
	return b
}

// function writes one body with its charges.
type function struct {
	*rewriter
	*body
	out     []byte
	scratch []byte // the types of the locals that the meter adds
}

func (f *function) appendTo(section []byte) []byte {
	declarations := append(appendU32(nil, f.groups+uint32(len(f.scratch))), f.declarations...)
	for _, t := range f.scratch {
		declarations = append(declarations, 1, t)
	}
	section = appendU32(section, uint32(len(declarations)+len(f.out)))
	return append(append(section, declarations...), f.out...)
}

// meter writes the body. A function that pays and can recurse takes its frame
// from the counter, and is wrapped in a block so that every way out passes the
// code that gives the frame back.
func (f *function) meter(pays bool) {
	fuel := stepCost + int64(len(f.params)+len(f.results))/4
	summary := f.analyse(f.body, 0)
	if !pays || !summary.mayRecurse {
		if pays {
			f.charge(fuel)
		}
		f.copyWithCharges(false)
		return
	}
	frame := max(summary.frame, stackPerInstruction*min(summary.length, maxUnpaidPath))
	f.enter(fuel, frame)
	f.emit(wasm.OpBlock)
	switch len(f.results) {
	case 0:
		f.emit(wasm.TypeNone)
	case 1:
		f.emit(f.results[0])
	default:
		f.out = appendI64(f.out, int64(f.typeReturning(f.results)))
	}
	f.copyWithCharges(true)
	f.refund(frame)
	f.emit(wasm.OpEnd)
}

func (f *function) copyWithCharges(wrapped bool) {
	iterationCost := int64(stepCost)
	if slices.ContainsFunc(f.instructions, func(i instruction) bool { return i.op == wasm.OpBrTable }) {
		iterationCost = dispatchCost
	}
	flow := newFlow()
	for i, next := range f.instructions {
		called := f.calledBy(f.body, i, 0)
		if flow.extendPath(next.op, called) > maxUnpaidPath {
			f.charge(flow.endPath())
		}
		if isBulk(next.op) {
			f.chargeBulk()
		}
		switch {
		case next.op == wasm.OpReturn && wrapped:
			f.emitIndexed(wasm.OpBr, uint32(len(flow.labels)-1))
		case next.op == wasm.OpBr: // it may have been shortened
			f.emitIndexed(wasm.OpBr, f.targets(i)[0])
		default:
			f.emit(f.encoded(i)...)
		}
		if next.op == wasm.OpLoop {
			f.chargeIteration(iterationCost, f.encoded(i)[1])
		}
		if shape := nanShapeOf(next.op); shape != nil && !nanBitsIgnored(f.instructions[i+1:]) {
			f.canonicalise(shape)
		}
		flow.advance(next.op, f.targets(i), called)
	}
}

func (f *function) emit(code ...byte) { f.out = append(f.out, code...) }

func (f *function) emitIndexed(op byte, index uint32) { f.out = appendU32(append(f.out, op), index) }

func (f *function) emitI64(value int64) { f.out = appendI64(append(f.out, wasm.OpI64Const), value) }

// scratchLocal returns the index of the meter's own local of the given type.
func (f *function) scratchLocal(valueType byte) uint32 {
	if !slices.Contains(f.scratch, valueType) {
		f.scratch = append(f.scratch, valueType)
	}
	return f.localCount + uint32(slices.Index(f.scratch, valueType))
}
