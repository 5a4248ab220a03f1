package meter

// https://webassembly.github.io/spec/core/binary/types.html
const (
	typeI32       = 0x7f
	typeI64       = 0x7e
	typeF32       = 0x7d
	typeF64       = 0x7c
	typeV128      = 0x7b
	typeFuncref   = 0x70
	typeExternref = 0x6f
	typeFunction  = 0x60
	typeNone      = 0x40
)

func isValueType(t byte) bool {
	return typeV128 <= t && t <= typeI32 || t == typeFuncref || t == typeExternref
}

// The kinds of import and export.
const (
	functionKind byte = iota
	tableKind
	memoryKind
	globalKind
)

// opcode is an instruction's byte, or its prefix and the number after that.
type opcode uint16

func (op opcode) in(first, last opcode) bool { return first <= op && op <= last }

// https://webassembly.github.io/spec/core/binary/instructions.html
const (
	opUnreachable  = 0x00
	opNop          = 0x01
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
	opSelect       = 0x1b
	opSelectTyped  = 0x1c
	opLocalGet     = 0x20
	opLocalSet     = 0x21
	opLocalTee     = 0x22
	opGlobalGet    = 0x23
	opGlobalSet    = 0x24
	opTableGet     = 0x25
	opTableSet     = 0x26
	opFirstLoad    = 0x28
	opLastLoad     = 0x35
	opLastStore    = 0x3e
	opMemorySize   = 0x3f
	opMemoryGrow   = 0x40
	opI32Const     = 0x41
	opI64Const     = 0x42
	opF32Const     = 0x43
	opF64Const     = 0x44
	opFirstNumeric = 0x45
	opI64Eq        = 0x51
	opI64GeS       = 0x59
	opF32Eq        = 0x5b
	opF64Eq        = 0x61
	opF64Ge        = 0x66
	opI32Add       = 0x6a
	opI64Add       = 0x7c
	opI64Sub       = 0x7d
	opI64And       = 0x83
	opI64Shl       = 0x86
	opI64ShrU      = 0x88
	opF32Ceil      = 0x8d
	opF32Sqrt      = 0x91
	opF32Max       = 0x97
	opF64Ceil      = 0x9b
	opF64Sqrt      = 0x9f
	opF64Max       = 0xa5
	opI32WrapI64   = 0xa7
	opI64ExtendU   = 0xad
	opF32Demote    = 0xb6
	opF64Promote   = 0xbb
	opLastNumeric  = 0xc4
	opRefNull      = 0xd0
	opRefIsNull    = 0xd1
	opRefFunc      = 0xd2

	prefixMisc     = 0xfc
	opFirstTrunc   = 0xfc00
	opLastTrunc    = 0xfc07
	opMemoryInit   = 0xfc08
	opDataDrop     = 0xfc09
	opMemoryCopy   = 0xfc0a
	opMemoryFill   = 0xfc0b
	opTableInit    = 0xfc0c
	opElemDrop     = 0xfc0d
	opTableCopy    = 0xfc0e
	opTableGrow    = 0xfc0f
	opTableSize    = 0xfc10
	opTableFill    = 0xfc11
	prefixVector   = 0xfd
	opV128Load     = 0xfd00
	opV128Store    = 0xfd0b
	opV128Const    = 0xfd0c
	opShuffle      = 0xfd0d
	opFirstLane    = 0xfd15
	opLastLane     = 0xfd22
	opF32x4Eq      = 0xfd41
	opF64x2Eq      = 0xfd47
	opBitselect    = 0xfd52
	opLoadLane     = 0xfd54
	opStoreLane    = 0xfd5b
	opLoad32Zero   = 0xfd5c
	opLoad64Zero   = 0xfd5d
	opF32x4Demote  = 0xfd5e
	opF64x2Promote = 0xfd5f
	opF32x4Ceil    = 0xfd67
	opF32x4Nearest = 0xfd6a
	opF64x2Ceil    = 0xfd74
	opF64x2Floor   = 0xfd75
	opF64x2Trunc   = 0xfd7a
	opF64x2Nearest = 0xfd94
	opF32x4Sqrt    = 0xfde3
	opF32x4Max     = 0xfde9
	opF64x2Sqrt    = 0xfdef
	opF64x2Max     = 0xfdf5
	opLastVector   = 0xfdff
)

func appendOpcode(out []byte, op opcode) []byte {
	if op <= 0xff {
		return append(out, byte(op))
	}
	return appendU32(append(out, byte(op>>8)), uint32(op&0xff))
}
