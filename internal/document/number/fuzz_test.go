package number

import (
	"encoding/json"
	"testing"
)

// Any text gives nothing, an error with advice, or a number of JSON.
func FuzzParse(f *testing.F) {
	for _, seed := range []string{"$1,299.00", "−1.299,50 €", "1.2k", "3万5千", "(12)", "1 234,5 Mio.", "٣٫٥", "$19\x0199", "1e-3", "12,34,567"} {
		f.Add(seed, "en")
		f.Add(seed, "de-CH")
	}
	f.Fuzz(func(t *testing.T, text, language string) {
		got, err := Parse(text, language)
		if err != nil && Advice(err) == "" {
			t.Fatalf("got %v, with no advice", err)
		}
		if got != "" && json.Unmarshal([]byte(got), new(json.Number)) != nil {
			t.Fatalf("got %q, which is no number", got)
		}
	})
}
