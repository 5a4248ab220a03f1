package document

import (
	"fmt"
	"iter"
	"regexp"
	"strings"
	"sync"

	"github.com/antchfx/htmlquery"
	"github.com/antchfx/xpath"
	"golang.org/x/net/html"

	"glovebox/runtime/fault"
)

// xpathSelector keeps state while it runs, so each search compiles its own.
type xpathSelector struct{ *xpath.Expr }

// The library counts an element's position anew for each, which is quadratic in a
// long table. The common way to skip its first row has an equivalent that is not.
var allButFirst = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`/(\w+)\[position\(\) *> *1\]`) })

func compileXPath(text string) (selector, error) {
	expression, err := xpath.Compile(allButFirst().ReplaceAllString(text, "/$1[preceding-sibling::$1]"))
	if err != nil {
		return nil, errBadXPath(text, err)
	}
	return xpathSelector{expression}, nil
}

func errBadXPath(text string, cause any) error {
	return fault.New(fault.Invalid, "%q is not valid XPath: %v", text, cause).Try(`Write XPath 1.0, such as "//a[@rel='next']".`)
}

// find treats scope as the root, so "//a" stays inside a row, as in Playwright.
// An attribute or a computed value comes as a text node with no parent.
func (x xpathSelector) find(s *search, scope *html.Node) iter.Seq[*html.Node] {
	return func(yield func(*html.Node) bool) {
		var result any
		x.guard(s, func() { result = x.Evaluate(&navigator{*htmlquery.CreateXPathNavigator(scope), s}) })
		matches, isNodes := result.(*xpath.NodeIterator)
		if !isNodes {
			yield(&html.Node{Type: html.TextNode, Data: fmt.Sprint(result)})
			return
		}
		for seen := map[*html.Node]bool{}; ; {
			more := false
			if x.guard(s, func() { more = matches.MoveNext() }); !more {
				return
			}
			at := matches.Current().(*navigator)
			n := at.Current()
			if at.NodeType() == xpath.AttributeNode {
				n = &html.Node{Type: html.TextNode, Data: s.page.attribute(at.LocalName(), at.Value())}
			}
			if !seen[n] && !yield(n) {
				return
			}
			seen[n] = true
		}
	}
}

// guard turns the library's panics, which is how it reports a function given the
// wrong arguments, into errors.
func (x xpathSelector) guard(s *search, work func()) {
	defer func() {
		switch cause := recover().(type) {
		case nil:
		case abandoned:
			panic(cause)
		default:
			s.abandon(errBadXPath(x.String(), cause))
		}
	}()
	work()
}

// navigator charges the search for each move, and knows XML's prefixes.
type navigator struct {
	htmlquery.NodeNavigator
	search *search
}

const stepsPerMove = 3 // the library's steps are slower than those of CSS

func (n *navigator) Copy() xpath.NodeNavigator {
	n.search.spend(stepsPerMove)
	copied := *n
	return &copied
}

func (n *navigator) MoveTo(other xpath.NodeNavigator) bool {
	*n = *other.(*navigator)
	return true
}

func (n *navigator) MoveToNext() bool {
	n.search.spend(stepsPerMove)
	return n.NodeNavigator.MoveToNext()
}

func (n *navigator) MoveToPrevious() bool {
	n.search.spend(stepsPerMove)
	return n.NodeNavigator.MoveToPrevious()
}

func (n *navigator) Value() string {
	if kind := n.NodeType(); kind != xpath.ElementNode && kind != xpath.RootNode {
		return n.NodeNavigator.Value()
	}
	return n.search.textContent(n.Current())
}

func (n *navigator) Prefix() string {
	name := n.NodeNavigator.LocalName()
	return name[:max(0, strings.IndexByte(name, ':'))]
}

func (n *navigator) LocalName() string {
	name := n.NodeNavigator.LocalName()
	return name[strings.IndexByte(name, ':')+1:]
}
