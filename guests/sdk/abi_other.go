//go:build !wasip1

package sdk

const outside = "a guest runs only inside Glovebox: use `glovebox run FILE.go`"

// These let editors and linters check a guest on any system. As functions, they
// would make every call that leads here look as if it never returned.
var (
	start  = func(string, []byte) uint32 { panic(outside) }
	call   = func(string, []byte) []byte { panic(outside) }
	wait   = func() []byte { panic(outside) }
	cancel = func(uint32) { panic(outside) }
)
