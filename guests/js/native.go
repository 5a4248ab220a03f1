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
	nativeEndWhenIdle
	nativeCallPlain
	nativeStartPlain
	nativeFinishPlain
	nativeCollation
	nativeSortKey
	nativeModule
	nativeLocate
	nativeExit
	nativeDigest
	nativeIntl
	nativeStringifyPlain
)

// linkImports gives the engine its imports. It has no module loader and no
// interrupt handler, and its time zone is UTC on every machine.
func linkImports(env wazero.HostModuleBuilder) {
	export := func(name string, params, results int, body func(l *eventLoop, stack []uint64)) {
		i32 := []api.ValueType{api.ValueTypeI32}
		call := func(ctx context.Context, stack []uint64) {
			l, _ := runtime.GuestOf(ctx).Driver.(*eventLoop) // nil while compiling
			body(l, stack)
		}
		env.NewFunctionBuilder().WithGoFunction(api.GoFunc(call), slices.Repeat(i32, params), slices.Repeat(i32, results)).Export(name)
	}
	zero := func(_ *eventLoop, stack []uint64) { stack[0] = 0 }
	export("host_get_timezone_offset", 2, 1, zero)
	export("host_interrupt", 0, 1, zero)
	export("host_module_normalize", 2, 1, zero)
	export("host_module_load", 2, 1, zero)
	export("host_promise_rejection", 3, 0, func(l *eventLoop, stack []uint64) {
		l.rejections.track(l.vm, uint64(uint32(stack[0])), uint64(uint32(stack[1])), uint32(stack[2]) != 0)
	})
	export("host_call", 5, 1, func(l *eventLoop, stack []uint64) {
		args := [3]value{l.undefined, l.undefined, l.undefined}
		for i := range min(uint64(uint32(stack[3])), 3) {
			args[i] = l.readUint32(stack[4] + 4*i)
		}
		stack[0] = l.native(int(l.number(args[0])), args[1], args[2])
	})
}

// native performs one of the requests that core.js makes of the host.
func (l *eventLoop) native(which int, first, second value) value {
	switch which {
	case nativeStart, nativeCall:
		return l.callHost(which == nativeStart, first, l.toString(second))
	case nativeStartPlain, nativeCallPlain:
		if args := l.plainJSON(second); args != nil {
			return l.callHost(which == nativeStartPlain, first, args)
		}
		return l.call("qjs_get_false")
	case nativeCancel:
		l.guest.Cancel(uint32(l.number(first)))
	case nativeLoad:
		return l.loadLibrary(string(l.toString(first)))
	case nativeInput:
		return l.newString(l.input)
	case nativeFinish:
		l.finish(l.toString(first))
	case nativeFinishPlain:
		result := l.plainJSON(first)
		if result == nil {
			return l.call("qjs_get_false")
		}
		l.finish(slices.Clone(result))
	case nativeStringifyPlain:
		if text := l.plainJSON(first); text != nil {
			return l.box(l.allocateString(string(text)))
		}
		return l.call("qjs_get_false")
	case nativeFail:
		l.fail(l.toString(first))
	case nativeEncode:
		return l.newValue("qjs_new_uint8_array", l.toString(first))
	case nativeDecode:
		return l.decode(first, string(l.toString(second)))
	case nativeEncoding:
		return l.newString([]byte(encodingName(string(l.toString(first)))))
	case nativeRandom:
		random := make([]byte, min(uint32(l.number(first)), maxRandomBytes))
		l.guest.Random(random)
		return l.newValue("qjs_new_uint8_array", random)
	case nativeEndWhenIdle:
		l.endWhenIdle = true
	case nativeCollation:
		if !l.useCollation(l.toString(first), l.number(second) != 0) {
			return l.call("qjs_get_false")
		}
	case nativeSortKey:
		return l.newString(l.sortKey(l.toString(first)))
	case nativeModule:
		return l.newString(findModule(string(l.toString(first))))
	case nativeLocate:
		return l.newString(l.locate(string(l.toString(first))))
	case nativeExit:
		l.exit(l.toString(first))
	case nativeDigest:
		return l.digest(first, l.toString(second))
	case nativeIntl:
		return l.newString(l.askIntl(l.toString(first)))
	case nativeURL:
		return l.newString(l.parseURL(l.toString(first)))
	}
	return l.call("qjs_get_undefined")
}

// callHost returns the id of a call that it has only started, or else the reply,
// which for a note is undefined.
func (l *eventLoop) callHost(mayStart bool, operation value, args []byte) value {
	defer l.captureStack()
	name := l.operationName(operation)
	if mayStart && !l.guest.NonBlocking(name) {
		return l.newNumber(float64(l.guest.Start(name, args)))
	}
	if message := l.guest.Call(name, args); message != nil {
		return l.newReply(runtime.ParseMessage(message))
	}
	return l.call("qjs_get_undefined")
}

// newReply returns an array or an object that the host has built, or else text for resultOf in core.js.
// That leaves out the envelope, which would take the engine longer to parse than a short result.
func (l *eventLoop) newReply(message runtime.Message) value {
	if message.Failed {
		return l.newString(append([]byte("!"), message.Body...))
	}
	if built := l.replies.build(message.Body); built != 0 {
		return built
	}
	return l.newString(message.Body)
}

// captureStack keeps the script's stack if the host has stopped the run at this call,
// so that the error can name the line. A replay that differs from its journal stops so too.
func (l *eventLoop) captureStack() {
	if l.capturingStack { // Error.prepareStackTrace has made a call of its own
		return
	}
	if err := l.guest.Stopped(); fault.Is(err, fault.Invalid) || fault.Is(err, fault.TooLarge) || fault.Is(err, fault.NotFound) {
		l.capturingStack = true
		l.stackAtStop = string(l.toString(l.property(l.call("qjs_new_error"), "stack")))
	}
}
