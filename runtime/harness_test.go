package runtime_test

import (
	"context"
	"encoding/json"
	"strings"
	"testing"

	"glovebox/runtime"
	"glovebox/runtime/diskcache"
	"glovebox/runtime/fault"
	. "glovebox/runtime/internal/wasmtest"
)

// The imports of every test module, by index.
const (
	start = iota
	call
	wait
	cancel
	read
	fdWrite
	fdRead
	pollOneoff
	randomGet
	clockTimeGet
	pathOpen
	environSizesGet
	procExit
	main
)

func imports() []Func {
	const abi, wasi = "glovebox", "wasi_snapshot_preview1"
	i32s := func(n int) string { return strings.Repeat(I32, n) }
	return []Func{
		{From: abi, Name: "start", Params: i32s(4), Results: I32},
		{From: abi, Name: "call", Params: i32s(4), Results: I32},
		{From: abi, Name: "wait", Results: I32},
		{From: abi, Name: "cancel", Params: I32},
		{From: abi, Name: "read", Params: I32},
		{From: wasi, Name: "fd_write", Params: i32s(4), Results: I32},
		{From: wasi, Name: "fd_read", Params: i32s(4), Results: I32},
		{From: wasi, Name: "poll_oneoff", Params: i32s(4), Results: I32},
		{From: wasi, Name: "random_get", Params: i32s(2), Results: I32},
		{From: wasi, Name: "clock_time_get", Params: I32 + I64 + I32, Results: I32},
		{From: wasi, Name: "path_open", Params: i32s(5) + I64 + I64 + i32s(2), Results: I32},
		{From: wasi, Name: "environ_sizes_get", Params: i32s(2), Results: I32},
		{From: wasi, Name: "proc_exit", Params: I32},
	}
}

// The memory of a test module holds a name, arguments, and then room to work.
const (
	data   = `echo{"a":1}`
	vector = 64
	buffer = 128
)

func command(body string, others ...Func) Module {
	funcs := append(imports(), Func{Name: "_start", Locals: 1, Body: body})
	return Module{Funcs: append(funcs, others...), Pages: 16, Data: data}
}

func consts(numbers ...int32) (code string) {
	for _, n := range numbers {
		code += Const(n)
	}
	return code
}

var (
	echoRequest = consts(0, 4, 4, 7)
	startEcho   = echoRequest + Call(start) + Drop
	// printMessage prints the message whose size is on the stack.
	printMessage = Set(0) + Const(buffer) + Call(read) + transfer(fdWrite, 1, Get(0))
)

// transfer reads or writes the buffer.
func transfer(function int, stream int32, size string) string {
	return consts(vector, buffer) + Store + Const(vector+4) + size + Store + consts(stream, vector, 1, vector+8) + Call(function) + Drop
}

func forever(body string) string { return Loop + body + Br(0) + End }

func compile(t *testing.T, module Module) *runtime.Module {
	t.Helper()
	compiled, err := runtime.NewEngine(diskcache.Cache{}).Compile(t.Context(), module.Binary())
	if err != nil {
		t.Fatal(err)
	}
	return compiled
}

func wantFault(t *testing.T, err error, code fault.Code, cause string) {
	t.Helper()
	if got := fault.From(err); got == nil || got.Code != code || !strings.Contains(got.Message, cause) || got.Next == "" {
		t.Fatalf("got %v, want %s with %q and a next step", err, code, cause)
	}
}

type hostFunc func(context.Context, json.RawMessage) (json.RawMessage, error)

func (f hostFunc) Call(ctx context.Context, _ string, args json.RawMessage) (json.RawMessage, error) {
	return f(ctx, args)
}

func (hostFunc) Events() <-chan json.RawMessage { return nil }

var (
	echo = hostFunc(func(_ context.Context, args json.RawMessage) (json.RawMessage, error) { return args, nil })
	// silent answers only when it is cancelled.
	silent = hostFunc(func(ctx context.Context, _ json.RawMessage) (json.RawMessage, error) {
		<-ctx.Done()
		return nil, ctx.Err()
	})
)
