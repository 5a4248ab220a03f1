package js

import (
	"encoding/binary"
	"math"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/tidwall/gjson"
)

const (
	minBuiltBytes = 256     // the engine parses a shorter reply as quickly
	maxBuiltBytes = 2 << 20 // the host holds up to four times as much while it works

	// Short strings that recur, such as tags and class names, are made once.
	maxSharedLength  = 64
	maxSharedStrings = 512
)

// replyBuilder makes the values of a reply in the engine's memory, some three times as fast as JSON.parse runs there.
// It takes compact JSON, as the host writes it. For anything unusual its methods return false, and the guest parses the text itself.
type replyBuilder struct {
	*vm
	rest    string
	values  []boxed  // all that has been made, and is in no array or object yet
	keys    []string // of the objects that are open, as they are written
	keyList []byte

	strings map[string]boxed
	shapes  map[string]uint64 // the engine's list of properties, by keyList

	list     uint64 // room in the engine for the members of one array or object
	listSize int
}

func newReplyBuilder(v *vm) *replyBuilder {
	return &replyBuilder{vm: v, strings: map[string]boxed{}, shapes: map[string]uint64{}}
}

// build returns 0 unless text is an array or an object that it can take.
func (b *replyBuilder) build(text []byte) (made value) {
	if len(text) < minBuiltBytes || len(text) > maxBuiltBytes || text[0] != '[' && text[0] != '{' || !utf8.Valid(text) {
		return 0
	}
	b.rest = string(text)
	if b.value(0) && b.rest == "" {
		made = b.box(b.values[0])
	} else {
		for _, unused := range b.values {
			b.call("JS_FreeValue", b.context, uint64(unused))
		}
	}
	b.call("wasm_free", b.list)
	clear(b.strings)
	clear(b.shapes)
	*b = replyBuilder{vm: b.vm, strings: b.strings, shapes: b.shapes, values: b.values[:0]}
	return made
}

// skip reports whether a sign comes next, and moves past it if so.
func (b *replyBuilder) skip(sign byte) bool {
	found := b.rest != "" && b.rest[0] == sign
	if found {
		b.rest = b.rest[1:]
	}
	return found
}

// value adds the next value to values.
func (b *replyBuilder) value(depth int) bool {
	switch {
	case depth > maxPlainDepth:
		return false
	case b.skip('['):
		return b.array(depth + 1)
	case b.skip('{'):
		return b.object(depth + 1)
	case b.skip('"'):
		return b.string()
	}
	end := 0
	for end < len(b.rest) && b.rest[end] != ',' && b.rest[end] != ']' && b.rest[end] != '}' {
		end++
	}
	made, ok := scalar(b.rest[:end])
	b.rest = b.rest[end:]
	b.values = append(b.values, made)
	return ok
}

func scalar(written string) (_ boxed, ok bool) {
	switch written {
	case "null":
		return tagged(tagNull, 0), true
	case "false":
		return tagged(tagBoolean, 0), true
	case "true":
		return tagged(tagBoolean, 1), true
	}
	number, err := strconv.ParseFloat(written, 64)
	if err != nil || math.IsNaN(number) || math.IsInf(number, 0) {
		return 0, false
	}
	return boxedNumber(number), true
}

// quoted moves past a string whose opening quote has been read, and returns it with its escapes.
func (b *replyBuilder) quoted() (written string, ok bool) {
	for end := 0; end < len(b.rest); end++ {
		switch b.rest[end] {
		case '\\':
			end++
		case '"':
			written = b.rest[:end]
			b.rest = b.rest[end+1:]
			return written, true
		}
	}
	return "", false
}

