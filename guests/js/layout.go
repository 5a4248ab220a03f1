package js

import (
	"encoding/binary"
	"math"
	"slices"
	"unicode"
	"unicode/utf16"
	"unicode/utf8"
)

// How the pinned engine lays values out in its memory, for the host to read and write.
// TestPlainValuesAreWrittenAsTheEngineWould fails if an upgrade moves anything.

// boxed is the engine's NaN-boxed form of a value: a tag and 32 bits, or a double offset past the tags.
type boxed uint64

const (
	tagFirst     = -9
	tagString    = -7
	tagObject    = -1
	tagInteger   = 0
	tagBoolean   = 1
	tagNull      = 2
	tagUndefined = 3
	tagLast      = 7
)

func (b boxed) tag() int32      { return int32(b >> 32) }
func (b boxed) address() uint64 { return uint64(uint32(b)) }

const doubleShift = (0x7ff80000 - tagFirst + 1) << 32

func tagged(tag int32, bits uint64) boxed { return boxed(uint64(tag)<<32 | bits) }

// boxedNumber takes any number but NaN.
func boxedNumber(number float64) boxed {
	if whole := int32(number); math.Float64bits(float64(whole)) == math.Float64bits(number) {
		return tagged(tagInteger, uint64(uint32(whole)))
	}
	return boxed(math.Float64bits(number) - doubleShift)
}

func (b boxed) number() (_ float64, ok bool) {
	if b.tag() == tagInteger {
		return float64(int32(b)), true
	}
	return math.Float64frombits(uint64(b) + doubleShift), b.tag() < tagFirst || b.tag() > tagLast
}

func (v *vm) unbox(at value) boxed { return boxed(binary.LittleEndian.Uint64(v.memory(at, 8))) }

// box takes over b's reference.
func (v *vm) box(b boxed) value {
	made := v.newNumber(0)
	binary.LittleEndian.PutUint64(v.memory(made, 8), uint64(b))
	return made
}

// addReference is for a string, an object or a shape, whose count of references comes just before it.
func (v *vm) addReference(address uint64) {
	count := v.memory(address-4, 4)
	binary.LittleEndian.PutUint32(count, binary.LittleEndian.Uint32(count)+1)
}

const (
	runtimeAtoms = 568 // the strings that name properties, by their number

	stringKind       = 4 // in bits 28 and 29, zero if the characters follow; bit 31 is set in a symbol
	stringCharacters = 24

	objectFlags  = 8 // the class is in the upper half
	objectShape  = 12
	objectValues = 16
	arrayItems   = 28
	arrayCount   = 32

	shapeMask      = 16 // one less than the buckets, after which the properties follow
	shapeCount     = 24
	shapePrototype = 36
	shapeBuckets   = 40

	classObject = 1
	classArray  = 2
	isDense     = 0x10 // in an object's flags

	isEnumerable = 0x04 << 26 // in a property's flags
	isAccessor   = 0x30 << 26 // a getter or the like
	isIndex      = 1 << 31    // in a property's atom
)

// engineAddresses are addresses that stay the same for an engine's life.
type engineAddresses struct {
	runtime    uint64
	context    uint64
	prototypes [classArray + 1]uint64 // by class
}

func (v *vm) findAddresses() (l engineAddresses) {
	l.runtime = v.call("qjs_get_runtime_ptr")
	l.context = v.call("qjs_get_context_ptr")
	for _, class := range []uint64{classObject, classArray} {
		l.prototypes[class] = v.call("JS_GetClassProto", l.context, class)
	}
	return l
}

// operationName reads an operation's name without a call into the engine, which every emitted row would pay for.
func (v *vm) operationName(of value) string {
	const longest = 64
	if b := v.unbox(of); b.tag() == tagString {
		if units, wide, flat := v.characters(b.address()); flat && !wide && len(units) <= longest && !slices.ContainsFunc(units, isNotASCII) {
			return string(units)
		}
	}
	return string(v.toString(of))
}

func isNotASCII(c byte) bool { return c >= utf8.RuneSelf }

// characters returns a flat string as Latin-1, or as UTF-16 if it is wide.
func (v *vm) characters(address uint64) (units []byte, wide, flat bool) {
	if v.readUint32(address+stringKind)&0xb0000000 != 0 {
		return nil, false, false
	}
	length := v.readUint32(address)
	width := length >> 31
	return v.memory(address+stringCharacters, length&math.MaxInt32<<width), width == 1, true
}

// allocateString makes a string of valid UTF-8. The engine would need room for a
// copy, and would burn more fuel on decoding it than on writing the same JSON itself.
func (v *vm) allocateString(text string) boxed {
	if text == "" { // the engine has one of its own
		return boxed(v.call64("JS_NewStringLen", v.context, v.scratch, 0))
	}
	var length, width uint64
	for _, r := range text {
		length += uint64(utf16.RuneLen(r))
		if r > unicode.MaxLatin1 {
			width = 1
		}
	}
	address := v.allocated(v.call("js_alloc_string", v.context, length, width), length<<width)
	if width == 1 {
		putUTF16(v.memory(address+stringCharacters, 2*length), text)
	} else {
		putLatin1(v.memory(address+stringCharacters, length+1), text)
	}
	return tagged(tagString, address)
}

func putUTF16(units []byte, text string) {
	var pair [2]uint16
	for _, r := range text {
		for _, unit := range utf16.AppendRune(pair[:0], r) {
			binary.LittleEndian.PutUint16(units, unit)
			units = units[2:]
		}
	}
}

// putLatin1 ends the text with a zero, as the engine does.
func putLatin1(units []byte, text string) {
	length := 0
	for _, r := range text {
		units[length] = byte(r)
		length++
	}
	units[length] = 0
}
