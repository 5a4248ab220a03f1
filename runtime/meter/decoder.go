package meter

import (
	"math"

	"glovebox/internal/base/wasm"
)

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
	if op == wasm.PrefixMisc || op == wasm.PrefixVector {
		op = op<<8 | opcode(r.index("instruction", 256))
	}
	if inCode := d.labelCount > 0; op == wasm.OpRefFunc && inCode {
		return wasm.OpGlobalGet, appendU32(append(out, wasm.OpGlobalGet), d.referenceGlobal(r))
	}
	out = appendOpcode(out, op)
	switch {
	case op.in(wasm.OpLocalGet, wasm.OpLocalTee):
		out = appendU32(out, r.index("local", d.localCount))
	case op.in(wasm.OpFirstNumeric, wasm.OpLastNumeric):
	case op.in(wasm.OpFirstLoad, wasm.OpLastStore):
		out = memoryArgument(r, out)
	case op.in(wasm.OpV128Load, wasm.OpLastVector):
		out = vectorImmediates(op, r, out)
	default:
		out = d.immediates(op, r, out)
	}
	return op, out
}

func (d *decoder) immediates(op opcode, r *reader, out []byte) []byte {
	switch op {
	case wasm.OpUnreachable, wasm.OpNop, wasm.OpElse, wasm.OpEnd, wasm.OpReturn, wasm.OpDrop, wasm.OpSelect, wasm.OpRefIsNull:
		return out
	case wasm.OpBlock, wasm.OpLoop, wasm.OpIf:
		return d.blockType(r, out)
	case wasm.OpBr, wasm.OpBrIf:
		return d.label(r, out)
	case wasm.OpBrTable:
		out = r.vector(out, "branch targets", math.MaxUint32, func(out []byte) []byte { return d.label(r, out) })
		return d.label(r, out)
	case wasm.OpCall:
		return appendU32(out, d.functionIndex(r))
	case wasm.OpRefFunc:
		return appendU32(out, d.element(r))
	case wasm.OpCallIndirect:
		return appendU32(appendU32(out, d.typeIndex(r)), r.u32())
	case wasm.OpSelectTyped:
		if r.u32() != 1 {
			r.invalid("select must name one type")
		}
		return append(out, 1, r.valueType())
	case wasm.OpGlobalGet, wasm.OpGlobalSet:
		return appendU32(out, r.index("global", d.globals))
	case wasm.OpTableGet, wasm.OpTableSet, wasm.OpTableGrow, wasm.OpTableSize, wasm.OpTableFill, wasm.OpDataDrop, wasm.OpElemDrop:
		return appendU32(out, r.u32())
	case wasm.OpTableInit, wasm.OpTableCopy:
		return appendU32(appendU32(out, r.u32()), r.u32())
	case wasm.OpMemorySize, wasm.OpMemoryGrow, wasm.OpMemoryFill:
		return firstMemory(r, out)
	case wasm.OpMemoryCopy:
		return firstMemory(r, firstMemory(r, out))
	case wasm.OpMemoryInit:
		return firstMemory(r, appendU32(out, r.u32()))
	case wasm.OpI32Const:
		return append(out, r.number(5)...)
	case wasm.OpI64Const:
		return append(out, r.number(10)...)
	case wasm.OpF32Const:
		return append(out, r.bytes(4)...)
	case wasm.OpF64Const:
		return append(out, r.bytes(8)...)
	case wasm.OpRefNull:
		return append(out, r.referenceType())
	}
	if !op.in(wasm.OpFirstTrunc, wasm.OpLastTrunc) {
		r.invalid("unknown instruction %#x", uint16(op))
	}
	return out
}

func vectorImmediates(op opcode, r *reader, out []byte) []byte {
	switch {
	case op <= wasm.OpV128Store, op == wasm.OpLoad32Zero, op == wasm.OpLoad64Zero:
		return memoryArgument(r, out)
	case op == wasm.OpV128Const, op == wasm.OpShuffle:
		return append(out, r.bytes(16)...)
	case op.in(wasm.OpFirstLane, wasm.OpLastLane):
		return append(out, r.byte())
	case op.in(wasm.OpLoadLane, wasm.OpStoreLane):
		return append(memoryArgument(r, out), r.byte())
	}
	return out
}

func (d *decoder) blockType(r *reader, out []byte) []byte {
	if r.more() && (r.data[0] == wasm.TypeNone || isValueType(r.data[0])) {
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
