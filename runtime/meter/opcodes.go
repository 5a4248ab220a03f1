package meter

import "glovebox/internal/base/wasm"

func isValueType(t byte) bool {
	return wasm.TypeV128 <= t && t <= wasm.TypeI32 || t == wasm.TypeFuncref || t == wasm.TypeExternref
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

func appendOpcode(out []byte, op opcode) []byte {
	if op <= 0xff {
		return append(out, byte(op))
	}
	return appendU32(append(out, byte(op>>8)), uint32(op&0xff))
}
