package engine

import (
	"testing"

	"glovebox/internal/dev/must"
	"glovebox/runtime/diskcache"
)

// wazero reads the whole module at each start of the process.
func TestTuningMakesTheEngineNoLarger(t *testing.T) {
	pinned := must.Get(pin.Read(t.Context(), files, diskcache.Cache{}))
	if tuned := must.Get(Binary(t.Context(), diskcache.Cache{})); len(tuned) > len(pinned) {
		t.Errorf("got %d bytes, want at most %d", len(tuned), len(pinned))
	}
}
