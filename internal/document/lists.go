package document

import (
	"fmt"
	"slices"
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"glovebox/internal/document/dom"
)

// A List is elements that are alike, and that the same tags lead to from the root.
type List struct {
	Rows []*Document
	// Whole says that the page has no more like them.
	Whole bool
	// Grouped says that they fall into smaller lists, as the items under several headings do.
	Grouped bool
}

// Lists returns every list that the page shows, those of one row included. So an element is in one for each block that it shares with others like it.
func (d *Document) Lists() (lists []List) {
	type path struct {
		parent int
		tag    string
	}
	type likeness struct {
		path   int
		parent *html.Node // nil if it holds across parents
		sign   string
	}
	paths := map[path]int{}
	kindOf := map[likeness]int{}
	var kinds [][]*html.Node
	var walk func(parent *html.Node, parentPath int)
	walk = func(parent *html.Node, parentPath int) {
		for n := range parent.ChildNodes() {
			if n.Type != html.ElementNode || dom.IsHidden(n) || isHeadingRow(n) {
				continue
			}
			own := path{parentPath, n.Data}
			if paths[own] == 0 {
				paths[own] = len(paths) + 1
			}
			signs := []likeness{{paths[own], parent, buildOf(n)}}
			for _, class := range classStems(n) {
				signs = append(signs, likeness{paths[own], nil, class})
			}
			if signs[0].sign == "" {
				signs = signs[1:]
			}
			kind := len(kinds)
			if at := slices.IndexFunc(signs, func(sign likeness) bool { return kindOf[sign] > 0 }); at >= 0 {
				kind = kindOf[signs[at]] - 1
			} else {
				kinds = append(kinds, nil)
			}
			kinds[kind] = append(kinds[kind], n)
			for _, sign := range signs {
				kindOf[sign] = kind + 1
			}
			walk(n, paths[own])
		}
	}
	walk(d.node, 0)
	for _, kind := range kinds {
		lists = d.appendLists(lists, kind, true)
	}
	return lists
}

// Unwrap replaces the element with its child, and returns that, if it is a div or span with no class or id that holds nothing else.
// Such a wrapper says nothing, and would only set a row apart from its siblings. Otherwise it returns d.
func (d *Document) Unwrap() *Document {
	n := d.node
	if n.DataAtom != atom.Div && n.DataAtom != atom.Span || dom.Attr(n, "class")+dom.Attr(n, "id") != "" || dom.IsHidden(n) {
		return d
	}
	content := slices.DeleteFunc(slices.Collect(n.ChildNodes()), func(child *html.Node) bool {
		return child.Type == html.CommentNode || child.Type == html.TextNode && strings.TrimSpace(child.Data) == ""
	})
	if len(content) != 1 || content[0].Type != html.ElementNode {
		return d
	}
	for _, beside := range []*html.Node{dom.PreviousElement(n), dom.NextElement(n)} {
		if beside != nil && beside.Data == n.Data && dom.Attr(beside, "class") == "" && strings.Contains(buildOf(beside), " ") {
			return d // it is a row with a part fewer, such as the divider
		}
	}
	n.RemoveChild(content[0])
	n.Parent.InsertBefore(content[0], n)
	n.Parent.RemoveChild(n)
	return &Document{d.page, content[0]}
}

func isHeadingRow(n *html.Node) bool {
	return n.DataAtom == atom.Tr && (n.Parent.DataAtom == atom.Thead || dom.ChildByTag(n, atom.Td) == nil)
}

// buildOf is what siblings have in common if they are alike whatever their classes. It is empty if nothing shows that.
func buildOf(n *html.Node) (build string) {
	if n.DataAtom == atom.Li || n.DataAtom == atom.Tr || n.DataAtom == atom.Article {
		return "row"
	}
	var parts []string
	for child := range n.ChildNodes() {
		if child.Type == html.ElementNode {
			parts = append(parts, child.Data+"."+classStems(child)[0])
		}
	}
	return strings.Join(parts, " ")
}

// classStems are an element's classes without the numbers that they end in, or else one that is empty.
func classStems(n *html.Node) []string {
	classes := strings.Fields(dom.Attr(n, "class"))
	for i, class := range classes {
		classes[i] = strings.TrimRight(class, "0123456789")
	}
	if len(classes) == 0 {
		return []string{""}
	}
	return classes
}

// appendLists adds the list of rows, and those of each block of them.
func (d *Document) appendLists(lists []List, rows []*html.Node, whole bool) []List {
	var blocks [][]*html.Node
	branches := branchesOf(rows)
	for i, row := range rows {
		if i == 0 || branches[i] != branches[i-1] {
			blocks = append(blocks, nil)
		}
		blocks[len(blocks)-1] = append(blocks[len(blocks)-1], row)
	}
	list := List{Whole: whole, Grouped: len(blocks) < len(rows)}
	for _, row := range rows {
		list.Rows = append(list.Rows, &Document{d.page, row})
	}
	lists = append(lists, list)
	if list.Grouped {
		for _, block := range blocks {
			lists = d.appendLists(lists, block, false)
		}
	}
	return lists
}

