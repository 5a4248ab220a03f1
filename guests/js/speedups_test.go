package js

import (
	"encoding/json"
	"fmt"
	"math"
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
		`const a = []; a.push(a); try { JSON.stringify(a) } catch (error) { return error.name }`:                    `"TypeError"`,
		`const deeper = () => deeper() + 1; try { deeper() } catch (error) { return error.name }`:                   `"RangeError"`,
		`let held = {}; const weak = new WeakRef(held); held = null; await null; return weak.deref() === undefined`: `true`,
	} {
		if got := resultOf(t, code, runtime.Job{}); got != want {
			t.Errorf("%s: got %s, want %s", code, got, want)
		}
	}
}
