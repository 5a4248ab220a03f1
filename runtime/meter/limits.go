package meter

import "glovebox/runtime/fault"

// The fixed limits on a module's shape. Each bounds memory that the compiler
// or an instance needs outside the guest's linear memory.
const (
	MaxModuleSize   = 32 << 20
	MaxFunctionSize = 2 << 20
	MaxFunctions    = 100_000
	MaxTypes        = 5_000
	MaxValues       = 128 // parameters of a function, and results
	MaxLocals       = 10_000
	MaxTotalLocals  = 2_000_000
	MaxImports      = 1_000
	MaxExports      = 10_000
	MaxGlobals      = 10_000
	MaxTables       = 16
	MaxTableSize    = 131_072 // entries in one table, and in all element segments
	MaxSegments     = 100_000
	MaxStack        = 16 << 20 // bytes of call frames, as estimated from the code
)

func tooLarge(what string, got, limit uint64) error {
	return fault.New(fault.TooLarge, "the module has too many %s: got %d, want at most %d", what, got, limit).
		Try("Build it optimised for size and without debug information, or split the work.")
}
