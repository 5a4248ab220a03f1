package document

import (
	"encoding/xml"
	"errors"
	"io"
	"runtime/metrics"
	"strings"

	"golang.org/x/net/html"

	"glovebox/internal/document/tidy"
	"glovebox/runtime/fault"
)

func parseHTML(source string) (*html.Node, error) {
	if root := tidy.Parse(source); root != nil {
		return root, nil
	}
	input := &heapLimitedReader{rest: source}
	root, err := html.Parse(input)
	if input.exceeded {
		return nil, errTooLarge()
	}
	if err != nil { // any text is HTML, so depth is all that the parser refuses
		return nil, errTooDeep()
	}
	return root, nil
}

// heapLimitedReader feeds the HTML parser in small pieces, and stops once the heap has grown by maxHeapGrowth.
// The standard reopens every unclosed formatting element in each new paragraph, so a megabyte of
// hostile markup can ask for a hundred million nodes, and the parser has no limit of its own on them.
type heapLimitedReader struct {
	rest       string
	sinceCheck int
	firstHeap  uint64
	exceeded   bool
}

const (
	heapCheckBytes = 8 << 10
	maxHeapGrowth  = 1 << 30
)

func (w *heapLimitedReader) Read(into []byte) (int, error) {
	if w.sinceCheck >= heapCheckBytes {
		w.sinceCheck = 0
		heap := []metrics.Sample{{Name: "/memory/classes/heap/objects:bytes"}}
		metrics.Read(heap)
		if w.firstHeap == 0 {
			w.firstHeap = heap[0].Value.Uint64()
		}
		w.exceeded = heap[0].Value.Uint64() > w.firstHeap+maxHeapGrowth
	}
	if w.rest == "" || w.exceeded {
		return 0, io.EOF
	}
	n := copy(into[:min(len(into), heapCheckBytes)], w.rest)
	w.rest = w.rest[n:]
	w.sinceCheck += n
	return n, nil
}

func isXML(source, contentType string) bool {
	start := strings.TrimLeft(source[:min(len(source), 1024)], " \t\r\n")
	for _, opening := range []string{"<rss", "<feed", "<urlset", "<sitemapindex", "<rdf:RDF"} {
		if strings.HasPrefix(start, opening) {
			return true
		}
	}
	mediaType, _, _ := strings.Cut(strings.ToLower(contentType), ";")
	if !strings.HasPrefix(start, "<?xml") && !strings.HasSuffix(strings.TrimSpace(mediaType), "xml") {
		return false
	}
	return !strings.Contains(mediaType, "xhtml") && !startsAsHTML(start)
}

// startsAsHTML looks only as far as the first element, since a feed may quote whole pages.
func startsAsHTML(start string) bool {
	for tokens := html.NewTokenizer(strings.NewReader(start)); ; {
		if kind := tokens.Next(); kind != html.TextToken && kind != html.CommentToken {
			return strings.HasPrefix(strings.ToLower(tokens.Token().Data), "html")
		}
	}
}

// sanitiseXML removes what the XML decoder would stop at: control characters, and a version other than 1.0.
func sanitiseXML(source string) string {
	if declaration, rest, ok := strings.Cut(source, "?>"); ok && strings.HasPrefix(declaration, "<?xml ") {
		source = rest
	}
	return strings.Map(func(r rune) rune {
		if r < ' ' && r != '\n' && r != '\r' && r != '\t' {
			return ' '
		}
		return r
	}, source)
}

// parseXML builds the same kind of tree as the HTML parser, with names such as
// dc:creator kept as written. Feeds are often sloppy, so it is not strict.
func parseXML(source string) (*html.Node, error) {
	decoder := xml.NewDecoder(strings.NewReader(sanitiseXML(source)))
	decoder.Strict = false
	decoder.Entity = xml.HTMLEntity
	decoder.CharsetReader = func(_ string, decoded io.Reader) (io.Reader, error) { return decoded, nil }
	open := []*html.Node{{Type: html.DocumentNode}}
	for {
		token, err := decoder.RawToken()
		if errors.Is(err, io.EOF) {
			return open[0], nil
		}
		if err != nil {
			return nil, fault.New(fault.Invalid, "the document is not XML: %v", err).Try("Read it as text with fetch.")
		}
		parent := open[len(open)-1]
		switch token := token.(type) {
		case xml.StartElement:
			if len(open) > maxDepth {
				return nil, errTooDeep()
			}
			element := &html.Node{Type: html.ElementNode, Data: qualified(token.Name)}
			for _, a := range token.Attr {
				element.Attr = append(element.Attr, html.Attribute{Key: qualified(a.Name), Val: a.Value})
			}
			parent.AppendChild(element)
			open = append(open, element)
		case xml.EndElement:
			for i, name := len(open)-1, qualified(token.Name); i > 0; i-- {
				if open[i].Data == name {
					open = open[:i]
					break
				}
			}
		case xml.CharData:
			parent.AppendChild(&html.Node{Type: html.TextNode, Data: string(token)})
		}
	}
}

func qualified(name xml.Name) string {
	if name.Space == "" {
		return name.Local
	}
	return name.Space + ":" + name.Local
}

func errTooLarge() error {
	return fault.New(fault.TooLarge, "the document is too large to parse: the limit is %d MiB and %d tags", maxSourceBytes>>20, maxTags).
		Try("Ask the site for a smaller page, or parse one part of the text.")
}

func errTooDeep() error {
	return fault.New(fault.TooLarge, "the document nests elements more than %d deep", maxDepth).
		Try("Read it as text with fetch, or parse one part of the text.")
}
