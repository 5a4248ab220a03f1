package crawl

import (
	"slices"
	"testing"
	"testing/synctest"

	"glovebox/internal/document"
)

func TestOnlyRoutesKeepTheirFragment(t *testing.T) {
	for fragment, isRoute := range map[string]bool{
		"#/mugs": true, "#!/mugs": true, "#!mugs": true, "#page=2": true, "#?q=a": true,
		"#": false, "#/": false, "#!": false, "#!/": false, "#top": false, "#TCP/IP": false, "#:~:text=mug": false,
	} {
		if kept := (Options{Render: true}).pageOf(home+"/"+fragment) != home+"/"; kept != isRoute {
			t.Errorf("%s: kept is %t", fragment, kept)
		}
	}
	if got := (Options{}).pageOf(home + "/#/mugs"); got != home+"/" {
		t.Errorf("without a browser: got %s", got)
	}
	if got := (Options{Render: true}).pageOf(home + "/a.pdf#page=2"); got != home+"/a.pdf" {
		t.Errorf("in a file: got %s", got)
	}
}

func TestAKindIsSampledAtFirstAndThenNowAndAgain(t *testing.T) {
	ks := newKinds()
	k := ks.of(home+"/2024/lamps/desk?b=1&a=2", "")
	if ks.of(home+"/2025/lamps/floor?a=3&b=4", "") != k || ks.of(home+"/2024/mugs/desk?b=1&a=2", "") == k {
		t.Error("a kind is not the pages of one folder")
	}
	var sampled []int
	for i := range 45 {
		if ks.choose(k, document.Scripting{}, contentUnknown) == compareBoth {
			sampled = append(sampled, i)
			ks.noteSample(k, home, document.Scripting{}, true)
		}
	}
	if want := []int{0, 1, 2, 22, 42}; !slices.Equal(sampled, want) {
		t.Errorf("sampled %v, want %v", sampled, want)
	}
	if ks.choose(k, document.Scripting{}, contentMissing) != compareBoth {
		t.Error("a page that lacks its content was not rendered")
	}
}

func TestAPageWithItsContentWaitsForTheFirstSamples(t *testing.T) {
	for name, c := range map[string]struct {
		agreeing, differing int // the other samples fail
		want                treatment
	}{"all agree": {3, 0, useFetched}, "one differs": {2, 1, useRendered}, "one fails": {2, 0, compareBoth}} {
		synctest.Test(t, func(t *testing.T) {
			ks := newKinds()
			k := ks.of(home, "")
			for range firstSamples {
				ks.choose(k, document.Scripting{}, contentPresent)
			}
			chosen := make(chan treatment, 1)
			if got := ks.choose(k, document.Scripting{}, contentPresent); got != holdBack {
				t.Errorf("%s: got treatment %d while the samples were under way", name, got)
			}
			go func() {
				ks.awaitSamples(k)
				chosen <- ks.choose(k, document.Scripting{}, contentPresent)
			}()
			for i := range firstSamples {
				synctest.Wait()
				if i < c.agreeing+c.differing {
					ks.noteSample(k, home, document.Scripting{}, i < c.agreeing)
				}
				ks.endSample(k)
			}
			if got := <-chosen; got != c.want {
				t.Errorf("%s: got treatment %d, want %d", name, got, c.want)
			}
		})
	}
}
