//go:build !race

package meter_test

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/tetratelabs/wazero"

	. "glovebox/runtime/internal/wasmtest"
	"glovebox/runtime/meter"
)

// A generated function takes an i32, and returns a hash of its path and the
// program's count of steps. These are its locals and the module's globals.
const (
	hash, locals      = 0, 1
	steps, turnsTaken = 0, 1
	functionCount     = 4
	maxTurns          = 300 // of all loops together, so that every program ends
	stepLength        = 10  // instructions
)

// generator writes programs that nest and leave blocks, loops and calls in every way.
type generator struct {
	*rand.Rand
	function int
}

func generate(seed uint64) []byte {
	g := generator{Rand: rand.New(rand.NewPCG(seed, 0))}
	module := Module{Pages: 1, Globals: 2}
	for ; g.function < functionCount; g.function++ {
		body := Block + g.statements([]bool{false}, 3) + End + Get(hash) + GetGlobal(steps)
		module.Funcs = append(module.Funcs, Func{Params: I32, Results: I32 + I32, Locals: locals, Body: body})
	}
	module.Funcs[0].Name = "run"
	return module.Binary()
}

func (g generator) step() string {
	return Get(hash) + Const(31) + Mul + Const(g.Int32N(1000)) + Add + Set(hash) + GetGlobal(steps) + Const(1) + Add + SetGlobal(steps)
}

func (g generator) chance() string { return Get(hash) + Const(1<<g.IntN(5)) + And }

// statements writes code inside labels, innermost first; true marks a loop.
func (g generator) statements(labels []bool, depth int) string {
	var code strings.Builder
	for range 1 + g.IntN(4) {
		code.WriteString(g.step() + g.statement(labels, depth))
	}
	return code.String()
}

func (g generator) statement(labels []bool, depth int) string {
	inside := func(isLoop bool) string { return g.statements(append([]bool{isLoop}, labels...), depth-1) }
	forward := func() int {
		for {
			if label := g.IntN(len(labels)); !labels[label] {
				return label
			}
		}
	}
	results := Get(hash) + GetGlobal(steps)
	callee := g.function + 1 + g.IntN(functionCount)
	switch kind := g.IntN(12); {
	case kind == 0 && depth > 0:
		return Block + inside(false) + End
	case kind == 1 && depth > 0:
		return g.chance() + If + inside(false) + Else + inside(false) + End
	case kind <= 3 && depth > 0:
		const lessThan = "\x48"
		turn := GetGlobal(turnsTaken) + Const(1) + Add + SetGlobal(turnsTaken)
		return Loop + inside(true) + turn + GetGlobal(turnsTaken) + Const(maxTurns) + lessThan + BrIf(0) + End
	case kind == 4:
		return g.chance() + BrIf(forward())
	case kind == 5:
		return g.chance() + "\x0e\x01" + U(forward()) + U(forward()) // br_table
	case kind == 6:
		return g.chance() + If + results + []string{Return, Br(len(labels) + 1)}[g.IntN(2)] + End
	case kind == 7 && callee < functionCount:
		return Get(hash) + Call(callee) + Xor + Set(hash)
	case kind == 8 && callee < functionCount:
		return Get(hash) + Const(int32(callee)) + "\x11" + U(callee) + "\x00" + Xor + Set(hash) // call_indirect
	case kind == 9:
		return Const(0) + Get(hash) + Const(g.Int32N(200)) + MemoryFill + Const(8) + Load + Get(hash) + Xor + Set(hash)
	}
	return strings.Repeat(g.step(), g.IntN(60))
}

func TestGeneratedProgramsKeepTheirResultsAndPayForTheirWork(t *testing.T) {
	plain, metered := newMachine(t, wazero.NewRuntimeConfigInterpreter(), false), newMachine(t, wazero.NewRuntimeConfigInterpreter(), true)
	run := func(m *machine, seed uint64) (results []uint64, fuel int64) {
		instance, err := m.instantiate(t.Context(), generate(seed), "")
		if err == nil {
			results, err = m.call(t.Context(), instance, "run", seed)
		}
		if err != nil {
			t.Fatalf("seed %d: %v", seed, err)
		}
		if !m.metered {
			return results, 0
		}
		if left := meter.Counter(counterOf(instance).Get()).WithFuel(0); left != meter.NewCounter() {
			t.Errorf("seed %d: got %d bytes of stack back, want all", seed, left)
		}
		return results, m.fuelUsed(instance)
	}
	for seed := range uint64(100) {
		want, _ := run(plain, seed)
		metered.slice = 1 << 20
		got, fuel := run(metered, seed)
		if !slices.Equal(got, want) {
			t.Errorf("seed %d: got %v, want %v", seed, got, want)
		}
		// At worst 160 instructions before a charge of 12 and 160 after its function returns.
		if work := int64(want[1]) * stepLength; work > 27*fuel+160 {
			t.Errorf("seed %d: %d instructions cost only %d", seed, work, fuel)
		}
		metered.slice = 7
		if _, again := run(metered, seed); again != fuel {
			t.Errorf("seed %d: got fuel %d in small slices, want %d", seed, again, fuel)
		}
	}
}
