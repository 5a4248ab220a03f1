// Package wasmtest assembles small WebAssembly modules for tests, so that they
// need no toolchain. It shares no code with the rewriter that it checks.
package wasmtest

import (
	"encoding/binary"
	"slices"
)

// Code is encoded instructions, or any other piece of a module.
type Code = []byte

// Value types, and instructions that have no immediates.
const (
	I32, I64, F32, F64, V128, Funcref = "\x7f", "\x7e", "\x7d", "\x7c", "\x7b", "\x70"

	Unreachable, Else, End, Return, Drop = "\x00", "\x05", "\x0b", "\x0f", "\x1a"
	Block, Loop, If                      = "\x02\x40", "\x03\x40", "\x04\x40"
	Add, Sub, Mul, And, Xor, Eqz         = "\x6a", "\x6b", "\x6c", "\x71", "\x73", "\x45"
	Load, Store                          = "\x28\x00\x00", "\x36\x00\x00"
	MemoryGrow, MemoryFill, MemoryCopy   = "\x40\x00", "\xfc\x0b\x00", "\xfc\x0a\x00\x00"
	NullFunc, TableGrow, TableFill       = "\xd0\x70", "\xfc\x0f\x00", "\xfc\x11\x00"
)

// U encodes an unsigned integer.
func U(n int) string { return string(binary.AppendUvarint(nil, uint64(n))) }

// Const pushes an i32.
func Const(n int32) string {
	code := Code{0x41}
	for ; n < -64 || n > 63; n >>= 7 {
		code = append(code, byte(n)|0x80)
	}
	return string(append(code, byte(n)&0x7f))
}

// Br branches to a label.
func Br(label int) string { return "\x0c" + U(label) }

// BrIf branches to a label unless the operand is zero.
func BrIf(label int) string { return "\x0d" + U(label) }

// Call calls a function; imports come first.
func Call(function int) string { return "\x10" + U(function) }

// Get reads a local.
func Get(local int) string { return "\x20" + U(local) }

// Set writes a local.
func Set(local int) string { return "\x21" + U(local) }

// GetGlobal reads a global.
func GetGlobal(global int) string { return "\x23" + U(global) }

// SetGlobal writes a global.
func SetGlobal(global int) string { return "\x24" + U(global) }

// Func is a function, or an import if From names a module.
type Func struct {
	From, Name      string // a defined function with a Name is exported, and named in traces
	Params, Results string
	Locals          int // of type i32
	Body            string
}

// Segment is data for an address.
type Segment struct {
	Address int32
	Data    string
}

// Module has one memory, one table that holds its functions, and i32 globals.
type Module struct {
	Funcs   []Func // imports first
	Pages   int32
	Globals int
	Data    string // at address 0
	More    []Segment
	Direct  bool // the table stays empty
	Start   bool // the last function is the start function
}

// Binary encodes the module.
func (m Module) Binary() Code {
	var types, imports, functions, exports, bodies, names, elements []string
	for i, f := range m.Funcs {
		types = append(types, "\x60"+sized(f.Params)+sized(f.Results))
		if !m.Direct {
			elements = append(elements, U(i))
		}
		if f.From != "" {
			imports = append(imports, sized(f.From)+sized(f.Name)+"\x00"+U(i))
			continue
		}
		functions = append(functions, U(i))
		bodies = append(bodies, sized(vector(U(f.Locals)+I32)+f.Body+End))
		if f.Name != "" {
			exports = append(exports, sized(f.Name)+"\x00"+U(i))
			names = append(names, U(i)+sized(f.Name))
		}
	}
	var data []string
	for _, s := range append([]Segment{{0, m.Data}}, m.More...) {
		data = append(data, "\x00"+Const(s.Address)+End+sized(s.Data))
	}
	start := ""
	if m.Start {
		start = "\x08" + sized(U(len(m.Funcs)-1))
	}
	return Code("\x00asm\x01\x00\x00\x00" +
		section(1, types...) + section(2, imports...) + section(3, functions...) +
		section(4, Funcref+"\x00"+U(len(m.Funcs))) + section(5, "\x00"+U(int(m.Pages))) +
		section(6, slices.Repeat([]string{I32 + "\x01" + Const(0) + End}, m.Globals)...) +
		section(7, append(exports, sized("memory")+"\x02\x00")...) + start +
		section(9, "\x00"+Const(0)+End+vector(elements...)) + section(10, bodies...) +
		section(11, data...) +
		"\x00" + sized(sized("name")+"\x01"+sized(vector(names...))))
}

func sized(content string) string { return U(len(content)) + content }

func vector(entries ...string) string {
	joined := Code(U(len(entries)))
	for _, entry := range entries {
		joined = append(joined, entry...)
	}
	return string(joined)
}

func section(id int, entries ...string) string { return U(id) + sized(vector(entries...)) }
