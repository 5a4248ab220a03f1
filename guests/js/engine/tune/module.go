package tune

import (
	"bytes"
	"encoding/binary"
	"slices"

	"glovebox/internal/base/wasm"
)

const (
	headerSize      = 8
	typeSection     = 1
	functionSection = 3
	exportSection   = 7
	elementSection  = 9
	codeSection     = 10
	dataSection     = 11

	functionKind = 0 // of an export
)

// module is the engine, with its code decoded.
type module struct {
	header    []byte
	order     []byte // of the sections
	sections  map[byte][]byte
	functions []*function // by index; an import is nil
}

type function struct {
	typeIndex       int64
	params, results []byte
	locals          []byte        // the types of those after the parameters
	code            []instruction // without the last end
}

// addLocal returns the index of a new local.
func (f *function) addLocal(valueType byte) int64 {
	f.locals = append(f.locals, valueType)
	return int64(len(f.params) + len(f.locals) - 1)
}

func decode(binary []byte) *module {
	r := &reader{binary}
	m := &module{header: r.bytes(headerSize), sections: map[byte][]byte{}, functions: make([]*function, imports)}
	for len(r.data) > 0 {
		id := r.byte()
		m.order = append(m.order, id)
		m.sections[id] = r.sized()
	}
	var types []function
	r = &reader{m.sections[typeSection]}
	for index := range r.unsigned() {
		r.byte()
		types = append(types, function{typeIndex: index, params: r.sized(), results: r.sized()})
	}
	declared := &reader{m.sections[functionSection]}
	declared.unsigned()
	r = &reader{m.sections[codeSection]}
	for range r.unsigned() {
		f := types[declared.unsigned()]
		f.decodeBody(&reader{r.sized()})
		m.functions = append(m.functions, &f)
	}
	return m
}

func (f *function) decodeBody(r *reader) {
	for range r.unsigned() {
		count := r.unsigned()
		f.locals = append(f.locals, bytes.Repeat(r.bytes(1), int(count))...)
	}
	for len(r.data) > 1 {
		f.code = append(f.code, r.instruction())
	}
}

func (m *module) encode() []byte {
	declared := appendUnsigned(nil, len(m.functions)-imports)
	bodies := slices.Clone(declared)
	for _, f := range m.functions[imports:] {
		declared = appendUnsigned(declared, f.typeIndex)
		bodies = appendSized(bodies, f.encodeBody())
	}
	m.sections[functionSection] = declared
	m.sections[codeSection] = bodies
	out := slices.Clone(m.header)
	for _, id := range m.order {
		out = appendSized(append(out, id), m.sections[id])
	}
	return out
}

func (f *function) encodeBody() []byte {
	var groups []byte
	count := 0
	for rest := f.locals; len(rest) > 0; count++ {
		after := bytes.TrimLeft(rest, string(rest[:1]))
		groups = append(appendUnsigned(groups, len(rest)-len(after)), rest[0])
		rest = after
	}
	out := append(appendUnsigned(nil, count), groups...)
	for _, in := range f.code {
		out = in.appendTo(out)
	}
	return append(out, wasm.OpEnd)
}

func (m *module) addExport(name string, function int) {
	r := &reader{m.sections[exportSection]}
	section := appendUnsigned(nil, r.unsigned()+1)
	m.sections[exportSection] = appendExport(append(section, r.data...), []byte(name), functionKind, int64(function))
}

func appendExport(out, name []byte, kind byte, index int64) []byte {
	return appendUnsigned(append(appendSized(out, name), kind), index)
}

// initialMemory returns what the data segments put in memory.
func (m *module) initialMemory() (memory []byte) {
	r := &reader{m.sections[dataSection]}
	for range r.unsigned() {
		address := int(r.segmentStart())
		memory = append(memory, make([]byte, address-len(memory))...)
		memory = append(memory, r.sized()...)
	}
	return memory
}

// reader checks nothing: its input has a known checksum.
type reader struct{ data []byte }

func (r *reader) bytes(n int64) []byte {
	taken := r.data[:n:n]
	r.data = r.data[n:]
	return taken
}

func (r *reader) byte() byte    { return r.bytes(1)[0] }
func (r *reader) sized() []byte { return r.bytes(r.unsigned()) }

// segmentStart reads where an active segment goes.
func (r *reader) segmentStart() int64 {
	r.byte()
	start := r.instruction().operand
	r.byte()
	return start
}

func (r *reader) unsigned() int64 {
	value, size := binary.Uvarint(r.data)
	r.bytes(int64(size))
	return int64(value)
}

func (r *reader) signed() (value int64) {
	for shift := 7; ; shift += 7 {
		b := r.byte()
		value |= int64(b&0x7f) << (shift - 7)
		if b < 0x80 {
			unused := max(0, 64-shift)
			return value << unused >> unused
		}
	}
}

func appendUnsigned[T int | int64 | uint32](out []byte, value T) []byte {
	return binary.AppendUvarint(out, uint64(value))
}

func appendSigned(out []byte, value int64) []byte {
	for ; value < -64 || value > 63; value >>= 7 {
		out = append(out, byte(value)|0x80)
	}
	return append(out, byte(value)&0x7f)
}

func appendSized(out, content []byte) []byte {
	return append(appendUnsigned(out, len(content)), content...)
}
