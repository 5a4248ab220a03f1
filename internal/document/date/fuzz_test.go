package date

import (
	"testing"
	"time"
)

// Any text gives nothing, an error with advice, or a day of the calendar that reads back as itself.
func FuzzParse(f *testing.F) {
	for _, seed := range []string{"2024-02-29T10:00", "31. Dez. 2024", "12/31/24", "2024年12月31日", "Mon, March 3rd, 2025", "3–5 May 2021"} {
		f.Add(seed, "en-US")
		f.Add(seed, "de")
	}
	f.Fuzz(func(t *testing.T, text, language string) {
		got, err := Parse(text, language)
		if err != nil && Advice(err) == "" {
			t.Fatalf("got %v, with no advice", err)
		}
		if got == "" {
			return
		}
		if _, err := time.Parse(time.DateOnly, got); err != nil {
			t.Fatal(err)
		}
		if again, err := Parse(got, "en"); again != got {
			t.Fatalf("got %s, which reads as %q (%v)", got, again, err)
		}
	})
}
