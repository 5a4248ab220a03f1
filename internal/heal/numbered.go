package heal

import (
	"maps"
	"slices"
	"strconv"

	"glovebox/internal/document"
)

// numberAttribute is where page/listed.js puts each element's number.
const numberAttribute = "glovebox-n"

// Listing is what the page says, with a fingerprint, of the items that the target picks from. It is not stored.
type Listing struct {
	Counts []int `json:"counts"` // for each index
	// The page with a number on each element, and the numbers of the element, of each index's items and of the row that
	// the target names. They are there if they were asked for.
	Markup  string  `json:"markup"`
	Element int     `json:"element"`
	Items   [][]int `json:"items"`
	Row     int     `json:"row"`
}

// A numberedPage is such markup without its bare wrappers, whose numbers lead to what they held.
type numberedPage struct {
	markup   string
	elements map[int]*document.Document
	lists    []document.List
}

func parseNumbered(markup string) *numberedPage {
	p := &numberedPage{markup: markup}
	var root *document.Document
	if root, p.elements = elementsOf(markup); len(p.elements) == 0 {
		return p
	}
	for _, number := range slices.Backward(slices.Sorted(maps.Keys(p.elements))) { // the innermost first
		p.elements[number] = p.elements[number].Unwrap()
	}
	p.lists = root.Lists()
	return p
}

func elementsOf(markup string) (*document.Document, map[int]*document.Document) {
	root, err := document.Parse(markup, "")
	if err != nil {
		return nil, nil
	}
	byNumber := map[int]*document.Document{}
	elements, _ := root.Select("["+numberAttribute+"]", 0) // a page too large to search has none
	for _, element := range elements {
		byNumber[numberOf(element)] = element
	}
	return root, byNumber
}

func numberOf(element *document.Document) int {
	number, _ := strconv.Atoi(element.Value(numberAttribute))
	return number
}

func (p *numberedPage) numbered(numbers []int) (elements []*document.Document) {
	for _, number := range numbers {
		if element := p.elements[number]; element != nil {
			elements = append(elements, element)
		}
	}
	return elements
}

// selectorOf finds a list's rows in the page as it is, with its wrappers. It is empty if the selector of row's part holds only without them.
func (p *numberedPage) selectorOf(found document.List, row *document.Document, part string) string {
	_, byNumber := elementsOf(p.markup)
	var wrapped document.List
	for _, each := range found.Rows {
		wrapped.Rows = append(wrapped.Rows, byNumber[numberOf(each)])
	}
	if slices.Contains(wrapped.Rows, nil) { // the parser has implied them
		return ""
	}
	if element := partOf(byNumber[numberOf(row)], part); element == nil || numberOf(element) != numberOf(partOf(row, part)) {
		return ""
	}
	return wrapped.Selector()
}
