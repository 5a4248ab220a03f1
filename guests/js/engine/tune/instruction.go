package tune

import (
	"encoding/binary"
	"slices"

	"glovebox/internal/base/wasm"
)

// instruction is a decoded instruction.
type instruction struct {
	op uint16
	// operand is an index, a label, a block's type, an offset in memory, or a constant (a float's bits).
	operand int64
	labels  []uint32 // of a br_table
}

func do(op uint16) instruction                  { return instruction{op: op} }
func with(op uint16, operand int64) instruction { return instruction{op: op, operand: operand} }
func get(local int64) instruction               { return with(wasm.OpLocalGet, local) }
func set(local int64) instruction               { return with(wasm.OpLocalSet, local) }
func tee(local int64) instruction               { return with(wasm.OpLocalTee, local) }
func i32(value int64) instruction               { return with(wasm.OpI32Const, value) }
func i64(value int64) instruction               { return with(wasm.OpI64Const, value) }

func (in instruction) opens() bool    { return wasm.OpBlock <= in.op && in.op <= wasm.OpIf }
func (in instruction) isLoad() bool   { return wasm.OpI32Load <= in.op && in.op <= wasm.OpLastLoad }
func (in instruction) isAccess() bool { return wasm.OpI32Load <= in.op && in.op <= wasm.OpLastStore }
func (in instruction) isLocal() bool  { return wasm.OpLocalGet <= in.op && in.op <= wasm.OpLocalTee }

func (in instruction) hasIndex() bool {
	return in.op == wasm.OpBr || in.op == wasm.OpBrIf || in.op == wasm.OpCall || wasm.OpLocalGet <= in.op && in.op <= wasm.OpGlobalSet
}

// startsWith reports whether code starts with these operations.
func startsWith(code []instruction, ops ...uint16) bool {
	return len(code) >= len(ops) && slices.EqualFunc(code[:len(ops)], ops, func(in instruction, op uint16) bool { return in.op == op })
}

// replace copies code. Where change takes some instructions from the start of the rest, what it gives stands for them.
func replace(code []instruction, change func(rest []instruction) (taken int, given []instruction)) []instruction {
	out := make([]instruction, 0, len(code))
	for len(code) > 0 {
		taken, given := change(code)
		if taken == 0 {
			taken = 1
			given = code[:1]
		}
		out = append(out, given...)
		code = code[taken:]
	}
	return out
}

// instruction knows only what the engine uses: no vectors, references or second table.
func (r *reader) instruction() instruction {
	in := do(uint16(r.byte()))
	if in.op == wasm.PrefixMisc {
		in.op = in.op<<8 | uint16(r.unsigned())
	}
	switch {
	case in.opens():
		in.operand = int64(r.byte())
	case in.hasIndex():
		in.operand = r.unsigned()
	case in.isAccess():
		r.byte() // the alignment, which is only a hint
		in.operand = r.unsigned()
	case in.op == wasm.OpBrTable:
		for range r.unsigned() + 1 {
			in.labels = append(in.labels, uint32(r.unsigned()))
		}
	case in.op == wasm.OpCallIndirect:
		in.operand = r.unsigned()
	case in.op == wasm.OpI32Const, in.op == wasm.OpI64Const:
		in.operand = r.signed()
	case in.op == wasm.OpF32Const:
		in.operand = int64(binary.LittleEndian.Uint32(r.bytes(4)))
	case in.op == wasm.OpF64Const:
		in.operand = int64(binary.LittleEndian.Uint64(r.bytes(8)))
	}
	r.bytes(zerosAfter(in.op))
	return in
}

// zerosAfter counts the bytes that name the first memory or table.
func zerosAfter(op uint16) int64 {
	switch op {
	case wasm.OpCallIndirect, wasm.OpMemorySize, wasm.OpMemoryGrow, wasm.OpMemoryFill:
		return 1
	case wasm.OpMemoryCopy:
		return 2
	}
	return 0
}

func (in instruction) appendTo(out []byte) []byte {
	if in.op>>8 == wasm.PrefixMisc {
		out = append(out, wasm.PrefixMisc)
	}
	out = append(out, byte(in.op))
	switch {
	case in.opens():
		out = append(out, byte(in.operand))
	case in.hasIndex(), in.op == wasm.OpCallIndirect:
		out = appendUnsigned(out, in.operand)
	case in.isAccess():
		out = appendUnsigned(append(out, 0), in.operand)
	case in.op == wasm.OpBrTable:
		out = appendUnsigned(out, len(in.labels)-1)
		for _, label := range in.labels {
			out = appendUnsigned(out, label)
		}
	case in.op == wasm.OpI32Const, in.op == wasm.OpI64Const:
		out = appendSigned(out, in.operand)
	case in.op == wasm.OpF32Const:
		out = binary.LittleEndian.AppendUint32(out, uint32(in.operand))
	case in.op == wasm.OpF64Const:
		out = binary.LittleEndian.AppendUint64(out, uint64(in.operand))
	}
	return append(out, make([]byte, zerosAfter(in.op))...)
}
