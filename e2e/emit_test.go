package e2e

import (
	"os"
	"slices"
	"strings"
	"testing"

	"glovebox/internal/dev/must"
)

func TestPlainValuesAreWrittenAsTheEngineWould(t *testing.T) {
	script, err := os.ReadFile("testdata/values.js")
	must.Succeed(t, err)
	h := newHome(t)
	lines := strings.Split(h.script(string(script), "--format", "jsonl").ok(), "\n")
	if len(lines) < 4000 {
		t.Fatalf("got only %d rows", len(lines))
	}
	for pair := range slices.Chunk(lines, 2) {
		if want := decode[string](t, pair[1]); pair[0] != want {
			t.Errorf("got  %.300s\nwant %.300s", pair[0], want)
		}
	}

	// Output would be right too if no value were found plain. Fuel tells.
	fuel := func(use string) uint64 {
		return decode[report](t, h.script(`const row = {a: [1.5, "é日"], b: {c: null}}; for (let i = 0; i < 1000; i++) `+use, "--report").ok()).FuelUsed
	}
	byEngine := fuel("JSON.stringify(row, {})")
	for _, use := range []string{"emit(row)", "JSON.stringify(row)"} {
		if direct := fuel(use); direct*2 > byEngine {
			t.Errorf("%s took %d fuel, and the engine's JSON.stringify %d: want under half", use, direct, byEngine)
		}
	}
	h.script(`const row = {}; row.self = row; emit(row)`).fails(1, "script_error", "not JSON")
}
