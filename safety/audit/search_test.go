package audit

import (
	"bytes"
	"fmt"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"glovebox/runtime/fault"
	"glovebox/safety/redact"
)

func TestFindLooksInEveryFieldAndPagesThroughRotation(t *testing.T) {
	dir := t.TempDir()
	log := New(dir, func(err error) { t.Error(err) })
	log.files.maxBytes = 3 * blockBytes
	record := func(e Entry, err error) { log.Record(new(redact.Redactor), e, err) }
	record(Entry{Client: "Claude", Profile: "work", Session: "Einkäufe", Run: "run_1", Operation: "fetch", Target: `say "hi"`}, fault.New(fault.Denied, "by Rule"))
	const filling = 2500
	fill := func(operation string) {
		for i := range filling {
			record(Entry{Operation: operation, Target: fmt.Sprint(i, " ", strings.Repeat("x", 100))}, nil)
		}
		if err := log.Flush(); err != nil {
			t.Fatal(err)
		}
	}
	fill("click")
	for text, want := range map[string]int{
		"DENIED": 1, "EINKÄUFE": 1, "claude": 1, "work": 1, "run_1": 1, "rule fetch": 1, `"HI"`: 1, "rule click": 0, "outcome": 0, "absent": 0, "ok": 2,
	} {
		if found, _, err := Find(dir, Search{Text: text}, 2); err != nil || len(found) != want {
			t.Errorf("%q: got %d entries, %v; want %d", text, len(found), err, want)
		}
	}
	if found, next, _ := Find(dir, Search{Refused: true}, 1); len(found) != 1 || next != "" {
		t.Errorf("got %d refusals and the next page %q, want one and none", len(found), next)
	}

	search := Search{Text: "click"}
	for wanted := filling - 1; wanted >= 0; {
		found, next, err := Find(dir, search, 1000)
		if err != nil || len(found) == 0 || (next == "") != (len(found) > wanted) {
			t.Fatalf("at %d: got %d entries, the next page %q, %v", wanted, len(found), next, err)
		}
		for _, entry := range found {
			if !strings.HasPrefix(entry.Target, fmt.Sprint(wanted, " ")) {
				t.Fatalf("got %.10q, want %d", entry.Target, wanted)
			}
			wanted--
		}
		search.After = next
		fill("later")
	}
}

func TestBlurredCaseHidesNoMatch(t *testing.T) {
	text := rapid.StringOf(rapid.RuneFrom([]rune("aZz@[_ 09ÉéİK\u212a日")))
	rapid.Check(t, func(t *rapid.T) {
		word := text.Draw(t, "word")
		line := text.Draw(t, "before") + word + text.Draw(t, "after")
		if !bytes.Contains(blurCase([]byte("used"), []byte(line)), blurCase(nil, []byte(strings.ToLower(word)))) {
			t.Fatal("the word is not found")
		}
	})
}