// branchesOf returns, for nodes in the page's order of which none holds another, the child of their common ancestor that holds each.
func branchesOf(nodes []*html.Node) []*html.Node {
	block := &Document{node: nodes[0].Parent}
	for !block.Holds(&Document{node: nodes[len(nodes)-1]}) {
		block.node = block.node.Parent
	}
	branches := slices.Clone(nodes)
	for i := range branches {
		for branches[i].Parent != block.node {
			branches[i] = branches[i].Parent
		}
	}
	return branches
}

// firstBranch is the first row, with all that wraps it and not the last.
func (l List) firstBranch() *html.Node {
	return branchesOf([]*html.Node{l.Rows[0].node, l.Rows[len(l.Rows)-1].node})[0]
}

// Branch returns one of several rows with all that wraps it and neither of its neighbours.
func (l List) Branch(row *Document) *Document {
	at := slices.IndexFunc(l.Rows, row.Is)
	neighbours := slices.Concat(l.Rows[max(at-1, 0):at], l.Rows[at+1:min(at+2, len(l.Rows))])
	for !slices.ContainsFunc(neighbours, row.Parent().Holds) {
		row = row.Parent()
	}
	return row
}

// HasStrays reports whether the list's block shows more elements like its rows, which other tags lead to.
// The list is then only a part of the records, and a position in it is not theirs.
func (l List) HasStrays() bool {
	rows := map[*html.Node]bool{}
	holders := map[*html.Node]bool{}
	block := l.firstBranch().Parent
	for _, row := range l.Rows {
		rows[row.node] = true
		for n := row.node; n != block && !holders[n]; n = n.Parent {
			holders[n] = true
		}
	}
	for n := dom.Next(block, block); n != nil; {
		if rows[n] || n.Type != html.ElementNode || dom.IsHidden(n) || isHeadingRow(n) {
			n = dom.NextAfter(n, block)
			continue
		}
		if !holders[n] && isLikeRow(n, l.Rows[0].node) {
			return true
		}
		n = dom.Next(n, block)
	}
	return false
}

// isLikeRow compares by tag and class. A bare div or span could be anything, so it must also be built as the row is.
func isLikeRow(n, row *html.Node) bool {
	isGeneric := n.DataAtom == atom.Div || n.DataAtom == atom.Span
	return n.Data == row.Data && slices.ContainsFunc(classStems(n), func(stem string) bool {
		return slices.Contains(classStems(row), stem) && (stem != "" || !isGeneric || buildOf(n) == buildOf(row))
	})
}

// Introduction returns the heading that the list stands under, unless that is the page's own, and the last text before it.
func (l List) Introduction() (title, lead string) {
	for at := l.firstBranch(); at != nil; at = at.Parent {
		for before := at.PrevSibling; before != nil; before = before.PrevSibling {
			texts := shownTexts(before, 200)
			if len(texts) == 0 {
				continue
			}
			if lead == "" {
				lead = texts[len(texts)-1].Data
			}
			for heading := texts[0]; heading != at.Parent; heading = heading.Parent {
				// One that heads much else, in a block of its own, is that block's.
				if isTitle(heading) && len(texts) <= len(shownTexts(heading, 200))+2 {
					return (&Document{node: heading}).Shown(), lead
				}
			}
		}
	}
	return "", lead
}

func isTitle(n *html.Node) bool {
	return slices.Contains([]atom.Atom{atom.H2, atom.H3, atom.H4, atom.H5, atom.H6, atom.Caption, atom.Legend, atom.Summary}, n.DataAtom)
}

// Selector is CSS, or else XPath, that finds the rows and nothing else. It is empty if there is none.
func (l List) Selector() string {
	first := l.Rows[0]
	classes := slices.DeleteFunc(first.Classes(), func(class string) bool {
		return slices.ContainsFunc(l.Rows, func(row *Document) bool { return !slices.Contains(row.Classes(), class) })
	})
	own := strings.Join(append([]string{first.Tag()}, classes[:min(len(classes), 2)]...), ".")
	block := l.firstBranch().Parent
	path := ""
	for n := first.node; n != block; n = n.Parent {
		path = "/" + n.Data + path
	}
	path = pathBelow(first.page.Root, block) + path
	if len(classes) > 0 {
		path += fmt.Sprintf(`[contains(concat(" ", @class, " "), " %s ")]`, classes[0])
	}
	for _, selector := range []string{first.Parent().classSelector() + " > " + own, own, (&Document{first.page, block}).classSelector() + " " + own, path, path + "[td]"} {
		found, _ := (&Document{first.page, first.page.Root}).Select(selector, len(l.Rows)+1) // an odd tag may not parse
		if slices.EqualFunc(found, l.Rows, (*Document).Is) {
			return selector
		}
	}
	return ""
}
