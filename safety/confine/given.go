package confine

import (
	"encoding/base64"
	"encoding/json"
	"fmt"
	"html"
	"net/netip"
	"net/url"
	"strings"
	"unicode"

	whatwg "github.com/nlnwa/whatwg-url/url"
	"golang.org/x/net/idna"
	"golang.org/x/text/unicode/norm"

	"glovebox/internal/base/lazy"
)

const (
	// maxGiven bounds the text that is kept. Past it, every host counts as named.
	maxGiven = 8 << 20
	// maxLayers is how many encodings, one inside another, are taken off.
	maxLayers = 4
)

var (
	percentEscapes = lazy.Regexp(`(%[0-9a-fA-F]{2})+`)
	base64Run      = lazy.Regexp(`[\w+/-]{8,}`)
	toStandard     = strings.NewReplacer("-", "+", "_", "/")
)

// given is the text that runs have given sites. It is read only when a page turns to a new host, which most runs never see.
type given struct {
	size   int
	unread []string
	sites  map[string]bool // that the rest spells
}

func (g *given) add(text string) {
	if g.size += len(text); g.size <= maxGiven {
		g.unread = append(g.unread, text)
	}
}

func (g *given) names(host string) bool {
	if g.size > maxGiven {
		return true
	}
	for _, text := range g.unread {
		var value any
		if json.Unmarshal([]byte(text), &value) == nil {
			text = fmt.Sprint(value)
		}
		g.read(text)
	}
	g.unread = nil
	site := Site(host)
	if addr, err := netip.ParseAddr(site); err == nil && addr.Is6() {
		return g.size > 0 // it has too many spellings
	}
	return g.sites[site]
}

// read finds the sites in a text, and in what servers commonly decode it to.
func (g *given) read(text string) {
	for range maxLayers {
		g.readPlain(text)
		for _, run := range base64Run().FindAllString(text, -1) {
			g.readBase64(toStandard.Replace(run))
		}
		decoded := html.UnescapeString(percentEscapes().ReplaceAllStringFunc(text, func(escapes string) string {
			plain, _ := url.PathUnescape(escapes) // they are well formed
			return plain
		}))
		if decoded == text {
			return
		}
		text = decoded
	}
}

// readBase64 tries each alignment, since the run may begin with a part of a path.
func (g *given) readBase64(run string) {
	for offset := range 4 {
		decoded, _ := base64.RawStdEncoding.DecodeString(run[offset:]) // it returns what it could read
		g.readPlain(strings.ToValidUTF8(string(decoded), " "))
	}
}

// readPlain reads the text as it stands, and without the characters that a URL's parser drops.
func (g *given) readPlain(text string) {
	text = strings.ReplaceAll(strings.ToLower(norm.NFKC.String(text)), "。", ".")
	joined := strings.Map(func(r rune) rune {
		if unicode.In(r, unicode.Cc, unicode.Cf, unicode.Variation_Selector) {
			return -1
		}
		return r
	}, text)
	if g.sites == nil {
		g.sites = map[string]bool{}
	}
	for word := range strings.FieldsFuncSeq(text+" "+joined, endsName) {
		if host := hostIn(strings.Trim(word, ".")); host != "" {
			g.sites[Site(host)] = true
		}
	}
}

func endsName(r rune) bool {
	return !unicode.In(r, unicode.Letter, unicode.Digit, unicode.Mark) && r != '.' && r != '-' && r != '_'
}

// hostIn returns the host that a word would be in a URL, or "". A name without a dot is no public site's, but a number can be an address.
func hostIn(word string) string {
	const longest = 1000 // before it is mapped
	last := word[strings.LastIndexByte(word, '.')+1:]
	switch {
	case last == "" || len(word) > longest:
		return ""
	case '0' <= last[0] && last[0] <= '9' && len(word) >= len("1.1"):
		if parsed, err := whatwg.Parse("http://" + word); err == nil {
			return parsed.Hostname()
		}
		return ""
	case last == word && word != "localhost":
		return ""
	}
	host, _ := idna.Lookup.ToASCII(word) // it returns what it could map
	return host
}
