package js

import (
	"encoding/json"
	"fmt"
	"math"
	goruntime "runtime"
	"strconv"
	"testing"

	"glovebox/internal/dev/must"
	"glovebox/runtime"
)

func TestRemaindersAreExact(t *testing.T) {
	numbers := []float64{
		0, math.Copysign(0, -1), 1, 2, 3, 7.5, 0.1, -1, -7, 1<<31 - 1, 1 << 31, 48271e9, -48271e9, 1<<53 - 1, 1<<53 + 2,
		1<<63 - 1024, 1 << 63, 1 << 64, 1e300, 5e-324, math.Inf(1), math.NaN(),
	}
	var texts []string
	for _, number := range numbers {
		texts = append(texts, fmt.Sprint(number))
	}
	const script = `const numbers = input.map((text) => Number(text.replace("Inf", "Infinity")));
		return numbers.map((x) => numbers.map((y) => Object.is(x % y, -0) ? "-0" : String(x % y)))`
	var got [][]string
	must.Succeed(t, json.Unmarshal([]byte(resultOf(t, script, runtime.Job{Input: must.Get(json.Marshal(texts))})), &got))
	for i, x := range numbers {
		for j, y := range numbers {
			if want := fmt.Sprint(math.Mod(x, y)); fmt.Sprint(must.Get(strconv.ParseFloat(got[i][j], 64))) != want {
				t.Errorf("%v %% %v: got %s, want %s", x, y, got[i][j], want)
			}
		}
	}
}

func TestSpeedupsChangeNoResult(t *testing.T) {
	for code, want := range map[string]string{
		`return [JSON.stringify.name, JSON.stringify.length, Object.keys(JSON), "prototype" in JSON.stringify]`:     `["stringify",3,[],false]`,
		`return [JSON.stringify({a: 1, b: 2}, ["b"]), JSON.stringify([1], null, 1), typeof JSON.stringify()]`:       `["{\"b\":2}","[\n 1\n]","undefined"]`,
		`Array.prototype.toJSON = () => "mine"; return JSON.stringify({a: [1]})`:                                    `"{\"a\":\"mine\"}"`,
		`Object.defineProperty(Object.prototype, "toJSON", {value: () => 7}); return JSON.stringify([])`:            `"7"`,
		`Object.setPrototypeOf(Array.prototype, new Proxy({}, {get: () => () => 9})); return JSON.stringify([1])`:   `"9"`,
		`const a = []; a.push(a); try { JSON.stringify(a) } catch (error) { return error.name }`:                    `"TypeError"`,
		`let held = {}; const weak = new WeakRef(held); held = null; await null; return weak.deref() === undefined`: `true`,
	} {
		if got := resultOf(t, code, runtime.Job{}); got != want {
			t.Errorf("%s: got %s, want %s", code, got, want)
		}
	}
}

// Inlining makes the interpreter's frame larger. The meter's limit on the stack, which no script can catch, must still come second.
func TestEndlessRecursionIsARangeError(t *testing.T) {
	for _, code := range []string{
		`function f() { f() } f()`,
		`const o = {get a() { return o.a }}; o.a`,
		`function* g() { yield* g() } g().next()`,
		`class A { constructor() { new A() } } new A()`,
		`const o = {toJSON: () => JSON.stringify(o)}; JSON.stringify(o)`,
	} {
		if got := resultOf(t, "try {"+code+"} catch (error) { return error.name }", runtime.Job{}); got != `"RangeError"` {
			t.Errorf("%s: got %s", code, got)
		}
	}
}

func TestStringifyTakesNoMoreOfTheGuestThanTheEnginesWould(t *testing.T) {
	for _, letter := range []string{"a", "é", "日", "😀"} {
		const code = `const json = JSON.stringify(Array(500).fill(%q.repeat(1000))%s); return [json.length, json.slice(-6)]`
		byHost := must.Get(runJS(t, fmt.Sprintf(code, letter, ""), runtime.Job{}))
		byEngine := must.Get(runJS(t, fmt.Sprintf(code, letter, ", {}"), runtime.Job{}))
		if string(byHost.Output) != string(byEngine.Output) || byHost.FuelUsed > byEngine.FuelUsed || byHost.PeakMemory > byEngine.PeakMemory {
			t.Errorf("%s: got %s with %d fuel and %d bytes, and the engine %s with %d and %d", letter,
				byHost.Output, byHost.FuelUsed, byHost.PeakMemory, byEngine.Output, byEngine.FuelUsed, byEngine.PeakMemory)
		}
	}
}

func TestTheHostStringifiesWithinTheGuestsLimits(t *testing.T) {
	const memory = 16 << 20
	resultOf(t, "", runtime.Job{}) // makes the image
	for _, code := range []string{
		`let a = [1]; for (let i = 0; i < 30; i++) a = [a, a]; JSON.stringify(a)`,
		`let a = {}; for (let i = 0; i < 30; i++) a = {left: a, right: a}; JSON.stringify(a)`,
		`JSON.stringify(["\0".repeat(5e6)])`,
	} {
		var before, after goruntime.MemStats
		goruntime.ReadMemStats(&before)
		_, err := runJS(t, code, runtime.Job{Limits: runtime.Limits{Memory: memory, Fuel: 2e8}})
		goruntime.ReadMemStats(&after)
		if taken := after.TotalAlloc - before.TotalAlloc; err == nil || taken > memory {
			t.Errorf("%s: got %v after the host took %d bytes, want a limit and at most %d", code, err, taken, memory)
		}
		const fuel = 1e8
		if outcome, _ := runJS(t, code, runtime.Job{Limits: runtime.Limits{Fuel: fuel}}); outcome.FuelUsed > 2*fuel {
			t.Errorf("%s: stopped after %d fuel, with a limit of %v", code, outcome.FuelUsed, fuel)
		}
	}
}
