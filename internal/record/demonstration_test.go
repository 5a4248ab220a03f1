package record

import (
	"strings"
	"testing"

	"glovebox/internal/browser"
	"glovebox/internal/heal"
)

func TestAChoiceOfFilesBecomesAnInput(t *testing.T) {
	button := &browser.Touch{Fingerprint: &heal.Fingerprint{Locators: []heal.Locator{{Kind: "id", Target: "#attach"}}}}
	d := NewDemonstration("https://shop.test/", browser.Moment{})
	d.Add(browser.Deed{Action: "upload"}) // no step has led to it
	d.Add(browser.Deed{Action: "click", Element: "1", Touch: button})
	d.Add(browser.Deed{Action: "upload"})
	script, err := Write("Attach", d.Steps)
	if err != nil {
		t.Fatal(err)
	}
	for _, want := range []string{`required: ["file"]`, `await page.locator("#attach").setInputFiles(file);`, "// Not recorded: a choice of files."} {
		if !strings.Contains(script.Code, want) || strings.Contains(script.Code, "click") {
			t.Errorf("got:\n%s\nwant %s, and no click", script.Code, want)
		}
	}
}
