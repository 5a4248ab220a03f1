// Package wasm names the numbers of WebAssembly's binary format, for the packages that rewrite modules.
package wasm

import "embed"

// Source is this package's code, which a cache of rewritten modules must key on.
//
//go:embed *.go
var Source embed.FS

// The types: https://webassembly.github.io/spec/core/binary/types.html
const (
	TypeI32       = 0x7f
	TypeI64       = 0x7e
	TypeF32       = 0x7d
	TypeF64       = 0x7c
	TypeV128      = 0x7b
	TypeFuncref   = 0x70
	TypeExternref = 0x6f
	TypeFunction  = 0x60
	TypeNone      = 0x40
)

// An opcode is an instruction's byte, or its prefix and the number after that:
// https://webassembly.github.io/spec/core/binary/instructions.html
const (
	OpUnreachable  = 0x00
	OpNop          = 0x01
	OpBlock        = 0x02
	OpLoop         = 0x03
	OpIf           = 0x04
	OpElse         = 0x05
	OpEnd          = 0x0b
	OpBr           = 0x0c
	OpBrIf         = 0x0d
	OpBrTable      = 0x0e
	OpReturn       = 0x0f
	OpCall         = 0x10
	OpCallIndirect = 0x11
	OpDrop         = 0x1a
	OpSelect       = 0x1b
	OpSelectTyped  = 0x1c
	OpLocalGet     = 0x20
	OpLocalSet     = 0x21
	OpLocalTee     = 0x22
	OpGlobalGet    = 0x23
	OpGlobalSet    = 0x24
	OpTableGet     = 0x25
	OpTableSet     = 0x26
	OpFirstLoad    = 0x28
	OpI32Load      = 0x28
	OpI32Load8U    = 0x2d
	OpLastLoad     = 0x35
	OpI32Store     = 0x36
	OpLastStore    = 0x3e
	OpMemorySize   = 0x3f
	OpMemoryGrow   = 0x40
	OpI32Const     = 0x41
	OpI64Const     = 0x42
	OpF32Const     = 0x43
	OpF64Const     = 0x44
	OpFirstNumeric = 0x45
	OpI32Eqz       = 0x45
	OpI32Eq        = 0x46
	OpI32GtS       = 0x4a
	OpI32GeU       = 0x4f
	OpI64Eqz       = 0x50
	OpI64Eq        = 0x51
	OpI64Ne        = 0x52
	OpI64GtS       = 0x55
	OpI64GeS       = 0x59
	OpI64GeU       = 0x5a
	OpF32Eq        = 0x5b
	OpF64Eq        = 0x61
	OpF64Ge        = 0x66
	OpI32Add       = 0x6a
	OpI32Sub       = 0x6b
	OpI32And       = 0x71
	OpI32Shl       = 0x74
	OpI64Add       = 0x7c
	OpI64Sub       = 0x7d
	OpI64RemU      = 0x82
	OpI64And       = 0x83
	OpI64Shl       = 0x86
	OpI64ShrU      = 0x88
	OpF32Ceil      = 0x8d
	OpF32Sqrt      = 0x91
	OpF32Max       = 0x97
	OpF64Ceil      = 0x9b
	OpF64Sqrt      = 0x9f
	OpF64Max       = 0xa5
	OpI32WrapI64   = 0xa7
	OpI64ExtendU   = 0xad
	OpF32Demote    = 0xb6
	OpF64FromI64   = 0xb9
	OpF64Promote   = 0xbb
	OpLastNumeric  = 0xc4
	OpRefNull      = 0xd0
	OpRefIsNull    = 0xd1
	OpRefFunc      = 0xd2
	PrefixMisc     = 0xfc
	OpFirstTrunc   = 0xfc00
	OpI64FromF64   = 0xfc06 // saturating
	OpLastTrunc    = 0xfc07
	OpMemoryInit   = 0xfc08
	OpDataDrop     = 0xfc09
	OpMemoryCopy   = 0xfc0a
	OpMemoryFill   = 0xfc0b
	OpTableInit    = 0xfc0c
	OpElemDrop     = 0xfc0d
	OpTableCopy    = 0xfc0e
	OpTableGrow    = 0xfc0f
	OpTableSize    = 0xfc10
	OpTableFill    = 0xfc11
	PrefixVector   = 0xfd
	OpV128Load     = 0xfd00
	OpV128Store    = 0xfd0b
	OpV128Const    = 0xfd0c
	OpShuffle      = 0xfd0d
	OpFirstLane    = 0xfd15
	OpLastLane     = 0xfd22
	OpF32x4Eq      = 0xfd41
	OpF64x2Eq      = 0xfd47
	OpBitselect    = 0xfd52
	OpLoadLane     = 0xfd54
	OpStoreLane    = 0xfd5b
	OpLoad32Zero   = 0xfd5c
	OpLoad64Zero   = 0xfd5d
	OpF32x4Demote  = 0xfd5e
	OpF64x2Promote = 0xfd5f
	OpF32x4Ceil    = 0xfd67
	OpF32x4Nearest = 0xfd6a
	OpF64x2Ceil    = 0xfd74
	OpF64x2Floor   = 0xfd75
	OpF64x2Trunc   = 0xfd7a
	OpF64x2Nearest = 0xfd94
	OpF32x4Sqrt    = 0xfde3
	OpF32x4Max     = 0xfde9
	OpF64x2Sqrt    = 0xfdef
	OpF64x2Max     = 0xfdf5
	OpLastVector   = 0xfdff
)
