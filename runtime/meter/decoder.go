package meter

import "math"

// decoder copies instructions, checking and moving their indexes.
//
// It writes opcodes and indexes in their shortest form and accepts nothing
// outside 2.0. Were the compiler to split the bytes differently (wazero reads
// only the first byte of a padded vector opcode), code could hide from the
// meter inside what looked like a constant.
type decoder struct {
	*rewriter
	localCount uint32
	labelCount uint32
	targets    []uint32 // the labels of every branch decoded, in order
}

// instruction appends the next instruction to out.
func (d *decoder) instruction(r *reader, out []byte) (opcode, []byte) {
	op := opcode(r.byte())
	if op == prefixMisc || op == prefixVector {
		op = op<<8 | opcode(r.index("instruction", 256))
	}
	if inCode := d.labelCount > 0; op == opRefFunc && inCode {
		return opGlobalGet, appendU32(append(out, opGlobalGet), d.referenceGlobal(r))
	}
	out = appendOpcode(out, op)
	switch {
	case op.in(opLocalGet, opLocalTee):
		out = appendU32(out, r.index("local", d.localCount))
	case op.in(opFirstNumeric, opLastNumeric):
	case op.in(opFirstLoad, opLastStore):
		out = memoryArgument(r, out)
	case op.in(opV128Load, opLastVector):
		out = vectorImmediates(op, r, out)
	default:
		out = d.immediates(op, r, out)
	}
	return op, out
}

func (d *decoder) immediates(op opcode, r *reader, out []byte) []byte {
	switch op {
	case opUnreachable, opNop, opElse, opEnd, opReturn, opDrop, opSelect, opRefIsNull:
		return out
	case opBlock, opLoop, opIf:
		return d.blockType(r, out)
	case opBr, opBrIf:
		return d.label(r, out)
	case opBrTable:
		out = r.vector(out, "branch targets", math.MaxUint32, func(out []byte) []byte { return d.label(r, out) })
		return d.label(r, out)
	case opCall:
		return appendU32(out, d.functionIndex(r))
	case opRefFunc:
		return appendU32(out, d.element(r))
	case opCallIndirect:
		return appendU32(appendU32(out, d.typeIndex(r)), r.u32())
	case opSelectTyped:
		if r.u32() != 1 {
			r.invalid("select must name one type")
		}
		return append(out, 1, r.valueType())
	case opGlobalGet, opGlobalSet:
		return appendU32(out, r.index("global", d.globals))
	case opTableGet, opTableSet, opTableGrow, opTableSize, opTableFill, opDataDrop, opElemDrop:
		return appendU32(out, r.u32())
	case opTableInit, opTableCopy:
		return appendU32(appendU32(out, r.u32()), r.u32())
	case opMemorySize, opMemoryGrow, opMemoryFill:
		return firstMemory(r, out)
	case opMemoryCopy:
		return firstMemory(r, firstMemory(r, out))
	case opMemoryInit:
		return firstMemory(r, appendU32(out, r.u32()))
	case opI32Const:
		return append(out, r.number(5)...)
	case opI64Const:
		return append(out, r.number(10)...)
	case opF32Const:
		return append(out, r.bytes(4)...)
	case opF64Const:
		return append(out, r.bytes(8)...)
	case opRefNull:
		return append(out, r.referenceType())
	}
	if !op.in(opFirstTrunc, opLastTrunc) {
		r.invalid("unknown instruction %#x", uint16(op))
	}
	return out
}

func vectorImmediates(op opcode, r *reader, out []byte) []byte {
	switch {
	case op <= opV128Store, op == opLoad32Zero, op == opLoad64Zero:
		return memoryArgument(r, out)
	case op == opV128Const, op == opShuffle:
		return append(out, r.bytes(16)...)
	case op.in(opFirstLane, opLastLane):
		return append(out, r.byte())
	case op.in(opLoadLane, opStoreLane):
		return append(memoryArgument(r, out), r.byte())
	}
	return out
}

func (d *decoder) blockType(r *reader, out []byte) []byte {
	if r.more() && (r.data[0] == typeNone || isValueType(r.data[0])) {
		return append(out, r.byte())
	}
	// A type index is signed here, so the bit after its last must be clear.
	encoded := r.number(5)
	if len(encoded) > 0 && encoded[len(encoded)-1]&0x40 != 0 {
		r.invalid("unknown block type")
	}
	return appendI64(out, int64(d.typeIndex(&reader{data: encoded, failure: r.failure})))
}

func (d *decoder) label(r *reader, out []byte) []byte {
	label := r.index("label", d.labelCount)
	d.targets = append(d.targets, label)
	return appendU32(out, label)
}

func memoryArgument(r *reader, out []byte) []byte {
	return appendU32(appendU32(out, r.index("alignment", 5)), r.u32())
}

func firstMemory(r *reader, out []byte) []byte {
	if r.byte() != 0 {
		r.invalid("an instruction names a second memory")
	}
	return append(out, 0)
}
