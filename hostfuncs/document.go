package hostfuncs

import (
	"context"
	"encoding/json"

	"glovebox/internal/document"
	"glovebox/runtime/fault"
)

// These are behind the guest's parseHTML. A guest knows a document by an id, and
// an element by its number in the document.
func init() {
	plumbing := func(name string) Operation { return Operation{Name: name, Listing: Hidden, Local: true} }
	declare(plumbing("document_parse"), documentParse)
	declare(plumbing("document_select"), documentSelect)
	declare(plumbing("document_extract"), documentExtract)
	declare(plumbing("document_read"), documentRead)
	declare(plumbing("parse_number"), parseNumber)
}

type documentParseArgs struct {
	HTML   string `json:"html"`
	URL    string `json:"url,omitempty"`
	Unused []int  `json:"unused,omitempty"` // documents that the guest can no longer reach
}

func documentParse(_ context.Context, call *Call, args documentParseArgs) (any, error) {
	table := heldFor[documentTable](call.Run)
	table.drop(args.Unused...)
	page, err := document.Parse(args.HTML, args.URL)
	if err != nil {
		return nil, err
	}
	return table.keep(page, call.Run.Limits)
}

type elementArgs struct {
	Document int `json:"document"`
	Number   int `json:"element,omitempty"` // 0 is the document itself
}

func (a elementArgs) find(call *Call) (*heldDocument, *document.Document, error) {
	held := heldFor[documentTable](call.Run).get(a.Document)
	if held == nil {
		return nil, nil, fault.New(fault.StaleRef, "the document is gone").
			Try("A crawled page lasts until its handler returns: read it there, and await what the handler starts.")
	}
	if a.Number == 0 {
		return held, held.page, nil
	}
	if element := held.index().Element(a.Number); element != nil {
		return held, element, nil
	}
	return nil, nil, fault.New(fault.Invalid, "the document has no element %d", a.Number).Try("Use a number that document_select gave.")
}

type documentSelectArgs struct {
	elementArgs
	Selector string `json:"selector"`
	Limit    int    `json:"limit,omitempty"`
	Closest  bool   `json:"closest,omitempty"` // look upwards, from the element itself
}

// selected carries what is nearly always asked next, which saves the guest a call.
type selected struct {
	Number     int               `json:"number"`
	Tag        string            `json:"tag"`
	Attributes map[string]string `json:"attributes"`
	Text       *string           `json:"text,omitempty"`
}

func documentSelect(_ context.Context, call *Call, args documentSelectArgs) (any, error) {
	held, scope, err := args.find(call)
	if err != nil {
		return nil, err
	}
	var found []*document.Document
	if args.Closest {
		found, err = scope.Closest(args.Selector)
	} else {
		found, err = scope.Select(args.Selector, args.Limit)
	}
	elements := make([]selected, len(found))
	for i, element := range found {
		elements[i] = selected{Number: held.index().Number(element), Tag: element.Tag(), Attributes: element.Attributes()}
		if text, ok := element.LeafText(); ok {
			elements[i].Text = &text
		}
	}
	return elements, err
}

type documentExtractArgs struct {
	elementArgs
	Selector string          `json:"selector,omitempty"`
	Fields   document.Fields `json:"fields,omitzero"`
}

func documentExtract(_ context.Context, call *Call, args documentExtractArgs) (any, error) {
	_, scope, err := args.find(call)
	if err != nil {
		return nil, err
	}
	return scope.Extract(args.Selector, args.Fields)
}

type documentReadArgs struct {
	elementArgs
	Property string `json:"property"`
	Main     bool   `json:"main,omitempty"`
	Link     string `json:"link,omitempty"`
}

func documentRead(_ context.Context, call *Call, args documentReadArgs) (any, error) {
	_, element, err := args.find(call)
	if err != nil {
		return nil, err
	}
	switch args.Property {
	case "textContent":
		return element.TextContent(), nil
	case "innerHTML", "outerHTML":
		return element.HTML(args.Property == "innerHTML"), nil
	case "text":
		return element.Text(args.Main), nil
	case "markdown":
		return element.Markdown(args.Main), nil
	case "metadata":
		return element.Metadata(), nil
	case "link":
		return element.Resolve(args.Link), nil
	}
	return nil, fault.New(fault.Invalid, "a document has no property %.80q", args.Property).
		Try("Use textContent, innerHTML, outerHTML, text, markdown, metadata or link.")
}

type parseNumberArgs struct {
	Text   string `json:"text"`
	Locale string `json:"locale,omitempty"`
}

func parseNumber(_ context.Context, _ *Call, args parseNumberArgs) (any, error) {
	number, err := document.Number(args.Text, args.Locale)
	return json.RawMessage(number), err
}
