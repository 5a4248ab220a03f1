package js

import (
	"encoding/binary"
	"math"
	"strconv"
	"unicode/utf16"
	"unicode/utf8"
)

const (
	maxPlainDepth = 32       // also ends a cycle
	maxPlainBytes = 32 << 20 // also ends a value that holds another a billion times
	maxKeptBytes  = 4 << 20  // of a buffer that is used again
	chargedAtOnce = 1 << 16  // bytes, after which a run that is cancelled or has no fuel stops
	plainByteCost = 16       // fuel

	// maxPiece is room for a number or one character, and the punctuation that can follow it.
	maxPiece = 32 + maxPlainDepth
)

// plainWriter writes JSON straight from the engine's memory, some twenty times
// as fast as JSON.stringify runs there.
// It takes only data whose JSON no script's code can affect: literals' objects,
// dense arrays, strings, numbers, booleans and null. For anything else its
// methods return false, and the guest stringifies the value itself.
type plainWriter struct {
	*vm
	out     []byte
	work    int // properties looked at, which may write nothing
	charged int // of the two together
	limit   int // on the two together
}

// plainJSON returns nil if a value is not plain, or is too large. The result lasts until the next call.
func (v *vm) plainJSON(of value) []byte {
	// A buffer that doubles takes up to four times its content in all, which should fit the guest's limit.
	// A small guest still gets the kept size: it may lack the room to write a row of that size itself.
	limit := min(max(v.guest.Limits().Memory/4, maxKeptBytes), maxPlainBytes)
	w := plainWriter{vm: v, out: v.plainBuffer[:0], limit: int(limit)}
	ok := w.value(v.unbox(of), 0)
	if cap(w.out) <= maxKeptBytes {
		v.plainBuffer = w.out
	}
	w.charge()
	if !ok {
		return nil
	}
	return w.out
}

func (w *plainWriter) charge() {
	done := len(w.out) + w.work
	w.guest.Charge(plainByteCost * uint64(done-w.charged))
	w.charged = done
}

// reserve makes room for more bytes, and reports whether they are within the limit.
func (w *plainWriter) reserve(more int) bool {
	done := len(w.out) + w.work
	if done-w.charged > chargedAtOnce {
		w.charge()
	}
	if done+more > w.limit {
		return false
	}
	if len(w.out)+more > cap(w.out) { // append grows a large buffer by a quarter, and would leave five times its size behind
		w.out = append(make([]byte, 0, min(2*(len(w.out)+more), w.limit)), w.out...)
	}
	return true
}

func (w *plainWriter) value(b boxed, depth int) bool {
	number, isNumber := b.number()
	switch {
	case !w.reserve(maxPiece):
		return false
	case isNumber:
		w.out = appendNumber(w.out, number)
	case b.tag() == tagBoolean:
		w.out = strconv.AppendBool(w.out, b.address() != 0)
	case b.tag() == tagNull, b.tag() == tagUndefined && depth > 0:
		w.out = append(w.out, "null"...)
	case b.tag() == tagString:
		return w.string(b.address())
	default:
		return b.tag() == tagObject && depth < maxPlainDepth && w.container(b.address(), depth+1)
	}
	return true
}

func (w *plainWriter) container(object uint64, depth int) bool {
	flags := w.readUint32(object + objectFlags)
	shape := w.readUint32(object + objectShape)
	class := flags >> 16
	values := w.readUint32(object + objectValues)
	switch {
	case class > classArray || w.readUint32(shape+shapePrototype) != w.prototypes[class]:
		return false
	case class == classObject:
		return w.object(shape, values, depth)
	}
	count := w.readUint32(object + arrayCount)
	hasOnlyItems := w.readUint32(shape+shapeCount) == 1 && w.unbox(values) == boxed(count) // its one property is length
	return flags&isDense != 0 && hasOnlyItems && w.array(w.readUint32(object+arrayItems), count, depth)
}

