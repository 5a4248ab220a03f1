package document

import (
	"fmt"
	"strings"
	"unicode"

	whatwg "github.com/nlnwa/whatwg-url/url"
	"golang.org/x/text/encoding/htmlindex"

	"glovebox/internal/document/dom"
)

// baseURL resolves a page's links as a browser does.
type baseURL struct {
	parsed *whatwg.Url // nil if the page has no address
	origin string      // set if it is a plain web address
	// charset labels the page's encoding, in which browsers send the queries of its links. It may be empty.
	charset string
}

func newBaseURL(address string) baseURL {
	parsed, err := whatwg.Parse(address)
	if err != nil {
		return baseURL{}
	}
	base := baseURL{parsed: parsed}
	if strings.HasPrefix(parsed.Scheme(), "http") && parsed.Username() == "" && parsed.Password() == "" {
		base.origin = parsed.Protocol() + "//" + parsed.Host()
	}
	return base
}

func (b baseURL) resolve(link string) string {
	if b.origin != "" && isPlainPath(link) {
		return b.origin + link // most links, at a fiftieth of the parser's cost
	}
	parse := whatwg.Parse
	if b.parsed != nil {
		parse = b.parsed.Parse
	}
	resolved, err := parse(b.withEncodedQuery(link))
	if err != nil {
		return strings.Clone(link) // or a crawl that keeps the link would keep the page's whole source
	}
	return resolved.Href(false)
}

// withEncodedQuery escapes what is not ASCII in a link's query, in the page's encoding. Paths are always in UTF-8.
func (b baseURL) withEncodedQuery(link string) string {
	end := strings.IndexByte(link+"#", '#')
	start := strings.IndexByte(link[:end], '?')
	if start < 0 || !strings.ContainsFunc(link[start:end], func(r rune) bool { return r > unicode.MaxASCII }) {
		return link
	}
	encoding, err := htmlindex.Get(b.charset)
	if err != nil || strings.HasPrefix(strings.ToLower(b.charset), "utf") {
		return link
	}
	out := []byte(link[:start])
	for _, r := range link[start:end] {
		encoded, err := encoding.NewEncoder().String(string(r))
		switch {
		case r <= unicode.MaxASCII:
			out = append(out, byte(r))
		case err != nil:
			out = fmt.Appendf(out, "%%26%%23%d%%3B", r) // &#8364; for what the encoding lacks
		default:
			for _, c := range []byte(encoded) {
				out = appendQueryByte(out, c)
			}
		}
	}
	return string(out) + link[end:]
}

// appendQueryByte leaves as they are the ASCII bytes that are a part of a character in Shift_JIS, as browsers do.
func appendQueryByte(query []byte, c byte) []byte {
	if c > '~' || c == '#' {
		return fmt.Appendf(query, "%%%02X", c)
	}
	return append(query, c)
}

// charsetIn returns the charset that a Content-Type names, or "".
func charsetIn(contentType string) string {
	_, label, _ := strings.Cut(strings.ToLower(contentType), "charset=")
	label, _, _ = strings.Cut(label, ";")
	return strings.Trim(label, `"' `)
}

// isPlainPath reports whether link starts at the root and holds nothing that the
// URL standard would escape or fold away.
func isPlainPath(link string) bool {
	if !strings.HasPrefix(link, "/") || strings.HasPrefix(link, "//") || strings.Contains(link, "/.") {
		return false
	}
	for _, c := range []byte(link) {
		if plain := 'a' <= c|0x20 && c|0x20 <= 'z' || '-' <= c && c <= '9' || c == '_' || c == '?' || c == '=' || c == '&'; !plain {
			return false
		}
	}
	return true
}

// isURLAttribute reports whether an attribute's value is a URL.
func isURLAttribute(attribute string) bool {
	switch attribute {
	case "href", "src", "action", "poster", "data-src":
		return true
	}
	return false
}

// Link is where an element leads: its href, or in XML, as in a sitemap's loc, its text.
func (d *Document) Link() string {
	if href, ok := dom.LookupAttr(d.node, "href"); ok || !d.page.XML {
		return href
	}
	return strings.TrimSpace(d.TextContent())
}

// attributeValue is an attribute's value as a field gives it: links are absolute.
func (p *page) attributeValue(name, value string) string {
	if isURLAttribute(name) {
		return p.base.resolve(value)
	}
	return value
}
