package meter

import (
	"crypto/sha256"
	"embed"
	"sync"
)

//go:embed *.go
var source embed.FS

// Version changes with this package's source, so that a cache never serves a
// module that an earlier rewriter metered.
var Version = sync.OnceValue(func() []byte {
	sum := sha256.New()
	files, _ := source.ReadDir(".") // embedded files always read
	for _, file := range files {
		text, _ := source.ReadFile(file.Name())
		sum.Write(text)
	}
	return sum.Sum(nil)
})
