package locator

import (
	"slices"
	"testing"

	"glovebox/internal/dev/must"
)

func TestBlocks(t *testing.T) {
	for target, want := range map[string][]string{
		`#done>ul li`:                   {"#done", "#done > ul"},
		`[title="a > b"] li`:            {`[title="a > b"]`},
		`main .done >> text=Awl`:        {"main .done"},
		`.board > :nth-child(2) .card`:  {".board"},
		`li.task:has-text("Awl")`:       nil,
		`ul > li a`:                     nil,
		`#done + ul li`:                 nil,
		`#done li, #todo li`:            nil,
		`#done >> xpath=.. >> text=Awl`: nil,
	} {
		var got []string
		for _, block := range must.Get(Parse(target)).Blocks() {
			got = append(got, block.Steps[len(block.Steps)-1].Value)
		}
		if !slices.Equal(got, want) {
			t.Errorf("%s: got %q, want %q", target, got, want)
		}
	}
}
