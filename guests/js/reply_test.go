package js

import (
	"encoding/json"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"glovebox/internal/dev/must"
	"glovebox/runtime"
)

// compareWithParse changes each object of the reply as well, which must show in no other that shares its strings or its shape.
const compareWithParse = `
	const same = (a, b) => {
		if (typeof a !== "object" || !a || !b) return Object.is(a, b);
		const describe = (of) => JSON.stringify(Object.entries(Object.getOwnPropertyDescriptors(of)).map(([key, {value, ...flags}]) => [key, flags]));
		const equal = Object.getPrototypeOf(a) === Object.getPrototypeOf(b) && describe(a) === describe(b) && Object.keys(a).every((key) => same(a[key], b[key]));
		for (const key of Object.keys(a)) if (typeof a[key] === "string") a[key] += "!"; else delete a[key];
		a.added = 1;
		return equal;
	};
	return same(await host.call("read"), JSON.parse(input))`

// replyOf has each value twice, and is long enough for the host to build.
func replyOf(value string) string {
	return "[" + value + "," + value + `,"` + strings.Repeat("-", minBuiltBytes) + `"]`
}

func checkReply(t *testing.T, value string) string {
	reply := replyOf(value)
	job := (&fakeHost{replies: map[string]string{"read": reply}}).job()
	job.Input = must.Get(json.Marshal(reply))
	return resultOf(t, compareWithParse, job)
}

func TestRepliesAreBuiltAsTheEngineWouldParseThem(t *testing.T) {
	scalars := strings.Fields(`null true false 0 -0 1 -1 2147483647 2147483648 -2147483648 -2147483649 0.1 1e21 5e-324 -1.5E+3 1e999 12345678901234567890
		"" "a" "é" "日本" "😀" "\"\\\/\n" "\\" "\u0000\u003c" "\ud83d\ude00" "\ud800" "\uDC00" "\\ud" "7"`)
	keys := strings.Fields(`"a" "b" "c" "" "1" "0" "4294967295" "__proto__" "length" "toString" "\u0061" "a\"b" "é" "日" "\ud800"`)
	odd := []string{`[ 1 ]`, `{"a": 1}`, strings.Repeat(`[{"a":`, 40) + "1" + strings.Repeat("}]", 40), `{"a":{"b":"x"},"a":2},{"b":"x"}`, "[" + strings.Repeat("1,", 500) + "1]"}
	for _, value := range append(odd, scalars...) {
		if checkReply(t, value) != "true" {
			t.Errorf("%s differs", value)
		}
	}
	var draw func(r *rapid.T, depth int) string
	draw = func(r *rapid.T, depth int) string {
		kind := rapid.IntRange(0, 2).Draw(r, "kind")
		if kind == 0 || depth == 0 {
			return rapid.SampledFrom(scalars).Draw(r, "scalar")
		}
		members := make([]string, rapid.IntRange(0, 4).Draw(r, "count"))
		for i := range members {
			members[i] = draw(r, depth-1)
			if kind == 2 {
				members[i] = rapid.SampledFrom(keys).Draw(r, "key") + ":" + members[i]
			}
		}
		return " [{"[kind:][:1] + strings.Join(members, ",") + " ]}"[kind:][:1]
	}
	rapid.Check(t, func(r *rapid.T) {
		if value := draw(r, 3); checkReply(t, value) != "true" {
			r.Fatalf("%s differs", value)
		}
	})
}

func TestBuildingAReplyTakesLessFuelAndLeavesNothingBehind(t *testing.T) {
	rows := strings.Repeat(`{"name":"Lamp","tags":["a",""],"price":1.5},`, 200)
	run := func(last string, times int) runtime.Outcome {
		job := (&fakeHost{replies: map[string]string{"read": "[" + rows + last + "]"}}).job()
		job.Input = must.Get(json.Marshal(times))
		return must.Get(runJS(t, `for (let i = 0; i < input; i++) await host.call("read")`, job))
	}
	const built, givenUp = `{"a":[1]}`, `{"a":["b"],"\ud800":[1]}`
	if byHost, byEngine := run(built, 5).FuelUsed, run(givenUp, 5).FuelUsed; 2*byHost > byEngine {
		t.Errorf("got %d fuel, and %d where the engine parses", byHost, byEngine)
	}
	for _, last := range []string{built, givenUp} {
		if few, many := run(last, 5).PeakMemory, run(last, 100).PeakMemory; many > few+pageSize {
			t.Errorf("%s: took %d bytes for 5 replies, and %d for 100", last, few, many)
		}
	}
}
