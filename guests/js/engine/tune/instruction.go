package tune

import (
	"encoding/binary"
	"slices"
)

// https://webassembly.github.io/spec/core/binary/instructions.html
const (
	opUnreachable  = 0x00
	opBlock        = 0x02
	opLoop         = 0x03
	opIf           = 0x04
	opElse         = 0x05
	opEnd          = 0x0b
	opBr           = 0x0c
	opBrIf         = 0x0d
	opBrTable      = 0x0e
	opReturn       = 0x0f
	opCall         = 0x10
	opCallIndirect = 0x11
	opDrop         = 0x1a
	opLocalGet     = 0x20
	opLocalSet     = 0x21
	opLocalTee     = 0x22
	opGlobalSet    = 0x24
	opI32Load      = 0x28
	opI32Load8U    = 0x2d
	opLastLoad     = 0x35
	opI32Store     = 0x36
	opLastStore    = 0x3e
	opMemorySize   = 0x3f
	opMemoryGrow   = 0x40
	opI32Const     = 0x41
	opI64Const     = 0x42
	opF32Const     = 0x43
	opF64Const     = 0x44
	opI32Eqz       = 0x45
	opI32Eq        = 0x46
	opI32GtS       = 0x4a
	opI32GeU       = 0x4f
	opI64Eqz       = 0x50
	opI64Eq        = 0x51
	opI64Ne        = 0x52
	opI64GtS       = 0x55
	opI64GeU       = 0x5a
	opF64Eq        = 0x61
	opI32Add       = 0x6a
	opI32Sub       = 0x6b
	opI32And       = 0x71
	opI32Shl       = 0x74
	opI64Add       = 0x7c
	opI64RemU      = 0x82
	opI32WrapI64   = 0xa7
	opF64FromI64   = 0xb9
	prefixMisc     = 0xfc
	opI64FromF64   = 0xfc06 // saturating
	opMemoryCopy   = 0xfc0a
	opMemoryFill   = 0xfc0b
)

const (
	typeI32  = 0x7f
	typeI64  = 0x7e
	typeF32  = 0x7d
	typeF64  = 0x7c
	typeNone = 0x40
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
func get(local int64) instruction               { return with(opLocalGet, local) }
func set(local int64) instruction               { return with(opLocalSet, local) }
func tee(local int64) instruction               { return with(opLocalTee, local) }
func i32(value int64) instruction               { return with(opI32Const, value) }
func i64(value int64) instruction               { return with(opI64Const, value) }

func (in instruction) opens() bool    { return opBlock <= in.op && in.op <= opIf }
func (in instruction) isLoad() bool   { return opI32Load <= in.op && in.op <= opLastLoad }
func (in instruction) isAccess() bool { return opI32Load <= in.op && in.op <= opLastStore }
func (in instruction) isLocal() bool  { return opLocalGet <= in.op && in.op <= opLocalTee }

func (in instruction) hasIndex() bool {
	return in.op == opBr || in.op == opBrIf || in.op == opCall || opLocalGet <= in.op && in.op <= opGlobalSet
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
	if in.op == prefixMisc {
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
	case in.op == opBrTable:
		for range r.unsigned() + 1 {
			in.labels = append(in.labels, uint32(r.unsigned()))
		}
	case in.op == opCallIndirect:
		in.operand = r.unsigned()
	case in.op == opI32Const, in.op == opI64Const:
		in.operand = r.signed()
	case in.op == opF32Const:
		in.operand = int64(binary.LittleEndian.Uint32(r.bytes(4)))
	case in.op == opF64Const:
		in.operand = int64(binary.LittleEndian.Uint64(r.bytes(8)))
	}
	r.bytes(zerosAfter(in.op))
	return in
}

// zerosAfter counts the bytes that name the first memory or table.
func zerosAfter(op uint16) int64 {
	switch op {
	case opCallIndirect, opMemorySize, opMemoryGrow, opMemoryFill:
		return 1
	case opMemoryCopy:
		return 2
	}
	return 0
}

func (in instruction) appendTo(out []byte) []byte {
	if in.op>>8 == prefixMisc {
		out = append(out, prefixMisc)
	}
	out = append(out, byte(in.op))
	switch {
	case in.opens():
		out = append(out, byte(in.operand))
	case in.hasIndex(), in.op == opCallIndirect:
		out = appendUnsigned(out, in.operand)
	case in.isAccess():
		out = appendUnsigned(append(out, 0), in.operand)
	case in.op == opBrTable:
		out = appendUnsigned(out, len(in.labels)-1)
		for _, label := range in.labels {
			out = appendUnsigned(out, label)
		}
	case in.op == opI32Const, in.op == opI64Const:
		out = appendSigned(out, in.operand)
	case in.op == opF32Const:
		out = binary.LittleEndian.AppendUint32(out, uint32(in.operand))
	case in.op == opF64Const:
		out = binary.LittleEndian.AppendUint64(out, uint64(in.operand))
	}
	return append(out, make([]byte, zerosAfter(in.op))...)
}
