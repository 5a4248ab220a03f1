//go:build !wasip1

package sdk

// These let editors and go vet check a guest on any system.

const outside = "a guest runs only inside Glovebox: use `glovebox run FILE.go`"

func start(string, []byte) uint32 { panic(outside) }

func call(string, []byte) []byte { panic(outside) }

func wait() []byte { panic(outside) }

func cancel(uint32) { panic(outside) }
