package js

import (
	"cmp"
	"context"
	"encoding/json"

	"glovebox/runtime"
	"glovebox/runtime/fault"
)

// eventLoop runs one script in one instance of the engine: it delivers the host's replies
// and events to core.js until the script ends. Only the run's own goroutine uses it.
type eventLoop struct {
	*vm
	interpreter *Interpreter
	image       *image
	script      *Script
	input       []byte

	core       value            // the exports of core.js
	functions  map[string]value // those of them that have been looked up
	rejections rejections
	collation  collation
	replies    *replyBuilder

	endWhenIdle bool // the script returned nothing, and ends when its work does
	ended       bool
	exited      bool // it stopped itself, and has not failed
	result      []byte

	capturingStack bool
	stackAtStop    string // the script's stack when the host stopped the run
}

func (l *eventLoop) drive(guest *runtime.Guest) ([]byte, error) {
	guest.Driver = l
	l.vm = l.image.restore(guest)
	l.replies = newReplyBuilder(l.vm)
	l.core = l.image.core
	l.functions = map[string]value{}
	loaded := l.evaluate(l.script)
	if l.isException(loaded) {
		return nil, l.syntaxError(l.script)
	}
	l.callCore("start", loaded, l.newNumber(float64(len(l.script.Meta))))
	for {
		l.runJobs()
		if l.endWhenIdle {
			l.callCore("finishIfIdle")
		}
		if l.ended {
			return l.result, nil
		}
		message := runtime.ParseMessage(guest.Wait())
		switch {
		case message.Body == nil:
			l.callCore("failAsDeadlocked")
		case message.ID == 0:
			l.callCore("dispatchEvent", l.newString(message.Body))
		default:
			l.callCore("deliverReply", l.newNumber(float64(message.ID)), l.newReply(message))
		}
	}
}

// callCore calls a function of core.js, and frees the arguments.
func (l *eventLoop) callCore(name string, args ...value) {
	function, ok := l.functions[name]
	if !ok {
		function = l.property(l.core, name)
		l.functions[name] = function
	}
	l.free(l.orThrow(l.callFunction(function, args...)))
}

// runJobs runs promise jobs until there are none. As in Node, a rejection that
// is then still unhandled fails the run.
func (l *eventLoop) runJobs() {
	for {
		status := int32(l.call("qjs_execute_pending_job"))
		if status < 0 {
			l.throw(l.call("qjs_get_exception"))
		}
		if status == 0 {
			break
		}
	}
	if len(l.rejections) > 0 {
		l.throw(l.rejections[0].reason)
	}
}

// orThrow ends the run if result is an exception.
func (l *eventLoop) orThrow(result value) value {
	if l.isException(result) {
		l.throw(l.call("qjs_get_exception"))
	}
	return result
}

// throw ends the run with an uncaught exception.
func (l *eventLoop) throw(thrown value) {
	if l.core != 0 {
		thrown = l.callFunction(l.property(l.core, "fail"), thrown) // returns only if describing it failed
	}
	l.guest.Stop(fault.New(fault.ScriptError, "the script threw something that cannot be described: %.200s", l.toString(thrown)).Try("Throw an Error."))
}

// loadLibrary returns the function that a file of the library was made into.
func (l *eventLoop) loadLibrary(path string) value {
	bytecode, err := l.interpreter.libraryBytecode(l.guest.Context(), path)
	if err != nil {
		l.guest.Stop(err)
	}
	return l.newValue("qjs_eval_bytecode", bytecode)
}

// finish takes the result, which is empty for undefined.
func (l *eventLoop) finish(result []byte) {
	if limit := l.guest.Limits().Result; len(result) > limit {
		l.guest.Stop(runtime.ResultTooLarge(len(result), limit))
	}
	if len(result) > 0 && !runtime.IsJSON(result) {
		l.guest.Stop(fault.New(fault.ScriptError, "the result is not JSON: got %.40q", result).Try("Return plain data."))
	}
	l.result = result
	l.ended = true
}

// fail ends the run with an error that lib/failure.js has described.
func (l *eventLoop) fail(description []byte) {
	var thrown struct {
		fault.Error
		Stack string `json:"stack"`
	}
	_ = json.Unmarshal(description, &thrown) // a script that breaks JSON.stringify loses its own message
	thrown.Next = cmp.Or(thrown.Next, "Fix the script there, or catch the error. The help topic `guest` has the API's types.")
	l.guest.Stop(l.script.withStack(runtime.FaultFromGuest(thrown.Error), thrown.Stack))
}

// exit ends the run at once, as a success.
func (l *eventLoop) exit(result []byte) {
	l.finish(result)
	l.exited = true
	l.guest.Stop(context.Canceled) // only to unwind: Run reports no error
}

// locate returns the place in the script that a stack trace names, or nothing.
func (l *eventLoop) locate(stack string) []byte {
	const byteCost = 100 // the source is split into lines, and its maps are parsed
	l.guest.Charge(byteCost * uint64(len(l.script.source)+len(stack)))
	if place, found := l.script.locate(stack); found {
		return []byte(place.String())
	}
	return nil
}
