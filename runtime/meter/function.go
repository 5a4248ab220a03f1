package meter

import "slices"

// instruction is one decoded instruction. Its bytes and its branch targets
// start where those of the one before it end.
type instruction struct {
	op         opcode
	codeEnd    uint32
	targetsEnd uint32
}

// function rewrites function bodies, one after another, reusing its buffers.
type function struct {
	*rewriter
	done int // bodies so far

	decoder      decoder
	code         []byte
	instructions []instruction
	calls        bool
	turnCost     int64

	body    []byte
	scratch []byte // the types of the locals that the meter adds
}

func (f *function) rewrite(section *reader, out []byte) []byte {
	r := section.sized()
	r.atMost("bytes in a function", uint64(len(r.data)), MaxFunctionSize)
	if f.done == len(f.functions) {
		r.invalid("there are more function bodies than functions")
	}
	if !r.ok() {
		return out
	}
	signature := f.types[f.functions[f.done]]
	f.done++

	groups, declarations, locals := f.readLocals(r)
	f.decode(r, uint32(len(signature.params))+locals)
	if !r.ok() {
		return out
	}
	f.body, f.scratch = f.body[:0], f.scratch[:0]
	f.meter(signature)

	for _, t := range f.scratch {
		declarations = append(declarations, 1, t)
	}
	declarations = append(appendU32(nil, groups+uint32(len(f.scratch))), declarations...)
	out = appendU32(out, uint32(len(declarations)+len(f.body)))
	return append(append(out, declarations...), f.body...)
}

func (f *function) readLocals(r *reader) (groups uint32, declarations []byte, locals uint32) {
	var total uint64
	groups = r.count("locals in a function", MaxLocals)
	for range groups {
		n := r.u32()
		total += uint64(n)
		declarations = append(appendU32(declarations, n), r.valueType())
	}
	f.locals += total
	r.atMost("locals in a function", total, MaxLocals)
	r.atMost("locals", f.locals, MaxTotalLocals)
	return groups, declarations, uint32(total)
}

func (f *function) decode(r *reader, locals uint32) {
	f.decoder = decoder{rewriter: f.rewriter, localCount: locals, labelCount: 1, targets: f.decoder.targets[:0]}
	f.code, f.instructions, f.calls, f.turnCost = f.code[:0], f.instructions[:0], false, stepCost
	for d := &f.decoder; d.labelCount > 0 && r.ok(); {
		var op opcode
		op, f.code = d.instruction(r, f.code)
		f.instructions = append(f.instructions, instruction{op, uint32(len(f.code)), uint32(len(d.targets))})
		switch op {
		case opBlock, opLoop, opIf:
			d.labelCount++
		case opEnd:
			d.labelCount--
		case opCall, opCallIndirect:
			f.calls = true
		case opBrTable:
			f.turnCost = dispatchCost
		}
	}
	r.finish()
}

// meter writes the body with its charges. A function that can recurse takes
// its frame from the counter, and is wrapped in a block so that every way out
// passes the code that gives the frame back.
func (f *function) meter(s signature) {
	if !f.calls {
		if len(f.instructions) > freeLeafSize {
			f.charge(stepCost)
		}
		f.copyCharging()
		return
	}
	frame := f.frameSize(s)
	f.enter(stepCost+int64(len(s.params)+len(s.results))/4, frame)
	f.emit(opBlock)
	switch len(s.results) {
	case 0:
		f.emit(typeNone)
	case 1:
		f.emit(s.results[0])
	default:
		f.body = appendI64(f.body, int64(f.typeReturning(s.results)))
	}
	f.copyCharging()
	f.leave(frame)
	f.emit(opEnd)
}

// frameSize estimates the native frame from the code, so that the depth at
// which a guest stops is the same on every machine.
func (f *function) frameSize(s signature) int64 {
	values := int(f.decoder.localCount) + len(s.results)
	return int64(32 + 8*values + len(f.instructions)/8)
}

func (f *function) copyCharging() {
	var previous instruction
	flow := flow{labels: make([]label, 1, 16)}
	for i, next := range f.instructions {
		if owed := flow.due(next.op); owed > 0 {
			f.charge(owed)
		}
		if isBulk(next.op) {
			f.chargeLength()
		}
		if next.op == opReturn && f.calls {
			f.emitIndexed(opBr, uint32(len(flow.labels)-1))
		} else {
			f.emit(f.code[previous.codeEnd:next.codeEnd]...)
		}
		if next.op == opLoop {
			f.charge(f.turnCost)
		}
		if shape := nanShapeOf(next.op); shape != nil && !nanBitsUnseen(f.instructions[i+1:]) {
			f.canonicalise(shape)
		}
		flow.pass(next.op, f.decoder.targets[previous.targetsEnd:next.targetsEnd])
		previous = next
	}
}

func (f *function) emit(code ...byte) { f.body = append(f.body, code...) }

func (f *function) emitIndexed(op byte, index uint32) { f.body = appendU32(append(f.body, op), index) }

func (f *function) emitI64(value int64) { f.body = appendI64(append(f.body, opI64Const), value) }

// scratchLocal returns the index of the meter's own local of the given type.
func (f *function) scratchLocal(valueType byte) uint32 {
	if !slices.Contains(f.scratch, valueType) {
		f.scratch = append(f.scratch, valueType)
	}
	return f.decoder.localCount + uint32(slices.Index(f.scratch, valueType))
}
