// Package engine supplies the JavaScript engine, a pinned build of QuickJS
// that is fetched at build time and never committed.
package engine

import (
	"context"
	"embed"

	"glovebox/internal/pinned"
	"glovebox/runtime/diskcache"
)

// Checksum is the SHA-256 of the pinned engine.
const Checksum = "620dec23ff7e306113f6c5512f7db94aa1539700a4c5e6e8fe6c2290457d33e8"

var pin = pinned.File{What: "the JavaScript engine", Package: "quickjs-wasi@3.11.1", Path: "quickjs.wasm", Checksum: Checksum}

//go:embed files
var files embed.FS

// Binary returns the engine that the build embedded, or else fetches it once into the cache.
func Binary(ctx context.Context, cache diskcache.Cache) ([]byte, error) {
	return pin.Read(ctx, files, cache)
}

// Fetch puts the engine in dir, unless it is there already.
func Fetch(ctx context.Context, dir string) error { return pin.Fetch(ctx, dir) }
