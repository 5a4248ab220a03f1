package meter

import (
	"embed"
	"sync"

	"glovebox/internal/base/wasm"
	"glovebox/runtime/diskcache"
)

//go:embed *.go
var source embed.FS

// Version changes with this package's source, so that a cache never serves a
// module that an earlier rewriter metered.
var Version = sync.OnceValue(func() []byte { return append(diskcache.HashSource(source), diskcache.HashSource(wasm.Source)...) })