// textOf leaves escaped surrogates to the engine, since one that stands alone has no UTF-8.
func textOf(written string) (text string, ok bool) {
	if !strings.Contains(written, `\`) {
		return written, true
	}
	return gjson.Parse(`"` + written + `"`).Str, !strings.Contains(written, `\ud`) && !strings.Contains(written, `\uD`)
}

func (b *replyBuilder) string() bool {
	written, ok := b.quoted()
	if !ok {
		return false
	}
	made, known := b.strings[written]
	if known {
		b.addReference(made.address())
	} else {
		text, ok := textOf(written)
		if !ok {
			return false
		}
		made = b.allocateString(text)
		if len(written) <= maxSharedLength && len(b.strings) < maxSharedStrings {
			b.strings[written] = made
		}
	}
	b.values = append(b.values, made)
	return true
}

func (b *replyBuilder) array(depth int) bool {
	first := len(b.values)
	for !b.skip(']') {
		if len(b.values) > first && !b.skip(',') || !b.value(depth) {
			return false
		}
	}
	count := uint64(len(b.values) - first)
	made := b.made(b.call64("JS_NewArrayFrom", b.context, count, b.moveToList(first)))
	b.values = append(b.values, made)
	return true
}

func (b *replyBuilder) object(depth int) bool {
	first := len(b.values)
	firstKey := len(b.keys)
	for !b.skip('}') {
		if len(b.values) > first && !b.skip(',') || !b.skip('"') {
			return false
		}
		key, ok := b.quoted()
		b.keys = append(b.keys, key)
		if !ok || !b.skip(':') || !b.value(depth) {
			return false
		}
	}
	keys := b.keys[firstKey:]
	b.keys = b.keys[:firstKey]
	b.keyList = b.keyList[:0]
	for _, key := range keys {
		b.keyList = append(append(b.keyList, key...), '"')
	}
	shape, known := b.shapes[string(b.keyList)]
	if !known {
		return b.firstOfShape(keys, first)
	}
	b.addReference(shape)
	made := b.made(b.call64("JS_NewObjectFromShape", b.context, shape, classObject, b.moveToList(first)))
	b.values = append(b.values, made)
	return true
}

// firstOfShape has the engine define each property. Later objects with those keys then share its list of them.
func (b *replyBuilder) firstOfShape(keys []string, first int) bool {
	const writableEnumerableConfigurable = 7
	object := b.made(b.call64("JS_NewObject", b.context))
	b.values = append(b.values, object)
	for i, written := range keys {
		key, ok := textOf(written)
		if !ok {
			return false
		}
		name := b.allocateString(key)
		atom := b.allocated(b.call("JS_ValueToAtom", b.context, uint64(name)), uint64(len(key)))
		b.call("JS_FreeValue", b.context, uint64(name))
		member := b.values[first+i]
		b.values[first+i] = 0 // the object has it now
		status := int32(b.call("JS_DefinePropertyValue", b.context, uint64(object), atom, uint64(member), writableEnumerableConfigurable))
		b.call("JS_FreeAtom", b.context, atom)
		if status < 0 {
			return false
		}
	}
	b.values = append(b.values[:first], object)
	shape := b.readUint32(object.address() + objectShape)
	b.shapes[string(b.keyList)] = shape
	// A key that is repeated frees a value, whose strings and shapes may be listed here.
	return b.readUint32(shape+shapeCount) == uint64(len(keys))
}

// moveToList takes the values from first on, and returns where they are in the engine.
func (b *replyBuilder) moveToList(first int) uint64 {
	members := b.values[first:]
	b.values = b.values[:first]
	if size := 8 * len(members); size > b.listSize {
		b.call("wasm_free", b.list)
		b.listSize = max(size, 1024)
		b.list = b.allocate(b.listSize)
	}
	list := b.memory(b.list, uint64(8*len(members)))
	for i, member := range members {
		binary.LittleEndian.PutUint64(list[8*i:], uint64(member))
	}
	return b.list
}

// made passes on an object that the engine returned, or stops the run if it had no room for one.
func (b *replyBuilder) made(result uint64) boxed {
	b.allocated(boxed(result).address(), uint64(b.listSize))
	return boxed(result)
}
