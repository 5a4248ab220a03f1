package js

import (
	"bytes"
	"encoding/binary"
	"math"

	"github.com/tetratelabs/wazero/api"

	"glovebox/runtime"
	"glovebox/runtime/fault"
)

// maxStack is how much of the engine's 1 MiB stack a script may use before it
// gets a RangeError.
const maxStack = 768 << 10

// value is the address of a JavaScript value in the engine's memory.
type value = uint64

// vm calls the C interface of one instance of the engine, on the run's own goroutine.
// A trap ends the run, so no method returns an error for one.
type vm struct {
	guest *runtime.Guest
	// exports caches functions by name. An api.Function is costly to make and
	// cannot be entered twice, so one that is busy is replaced.
	exports map[string]*export
	handles

	plainBuffer []byte
}

// handles are addresses in the engine that an image carries over to each run.
type handles struct {
	scratch   uint64 // a few words, for lists of arguments and returned lengths
	undefined value
	engineAddresses
}

type export struct {
	function api.Function
	stack    [6]uint64
	busy     bool
}

func newVM(guest *runtime.Guest, h handles) *vm {
	return &vm{guest: guest, exports: make(map[string]*export, 24), handles: h}
}

// startVM starts the engine in a fresh instance.
func startVM(guest *runtime.Guest) *vm {
	v := newVM(guest, handles{})
	v.call("_initialize")
	v.call("qjs_init")
	v.call("qjs_set_max_stack_size", maxStack)
	v.scratch = v.allocate(32)
	v.undefined = v.call("qjs_get_undefined")
	v.engineAddresses = v.findAddresses()
	return v
}

// call64 calls an export, and returns all the bits of its result.
func (v *vm) call64(name string, args ...uint64) uint64 {
	e := v.exports[name]
	if e == nil || e.busy {
		e = &export{function: v.guest.Instance().ExportedFunction(name)}
		v.exports[name] = e
	}
	copy(e.stack[:], args)
	e.busy = true
	if err := e.function.CallWithStack(v.guest.Context(), e.stack[:]); err != nil {
		v.guest.Stop(runtime.FaultFromCall(err))
	}
	e.busy = false
	return e.stack[0]
}

// call calls an export whose result has 32 bits.
func (v *vm) call(name string, args ...uint64) uint64 { return uint64(uint32(v.call64(name, args...))) }

// memory returns a view of the engine's memory, which is valid until the next call.
func (v *vm) memory(address, size uint64) []byte { return v.guest.Bytes(uint32(address), uint32(size)) }

func (v *vm) readUint32(address uint64) uint64 {
	return uint64(binary.LittleEndian.Uint32(v.memory(address, 4)))
}

func (v *vm) allocate(size int) uint64 {
	return v.allocated(v.call("wasm_malloc", uint64(size)), uint64(size))
}

// allocated passes on what an allocator returned, or stops the run if that is nothing.
func (v *vm) allocated(address, size uint64) uint64 {
	if address == 0 {
		v.guest.Stop(fault.New(fault.OutOfMemory, "the engine cannot allocate %d bytes", size).Try("Hold less at once."))
	}
	return address
}

// newCString copies data into the engine's memory as a C string, which the caller frees.
func (v *vm) newCString(data []byte) uint64 {
	address := v.allocate(len(data) + 1)
	buffer := v.memory(address, uint64(len(data)+1))
	copy(buffer, data)
	buffer[len(data)] = 0
	return address
}

// newValue passes data to an export that constructs a value from it.
func (v *vm) newValue(constructor string, data []byte, more ...uint64) value {
	address := v.newCString(data)
	made := v.call(constructor, append([]uint64{address, uint64(len(data))}, more...)...)
	v.call("wasm_free", address)
	return made
}

func (v *vm) newString(text []byte) value { return v.newValue("qjs_new_string", text) }

func (v *vm) newNumber(number float64) value {
	return v.call("qjs_new_number", math.Float64bits(number))
}

func (v *vm) number(of value) float64 {
	if number, ok := v.unbox(of).number(); ok {
		return number
	}
	return math.Float64frombits(v.call64("qjs_get_float64", of))
}

// toString returns a copy of a value as UTF-8.
func (v *vm) toString(of value) []byte {
	address := v.call("qjs_get_string_len", of, v.scratch)
	if address == 0 {
		return nil
	}
	text := bytes.Clone(v.memory(address, v.readUint32(v.scratch)))
	v.call("qjs_free_cstring", address)
	return text
}

// bytesOf returns a view of a Uint8Array, which is valid until the next call.
func (v *vm) bytesOf(array value) []byte {
	address := v.call("qjs_get_bytes", array, v.scratch, v.scratch+4)
	if address == 0 {
		return nil
	}
	return v.memory(address, v.readUint32(v.scratch))
}

func (v *vm) free(of value) { v.call("qjs_free_value", of) }

func (v *vm) isException(result value) bool { return v.call("qjs_is_exception", result) != 0 }

// property leaks the name and the value. A run reads only a few, and its instance is thrown away.
func (v *vm) property(object value, name string) value {
	return v.call("qjs_get_prop_string", object, v.newCString([]byte(name)))
}

// callFunction calls a function, and frees the arguments.
func (v *vm) callFunction(function value, args ...value) value {
	for i, arg := range args {
		binary.LittleEndian.PutUint32(v.memory(v.scratch+4*uint64(i), 4), uint32(arg))
	}
	result := v.call("qjs_call", function, v.undefined, uint64(len(args)), v.scratch)
	for _, arg := range args {
		v.free(arg)
	}
	return result
}

func (v *vm) evaluate(script *Script) value {
	return v.newValue("qjs_eval", script.code, v.newCString([]byte(script.file)), script.flags())
}

// compile returns nil after a syntax error.
func (v *vm) compile(script *Script) []byte {
	const stripSource = 1 << 4
	address := v.newValue("qjs_compile", script.code, v.newCString([]byte(script.file)), script.flags(), stripSource, v.scratch)
	if address == 0 {
		return nil
	}
	return bytes.Clone(v.memory(address, v.readUint32(v.scratch)))
}

// syntaxError describes the pending exception.
func (v *vm) syntaxError(script *Script) error {
	thrown := v.call("qjs_get_exception")
	message := v.toString(thrown)
	stack := v.toString(v.property(thrown, "stack"))
	return script.withStack(script.syntaxFault(string(message)), string(stack))
}
