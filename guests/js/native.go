package js

import (
	"context"
	"slices"

	"github.com/tetratelabs/wazero"
	"github.com/tetratelabs/wazero/api"

	"glovebox/runtime"
	"glovebox/runtime/fault"
)

// The first argument of core.js's native function; its Native lists the same.
const (
	nativeStart = iota
	nativeCall
	nativeCancel
	nativeLoad
	nativeInput
	nativeFinish
	nativeFail
	nativeEncode
	nativeDecode
	nativeURL
	nativeEncoding
	nativeRandom
	nativeLinger
	nativeCallPlain
	nativeStartPlain
	nativeFinishPlain
	nativeCollation
	nativeSortKey
)

// linkImports gives the engine its imports. It has no module loader and no
// interrupt handler, and its time zone is UTC on every machine.
func linkImports(env wazero.HostModuleBuilder) {
	export := func(name string, params, results int, body func(r *run, stack []uint64)) {
		i32 := []api.ValueType{api.ValueTypeI32}
		call := func(ctx context.Context, stack []uint64) {
			r, _ := runtime.GuestOf(ctx).Driver.(*run) // nil while compiling
			body(r, stack)
		}
		env.NewFunctionBuilder().WithGoFunction(api.GoFunc(call), slices.Repeat(i32, params), slices.Repeat(i32, results)).Export(name)
	}
	zero := func(_ *run, stack []uint64) { stack[0] = 0 }
	export("host_get_timezone_offset", 2, 1, zero)
	export("host_interrupt", 0, 1, zero)
	export("host_module_normalize", 2, 1, zero)
	export("host_module_load", 2, 1, zero)
	export("host_promise_rejection", 3, 0, func(r *run, stack []uint64) {
		r.trackRejection(uint64(uint32(stack[0])), uint64(uint32(stack[1])), uint32(stack[2]) != 0)
	})
	export("host_call", 5, 1, func(r *run, stack []uint64) {
		args := [3]value{r.undefined, r.undefined, r.undefined}
		for i := range min(uint64(uint32(stack[3])), 3) {
			args[i] = r.word(stack[4] + 4*i)
		}
		stack[0] = r.native(int(r.number(args[0])), args[1], args[2])
	})
}

func (r *run) native(which int, first, second value) value {
	switch which {
	case nativeStart, nativeCall:
		return r.askHost(which == nativeStart, first, r.text(second))
	case nativeStartPlain, nativeCallPlain:
		if args := r.plainJSON(second); args != nil {
			return r.askHost(which == nativeStartPlain, first, args)
		}
		return r.call("qjs_get_false")
	case nativeCancel:
		r.guest.Cancel(uint32(r.number(first)))
	case nativeLoad:
		return r.load(string(r.text(first)))
	case nativeInput:
		return r.newString(r.input)
	case nativeFinish:
		r.finish(r.text(first))
	case nativeFinishPlain:
		result := r.plainJSON(first)
		if result == nil {
			return r.call("qjs_get_false")
		}
		r.finish(slices.Clone(result))
	case nativeFail:
		r.fail(r.text(first))
	case nativeEncode:
		return r.make("qjs_new_uint8_array", r.text(first))
	case nativeDecode:
		return r.decode(first, string(r.text(second)))
	case nativeEncoding:
		return r.newString([]byte(encodingName(string(r.text(first)))))
	case nativeRandom:
		random := make([]byte, min(uint32(r.number(first)), maxRandomBytes))
		r.guest.Random(random)
		return r.make("qjs_new_uint8_array", random)
	case nativeLinger:
		r.lingering = true
	case nativeCollation:
		if !r.useCollation(r.text(first), r.number(second) != 0) {
			return r.call("qjs_get_false")
		}
	case nativeSortKey:
		return r.newString(r.sortKey(r.text(first)))
	case nativeURL:
		return r.newString(r.url(r.text(first)))
	}
	return r.call("qjs_get_undefined")
}

// askHost returns the id of a call that it has only started, or else the reply,
// which for a note is undefined.
func (r *run) askHost(mayStart bool, operation value, args []byte) value {
	defer r.noteWhereStopped()
	name := r.name(operation)
	if mayStart && !r.guest.Prompt(name) {
		return r.newNumber(float64(r.guest.Start(name, args)))
	}
	if message := r.guest.Call(name, args); message != nil {
		return r.newReply(runtime.ParseMessage(message))
	}
	return r.call("qjs_get_undefined")
}

// newReply leaves out the envelope, which would take the engine longer to parse than a short result.
func (r *run) newReply(message runtime.Message) value {
	if message.Failed {
		return r.newString(append([]byte("!"), message.Body...))
	}
	return r.newString(message.Body)
}

// noteWhereStopped lets the refusal of a call, or a replay that parts from its
// journal, name the line that made the call.
func (r *run) noteWhereStopped() {
	if r.tracing { // Error.prepareStackTrace has made a call of its own
		return
	}
	if err := r.guest.Stopped(); fault.Is(err, fault.Invalid) || fault.Is(err, fault.TooLarge) || fault.Is(err, fault.NotFound) {
		r.tracing = true
		r.stoppedAt = string(r.text(r.property(r.call("qjs_new_error"), "stack")))
	}
}

func (r *run) trackRejection(promise, reason value, handled bool) {
	identity := r.call("qjs_get_value_ptr", promise)
	if !handled {
		r.unhandled = append(r.unhandled, reject{identity, promise, reason})
		return
	}
	r.guest.Charge(uint64(len(r.unhandled)))
	if i := slices.IndexFunc(r.unhandled, func(u reject) bool { return u.identity == identity }); i >= 0 {
		r.free(r.unhandled[i].promise)
		r.free(r.unhandled[i].reason)
		r.unhandled = slices.Delete(r.unhandled, i, i+1)
	}
	r.free(promise)
	r.free(reason)
}
