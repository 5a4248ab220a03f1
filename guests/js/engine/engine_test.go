package engine

import (
	"strings"
	"testing"

	"glovebox/guests/js/engine/tune"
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

func TestTuningRefusesAnotherBuild(t *testing.T) {
	other := append(must.Get(pin.Read(t.Context(), files, diskcache.Cache{})), 0, 1, 0) // an empty custom section
	if _, err := tune.Engine(other, exports); err == nil || !strings.Contains(err.Error(), "quickjs.go") {
		t.Errorf("got %v, want an error that says what to revise", err)
	}
}
