package heal

import (
	"maps"
	"testing"

	"glovebox/internal/document"
	"glovebox/internal/document/locator"
	"glovebox/internal/heal/scorer"
)

const shop = "https://shop.test/lamp"

// nextRun returns the memory of a run that follows a successful one.
func nextRun(previous *Memory) *Memory {
	_, learned := previous.Outcome(true)
	stored := Entries{}
	maps.Copy(stored, previous.stored)
	maps.Copy(stored, learned)
	return NewMemory("shop", stored, nil)
}

func TestJudgeReplacesAButtonOnlyByOneThatMeansTheSame(t *testing.T) {
	button := func(text string) Description {
		return Description{Element: scorer.Element{Tag: "button", Role: "button", Text: text, ID: "save", Path: "/html[1]/body[1]/button[1]"}}
	}
	target, _ := locator.Parse(".primary")
	first := NewMemory("shop", nil, nil)
	first.Learn(target.Text, shop, Fingerprint{Description: button("Save"), Locators: []Locator{{Kind: "id", Target: "#save"}}})
	search, _ := nextRun(first).Recall(target, shop)
	for text, want := range map[string]bool{"Save": true, "Save changes": true, "Don't save": false, "Save all": false, "Delete": false} {
		verdict := search.Judge([]Candidate{{Description: button(text), Votes: []int{0}}})
		if got := verdict.Winner != nil; got != want {
			t.Errorf("%s: got a winner to be %t, want %t", text, got, want)
		}
	}
}

func TestExtractHealsARenamedField(t *testing.T) {
	var fields document.Fields
	if err := fields.UnmarshalJSON([]byte(`{"name": "b", "price": ".price"}`)); err != nil {
		t.Fatal(err)
	}
	const priced = `[{"name":"Lamp","price":"$5"}]`
	extract := func(m *Memory, source string) string {
		page, _ := document.Parse(source, shop)
		rows, err := m.Extract(page, shop, "li", fields)
		if err != nil {
			t.Fatal(err)
		}
		return string(rows)
	}
	first := NewMemory("shop", nil, nil)
	extract(first, `<li><b>Lamp</b><span class=price>$5</span>`)
	for source, want := range map[string]string{
		`<li><b>Lamp</b><span class=cost>$5</span>`:     priced,
		`<li><b>Lamp</b><span class=shipping>$5</span>`: `[{"name":"Lamp","price":null}]`,
	} {
		second := nextRun(first)
		got := extract(second, source)
		heals, _ := second.Outcome(true)
		if got != want || (len(heals) == 1) != (want == priced) {
			t.Errorf("%s: got %s with the heals %v, want %s", source, got, heals, want)
		}
	}
}
