package meter

import (
	"bytes"

	"glovebox/internal/base/wasm"
)

// Processors disagree on the sign and payload of a NaN that arithmetic makes.
// A guest that branched on those bits would burn different fuel on each, so
// the meter replaces such a NaN with the one that the specification always allows.

// nanShape is how to recognise and replace a NaN of one type.
type nanShape struct {
	valueType byte
	equal     opcode
	constant  opcode
	canonical []byte
}

var (
	nan32 = nanShape{wasm.TypeF32, wasm.OpF32Eq, wasm.OpF32Const, []byte{0, 0, 0xc0, 0x7f}}
	nan64 = nanShape{wasm.TypeF64, wasm.OpF64Eq, wasm.OpF64Const, []byte{0, 0, 0, 0, 0, 0, 0xf8, 0x7f}}

	nan32x4 = nanShape{wasm.TypeV128, wasm.OpF32x4Eq, wasm.OpV128Const, bytes.Repeat(nan32.canonical, 4)}
	nan64x2 = nanShape{wasm.TypeV128, wasm.OpF64x2Eq, wasm.OpV128Const, bytes.Repeat(nan64.canonical, 2)}
)

// nanShapeOf returns nil unless op may make a NaN with unspecified bits.
func nanShapeOf(op opcode) *nanShape {
	switch {
	case op < wasm.OpF32Ceil:
		return nil
	case op <= wasm.OpF32Max, op == wasm.OpF32Demote:
		return &nan32
	case op.in(wasm.OpF64Ceil, wasm.OpF64Max), op == wasm.OpF64Promote:
		return &nan64
	case op.in(wasm.OpF32x4Ceil, wasm.OpF32x4Nearest), op.in(wasm.OpF32x4Sqrt, wasm.OpF32x4Max), op == wasm.OpF32x4Demote:
		return &nan32x4
	case op.in(wasm.OpF64x2Ceil, wasm.OpF64x2Floor), op == wasm.OpF64x2Trunc, op == wasm.OpF64x2Nearest,
		op.in(wasm.OpF64x2Sqrt, wasm.OpF64x2Max), op == wasm.OpF64x2Promote:
		return &nan64x2
	}
	return nil
}

// nanBitsIgnored reports whether the value on top of the stack goes straight
// into a comparison or more arithmetic, to which all NaNs are alike. It looks
// a short way ahead, and answers false when in doubt.
func nanBitsIgnored(ahead []instruction) bool {
	above := 0 // values pushed on top of it
	for _, next := range ahead[:min(len(ahead), 32)] {
		operands := 0
		ignoresBits := false
		switch op := next.op; {
		case op == wasm.OpLocalGet, op == wasm.OpGlobalGet, op.in(wasm.OpI32Const, wasm.OpF64Const):
		case op.in(wasm.OpFirstLoad, wasm.OpLastLoad), op == wasm.OpI32WrapI64, op == wasm.OpI64ExtendU:
			operands = 1
		case op == wasm.OpI32Add, op == wasm.OpI64Add:
			operands = 2
		case op.in(wasm.OpF32Ceil, wasm.OpF32Sqrt), op.in(wasm.OpF64Ceil, wasm.OpF64Sqrt), op == wasm.OpF32Demote, op == wasm.OpF64Promote:
			operands = 1
			ignoresBits = true
		case op.in(wasm.OpF32Eq, wasm.OpF64Ge), op.in(wasm.OpF32Ceil, wasm.OpF32Max), op.in(wasm.OpF64Ceil, wasm.OpF64Max):
			operands = 2
			ignoresBits = true
		default:
			return false
		}
		if operands > above {
			return ignoresBits
		}
		above += 1 - operands
	}
	return false
}

// canonicalise replaces a NaN on top of the stack.
func (f *function) canonicalise(shape *nanShape) {
	value := f.scratchLocal(shape.valueType)
	pushNaN := func() { f.out = append(appendOpcode(f.out, shape.constant), shape.canonical...) }
	compare := func() {
		f.emitIndexed(wasm.OpLocalGet, value)
		f.emitIndexed(wasm.OpLocalGet, value)
		f.out = appendOpcode(f.out, shape.equal)
	}
	if shape.valueType == wasm.TypeV128 {
		f.emitIndexed(wasm.OpLocalTee, value)
		pushNaN()
		compare()
		f.out = appendOpcode(f.out, wasm.OpBitselect)
		return
	}
	// A branch, unlike a select, adds nothing to a chain of dependent sums.
	f.emitIndexed(wasm.OpLocalSet, value)
	f.emit(wasm.OpBlock, wasm.TypeNone)
	compare()
	f.emit(wasm.OpBrIf, 0)
	pushNaN()
	f.emitIndexed(wasm.OpLocalSet, value)
	f.emit(wasm.OpEnd)
	f.emitIndexed(wasm.OpLocalGet, value)
}
