// Package morph supplies Idiomorph, the library that updates the dashboard's pages
// in place. It is fetched at build time and never committed.
package morph

import (
	"context"
	"embed"

	"glovebox/internal/pinned"
	"glovebox/runtime/diskcache"
)

//go:generate go run ./fetch files

var pin = pinned.File{
	What: "the library that updates the dashboard", Package: "idiomorph@0.8.0", Path: "dist/idiomorph.esm.js",
	Checksum: "e1e2c7dbd606233d302bac48074fd1307c15609b77ea485c18f1b13d6be67c14",
}

//go:embed files
var files embed.FS

// Module returns the library that the build embedded, or else fetches it once into the cache.
func Module(ctx context.Context, cache diskcache.Cache) ([]byte, error) {
	return pin.Read(ctx, files, cache)
}

// Fetch puts the library in dir, unless it is there already.
func Fetch(ctx context.Context, dir string) error { return pin.Fetch(ctx, dir) }
