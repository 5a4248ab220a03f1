package locator

import (
	"testing"

	"glovebox/runtime/fault"
)

// Any text gives an error with a next step, or steps whose indexes each pick among something.
func FuzzTarget(f *testing.F) {
	for _, seed := range []string{
		`role=button[name="Buy"i][pressed] >> nth=-1`, `li:nth-child(2):has-text('a >> b') > a:visible`, `frame=f1 >> text=/a\/b/i`,
		`(//tr[td[1]])[last() - 2]`, `internal:has="b >> nth=0" >> internal:or="text=x"`, `e12`,
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		target, err := Parse(text)
		if err != nil {
			if refusal := fault.From(err); refusal.Code == fault.Internal || refusal.Next == "" {
				t.Fatalf("got %v", err)
			}
			return
		}
		if len(target.Steps) == 0 {
			t.Fatal("got no step")
		}
		for _, index := range target.Indexes() {
			if len(index.Among.Steps) > len(target.Steps) {
				t.Fatalf("got an index among %+v", index.Among)
			}
		}
	})
}
