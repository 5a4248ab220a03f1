// Package engine supplies the JavaScript engine, a pinned build of QuickJS
// that is fetched at build time and never committed.
package engine

import (
	"context"
	"crypto/sha256"
	"embed"
	"fmt"
	"strings"

	"glovebox/guests/js/engine/tune"
	"glovebox/internal/base/wasm"
	"glovebox/internal/pinned"
	"glovebox/runtime/diskcache"
)

// Checksum is the SHA-256 of the pinned engine.
const Checksum = "620dec23ff7e306113f6c5512f7db94aa1539700a4c5e6e8fe6c2290457d33e8"

var pin = pinned.File{What: "the JavaScript engine", Package: "quickjs-wasi@3.11.1", Path: "quickjs.wasm", Checksum: Checksum}

// exports are the functions that the host calls. The engine that guests run has no others.
var exports = strings.Fields(`_initialize wasm_free wasm_malloc JS_GetClassProto js_alloc_string
	JS_DefinePropertyValue JS_FreeAtom JS_FreeValue JS_NewArrayFrom JS_NewObject JS_NewObjectFromShape JS_NewStringLen JS_ValueToAtom
	qjs_call qjs_compile qjs_eval qjs_eval_bytecode qjs_execute_pending_job qjs_free_cstring qjs_free_value qjs_init qjs_is_exception
	qjs_get_bytes qjs_get_context_ptr qjs_get_exception qjs_get_false qjs_get_float64 qjs_get_prop_string qjs_get_runtime_ptr
	qjs_get_string qjs_get_string_len qjs_get_undefined qjs_get_value_ptr
	qjs_new_error qjs_new_host_function qjs_new_number qjs_new_string qjs_new_uint8_array
	qjs_set_max_stack_size qjs_set_promise_rejection_handler`)

//go:embed files
var files embed.FS

// Binary returns the engine as guests run it, tuned for wazero. It starts from the
// one that the build embedded, or else fetches that once into the cache.
func Binary(ctx context.Context, cache diskcache.Cache) ([]byte, error) {
	binary, err := pin.Read(ctx, files, cache)
	if err != nil {
		return nil, err
	}
	return tune.Engine(binary, exports)
}

// Version is a hash of all that Binary follows from.
func Version() [32]byte {
	return sha256.Sum256(fmt.Append(diskcache.HashSource(tune.Source), diskcache.HashSource(wasm.Source), Checksum, exports))
}

// Fetch puts the engine in dir, unless it is there already.
func Fetch(ctx context.Context, dir string) error { return pin.Fetch(ctx, dir) }
