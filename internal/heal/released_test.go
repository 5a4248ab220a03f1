package heal

import (
	"encoding/json"
	"fmt"
	"os"
	"testing"

	"glovebox/internal/dev/must"
	"glovebox/internal/document"
	"glovebox/internal/document/locator"
)

// releasedURL is the page on which 0.1.0 learned testdata/released.json: a list of Awl, Clamp, Mallet and Plane.
const releasedURL = "http://127.0.0.1:33291/"

func releasedMemory() *Memory {
	var stored Entries
	must.Do(json.Unmarshal(must.Get(os.ReadFile("testdata/released.json")), &stored))
	return NewMemory("shop", stored, nil)
}

func TestAReleasedExtractHealsItsRowsAndFields(t *testing.T) {
	var source string
	for _, name := range []string{"Adze", "Awl", "Clamp", "Mallet"} {
		source += fmt.Sprintf(`<li class=card><a>%s</a> <i class=cost>$%d</i> <button>Delete</button></li>`, name, len(name))
	}
	var fields document.Fields
	must.Do(fields.UnmarshalJSON([]byte(`{"price": ".price"}`)))
	got := must.Get(releasedMemory().Extract(must.Get(document.Parse(source, releasedURL)), releasedURL, ".row", fields))
	if want := `[{"price":"$4"},{"price":"$3"},{"price":"$5"},{"price":"$6"}]`; string(got) != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

// Such a fingerprint knows no list, so the record and the place must agree.
func TestAReleasedPlaceHealsOnlyWhileItsRecordIsThere(t *testing.T) {
	search, learn := releasedMemory().Recall(must.Get(locator.Parse("a.name >> nth=0")), releasedURL)
	if search == nil || !learn {
		t.Fatalf("got the search %v and learn %t, want a search, and the list to be learned", search, learn)
	}
	for place, want := range map[int]bool{1: true, 3: false} {
		record := Candidate{Description: search.Old.Description, Votes: []int{0}}
		record.Place = place
		record.Rank = place
		record.Of = 6
		if got := search.Judge([]Candidate{record}).Winner != nil; got != want {
			t.Errorf("at place %d: got a winner to be %t, want %t", place, got, want)
		}
	}
}
