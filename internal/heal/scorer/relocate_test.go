package scorer

import "testing"

// A search ends with few candidates, among which any word is rare.
func TestASharedHostIsNoLikeness(t *testing.T) {
	old := featuresOf(&Element{Href: "https://shop.test/orders"})
	now := candidateFeatures(old, []Element{{Href: "https://shop.test/help"}})[0]
	if now.rarity != 0 || old.linkWords.dice(now.linkWords) != 0 {
		t.Errorf("got the rarity %v, and the words %q and %q, want nothing in common", now.rarity, old.linkWords, now.linkWords)
	}
}

func TestRelocate(t *testing.T) {
	link := func(text, path string, x, y float64) Element {
		return Element{Tag: "a", Text: text, Href: "https://shop.test/" + text, Path: "/html[1]/body[1]" + path, Box: Box{x, y, 80, 20}}
	}
	old := link("Orders", "/nav[1]/a[1]", 100, 10)
	moved := link("Orders", "/header[1]/a[2]", 220, 30)
	help := link("Help", "/nav[1]/a[1]", 100, 10)
	inner := Element{Tag: "span", Text: "Orders", Path: moved.Path + "/span[1]", Box: moved.Box}
	button := Element{Tag: "button", Text: "Orders", Path: "/html[1]/body[1]/nav[1]/form[1]/button[1]", Box: Box{400, 40, 90, 30}}
	for name, c := range map[string]struct {
		candidates []Element
		want       int // -1 for no clear winner
	}{
		"it moved, and another took its place": {[]Element{help, moved}, 1},
		"its own child is no rival":            {[]Element{inner, moved, help}, 1},
		"the link became a button":             {[]Element{help, button}, 1},
		"it is gone":                           {[]Element{help}, -1},
		"only the footer's link is left":       {[]Element{help, link("Orders", "/footer[1]/a[1]", 900, 4000)}, -1},
		"two are as likely":                    {[]Element{moved, link("Orders", "/header[1]/a[3]", 220, 32)}, -1},
		"the page is empty":                    {nil, -1},
	} {
		got := -1
		matches := Relocate(&old, c.candidates, nil)
		if len(matches) > 0 && matches[0].IsClear() {
			got = matches[0].Index
		}
		if got != c.want {
			t.Errorf("%s: got %d, want %d, of %+v", name, got, c.want, matches)
		}
	}
}
