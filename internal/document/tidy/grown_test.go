package tidy

import (
	"math/rand/v2"
	"strings"
	"testing"
)

// Every name that the standard's tree construction treats in a way of its own, and a few that it does not.
var allNames = strings.Fields(`a address applet area article aside b base basefont bgsound big blockquote body br button caption center code
	col colgroup datalist dd desc details dialog dir div dl dt em embed fieldset figcaption figure font footer foreignObject form frame frameset g
	h1 h2 h6 head header hgroup hr html i iframe image img input keygen label li link listing main marquee math menu menuitem meta mi nav nobr noembed
	noframes noscript object ol optgroup option p param plaintext pre rb rp rt rtc ruby s script search section select selectedcontent small source
	span strike strong style sub summary svg table tbody td template textarea tfoot th thead title tr track tt u ul var wbr x-y xmp ſ K`)

var (
	frames = []string{
		"", "", "<!doctype html><body>", "<table><td>", "<table><caption>", "<table>", "<body><template>", "<form>", "<select>", "<svg>", "<p>", "<ul><li>", "<head>", "<b id=1>",
	}
	attributeLists = []string{"", "", "", "", "", "/", " id=1", " z a", " type=hidden", " a=b/", " a a=b/", ` a="/"`, " a=1 A=2 /", " xml:lang=&amp=", " encoding=text/html"}
)

// agreesAsItGrows adds one piece after another from a few names, and leaves out each that makes the parser give up. So it gets
// to deep states, which random markup seldom does before it is declined.
func agreesAsItGrows(t *testing.T, seed uint64) {
	t.Helper()
	random := rand.New(rand.NewPCG(seed, 0))
	pick := func(from []string) string { return from[random.IntN(len(from))] }
	names := make([]string, 1+random.IntN(7))
	for i := range names {
		names[i] = pick(allNames)
	}
	source := pick(frames)
	for range 40 {
		var piece string
		name := pick(names)
		switch roll := random.IntN(20); {
		case roll < 8:
			piece = "<" + name + pick(attributeLists) + ">"
		case roll < 14:
			piece = "</" + name + ">"
		case roll < 16:
			piece = "<" + name + ">" + pick(scraps) + pick(scraps) + pick(scraps) + "</" + name + pick(attributeLists) + ">"
		case roll < 17:
			piece = pick(frames)
		default:
			piece = pick(scraps) + pick(scraps)
		}
		if agrees(t, source+piece) {
			source += piece
		}
	}
}

func TestGrownMarkupGivesTheFullParsersTree(t *testing.T) {
	for seed := range uint64(200) {
		agreesAsItGrows(t, seed)
	}
}

func FuzzGrownMarkup(f *testing.F) {
	f.Add(uint64(0))
	f.Fuzz(agreesAsItGrows)
}
