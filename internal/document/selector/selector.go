// Package selector finds nodes in a parsed document by CSS or XPath 1.0.
//
// Selectors come from guests but run on the host, where no fuel is counted. All matching is
// therefore part of a [Search], which fails once it has used up its budget of steps.
package selector

import (
	"iter"
	"strings"
	"sync"

	lru "github.com/hashicorp/golang-lru/v2"
	"golang.org/x/net/html"

	"glovebox/runtime/fault"
)

const maxSelectorBytes = 4096

// A Selector is compiled CSS or XPath. It never changes, so goroutines may share it.
type Selector interface {
	// Find yields the matches below scope in document order, and charges the work to s.
	// XPath may also yield an attribute or a computed value, as a text node with no parent.
	Find(s *Search, scope *html.Node) iter.Seq[*html.Node]
}

// First returns the first match below scope, or nil. For CSS it allocates nothing.
func First(wanted Selector, s *Search, scope *html.Node) *html.Node {
	if list, ok := wanted.(CSS); ok {
		for n := range list.Find(s, scope) {
			return n
		}
		return nil
	}
	return firstOf(wanted.Find(s, scope))
}

func firstOf(nodes iter.Seq[*html.Node]) *html.Node {
	for n := range nodes {
		return n
	}
	return nil
}

var recentSelectors = sync.OnceValue(func() *lru.Cache[string, Selector] {
	cache, _ := lru.New[string, Selector](256) // fails only for a size below one
	return cache
})

// IsXPath reports whether Compile would read text as XPath.
func IsXPath(text string) bool {
	return strings.HasPrefix(text, "xpath=") || strings.HasPrefix(text, "./") || strings.HasPrefix(text, "..") ||
		strings.HasPrefix(text, "/") || strings.HasPrefix(text, "(")
}

// Compile parses CSS or XPath. The prefix "css=" or "xpath=" is optional. Its errors are faults.
func Compile(text string) (Selector, error) {
	if len(text) > maxSelectorBytes {
		return nil, fault.New(fault.TooLarge, "a selector has %d bytes, and the limit is %d", len(text), maxSelectorBytes).Try("Use a shorter selector.")
	}
	text = strings.TrimSpace(text)
	if known, ok := recentSelectors().Get(text); ok {
		return known, nil
	}
	compiled, err := compile(text)
	if err == nil {
		recentSelectors().Add(text, compiled)
	}
	return compiled, err
}

func compile(text string) (Selector, error) {
	if IsXPath(text) {
		return compileXPath(strings.TrimPrefix(text, "xpath="))
	}
	list, err := parseCSS(strings.TrimPrefix(text, "css="))
	if err != nil {
		return nil, fault.New(fault.Invalid, "%q is not a CSS selector: %v", text, err).
			Try(`Write CSS such as ".price", or XPath starting with "//" or "./".`)
	}
	return list, nil
}