func (w *plainWriter) array(items, count uint64, depth int) bool {
	w.out = append(w.out, '[')
	for i := range count {
		if i > 0 {
			w.out = append(w.out, ',')
		}
		if !w.value(w.unbox(items+8*i), depth) {
			return false
		}
	}
	w.out = append(w.out, ']')
	return true
}

func (w *plainWriter) object(shape, values uint64, depth int) bool {
	properties := shape + shapeBuckets + 4*(w.readUint32(shape+shapeMask)+1)
	atoms := w.readUint32(w.runtime + runtimeAtoms)
	w.out = append(w.out, '{')
	start := len(w.out)
	for i := range w.readUint32(shape + shapeCount) {
		flags := w.readUint32(properties + 8*i)
		atom := w.readUint32(properties + 8*i + 4)
		member := w.unbox(values + 8*i)
		w.work++
		switch {
		case atom == 0: // deleted
			continue
		case flags&(isEnumerable|isAccessor) != isEnumerable || atom&isIndex != 0:
			return false
		case member.tag() == tagUndefined:
			continue
		case len(w.out) > start:
			w.out = append(w.out, ',')
		}
		key := len(w.out)
		// A key that is a number goes before the others.
		if !w.string(w.readUint32(atoms+4*atom)) || '0' <= w.out[key+1] && w.out[key+1] <= '9' {
			return false
		}
		w.out = append(w.out, ':')
		if !w.value(member, depth) {
			return false
		}
	}
	w.out = append(w.out, '}')
	return true
}

func (w *plainWriter) string(address uint64) bool {
	units, wide, flat := w.characters(address)
	if !flat {
		return false
	}
	out := append(w.out, '"')
	for len(units) > 0 {
		if cap(out)-len(out) < maxPiece {
			w.out = out
			if !w.reserve(maxPiece + len(units)/2) {
				return false
			}
			out = w.out
		}
		r := rune(units[0])
		if wide {
			r = rune(binary.LittleEndian.Uint16(units))
			units = units[1:]
		}
		units = units[1:]
		switch {
		case ' ' <= r && r < utf8.RuneSelf && r != '"' && r != '\\':
			out = append(out, byte(r))
		case r < utf8.RuneSelf:
			out = appendEscape(out, r)
		case !utf16.IsSurrogate(r):
			out = utf8.AppendRune(out, r)
		case len(units) > 0 && utf16.DecodeRune(r, rune(binary.LittleEndian.Uint16(units))) != utf8.RuneError:
			out = utf8.AppendRune(out, utf16.DecodeRune(r, rune(binary.LittleEndian.Uint16(units))))
			units = units[2:]
		default:
			out = appendEscape(out, r)
		}
	}
	w.out = append(out, '"')
	return true
}

var escapeLetters = [...]byte{'"': '"', '\\': '\\', '\b': 'b', '\f': 'f', '\n': 'n', '\r': 'r', '\t': 't'}

func appendEscape(out []byte, r rune) []byte {
	if int(r) < len(escapeLetters) && escapeLetters[r] != 0 {
		return append(out, '\\', escapeLetters[r])
	}
	const digits = "0123456789abcdef"
	return append(out, '\\', 'u', digits[r>>12], digits[r>>8&15], digits[r>>4&15], digits[r&15])
}

// appendNumber formats a number as JSON.stringify does.
func appendNumber(out []byte, number float64) []byte {
	switch size := math.Abs(number); {
	case math.IsNaN(size) || math.IsInf(size, 0):
		return append(out, "null"...)
	case size == 0:
		return append(out, '0')
	case 1e-6 <= size && size < 1e21:
		return strconv.AppendFloat(out, number, 'f', -1, 64)
	}
	out = strconv.AppendFloat(out, number, 'e', -1, 64)
	if end := len(out); string(out[end-3:end-1]) == "-0" { // Go pads the exponent
		return append(out[:end-2], out[end-1])
	}
	return out
}
