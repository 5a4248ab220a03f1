package meter

import (
	"encoding/binary"
	"fmt"
	"math"
	"unicode/utf8"

	"glovebox/internal/base/wasm"
	"glovebox/runtime/fault"
)

// reader decodes the binary format. After the first failure, in it or in any
// reader made from it, reads give zeros and more is false.
type reader struct {
	data    []byte
	failure *error
}

func newReader(data []byte) *reader { return &reader{data: data, failure: new(error)} }

func (r *reader) more() bool { return len(r.data) > 0 && r.ok() }

func (r *reader) ok() bool { return *r.failure == nil }

func (r *reader) fail(err error) {
	if r.ok() {
		*r.failure = err
	}
	r.data = nil
}

func (r *reader) invalid(format string, args ...any) {
	if r.ok() {
		r.fail(Invalid(fmt.Sprintf(format, args...)))
	}
}

// Invalid is the refusal of a module that breaks the specification.
func Invalid(cause string) error {
	return fault.New(fault.Invalid, "not a valid WebAssembly 2.0 module: %.300s", cause).
		Try("Rebuild it for WASI preview 1, without threads, exceptions, tail calls or other later proposals.")
}

func (r *reader) atMost(what string, got, limit uint64) {
	if got > limit {
		r.fail(tooLarge(what, got, limit))
	}
}

func (r *reader) finish() {
	if r.more() {
		r.invalid("%d bytes follow the end of a section or function", len(r.data))
	}
}

func (r *reader) bytes(n uint32) []byte {
	if uint64(n) > uint64(len(r.data)) {
		r.invalid("it ends unexpectedly")
		return nil
	}
	taken := r.data[:n:n]
	r.data = r.data[n:]
	return taken
}

func (r *reader) byte() byte {
	if len(r.data) == 0 {
		r.invalid("it ends unexpectedly")
		return 0
	}
	b := r.data[0]
	r.data = r.data[1:]
	return b
}

// number returns the bytes of a LEB128 integer of at most size bytes.
func (r *reader) number(size int) []byte {
	for i, b := range r.data[:min(size, len(r.data))] {
		if b < 0x80 {
			return r.bytes(uint32(i + 1))
		}
	}
	r.invalid("an integer is cut off or too long")
	return nil
}

func (r *reader) u32() uint32 {
	value, _ := binary.Uvarint(r.number(5))
	if value>>32 != 0 {
		r.invalid("an integer is too large")
		return 0
	}
	return uint32(value)
}

// index reads an index into a space of the given size.
func (r *reader) index(space string, size uint32) uint32 {
	index := r.u32()
	if index >= size {
		r.invalid("unknown %s %d", space, index)
		return 0
	}
	return index
}

// count reads the length of a vector. Each entry takes a byte at least, so a
// small module cannot make the compiler allocate for a huge one.
func (r *reader) count(what string, limit uint64) uint32 {
	n := r.u32()
	if uint64(n) > uint64(len(r.data)) {
		r.invalid("it ends before its %d %s", n, what)
	}
	r.atMost(what, uint64(n), limit)
	if !r.ok() {
		return 0
	}
	return n
}

// vector rewrites each entry of a vector, appending to out.
func (r *reader) vector(out []byte, what string, limit uint64, entry func(out []byte) []byte) []byte {
	n := r.count(what, limit)
	out = appendU32(out, n)
	for ; n > 0 && r.ok(); n-- {
		out = entry(out)
	}
	return out
}

// sized returns a reader of the next length-prefixed run of bytes.
func (r *reader) sized() *reader {
	return &reader{data: r.bytes(r.u32()), failure: r.failure}
}

func (r *reader) name() string {
	text := r.sized().data
	if !utf8.Valid(text) {
		r.invalid("a name is not UTF-8")
	}
	return string(text)
}

func (r *reader) valueType() byte {
	t := r.byte()
	if !isValueType(t) {
		r.invalid("unknown value type %#x", t)
	}
	return t
}

func (r *reader) referenceType() byte {
	t := r.byte()
	if t != wasm.TypeFuncref && t != wasm.TypeExternref {
		r.invalid("unknown reference type %#x", t)
	}
	return t
}

// smallConstant reads the operand of an i32.const, unless it is negative or invalid.
func smallConstant(encoded []byte) (_ uint32, ok bool) {
	value, size := binary.Uvarint(encoded)
	return uint32(value), size > 0 && encoded[size-1]&0x40 == 0 && value <= math.MaxInt32
}

func appendU32(out []byte, value uint32) []byte { return binary.AppendUvarint(out, uint64(value)) }

func appendI64(out []byte, value int64) []byte {
	for value < -64 || value > 63 {
		out = append(out, byte(value)|0x80)
		value >>= 7
	}
	return append(out, byte(value)&0x7f)
}

func appendSized(out, content []byte) []byte {
	return append(appendU32(out, uint32(len(content))), content...)
}

func appendName(out []byte, name string) []byte { return appendSized(out, []byte(name)) }
