package browser

import (
	"context"
	"encoding/json"
	"strings"

	"glovebox/internal/base/lazy"
	"glovebox/internal/browser/page"
	"glovebox/internal/browser/step"
	"glovebox/runtime/fault"
)

// A script's ways to give a page markup and code of its own. Each passes the gate of page JS, and so taints the origin.

// ScriptTag is a script element to add.
type ScriptTag struct {
	URL     string `json:"url,omitempty"`
	Content string `json:"content,omitempty"`
	Type    string `json:"type,omitempty"`
}

// AddScript adds a script element to a frame, and returns its handle once it has run.
func (t Tab) AddScript(ctx context.Context, frame Target, tag ScriptTag) (Result, error) {
	if err := t.context.policy().ScriptText(tag.Content); err != nil {
		return Result{}, err
	}
	argument := json.RawMessage(page.Literal(tag))
	return t.Run(ctx, Script{Code: page.Function("add-script"), Args: []json.RawMessage{argument}, Target: frame, Typed: true, Keep: KeepResult, purpose: addsScript})
}

// Content is a frame's document as HTML, with its doctype and with protected fields empty.
func (t Tab) Content(ctx context.Context, frame Target, withShadowTrees bool) (html string, err error) {
	err = t.withTarget(ctx, frame, func(e element) error { return e.call(ctx, "content", args{"shadow": withShadowTrees}, &html) })
	return html, err
}

// checkMarkup has a hardened world judge markup as it judges innerHTML. The page's own world takes any.
const checkMarkup = `(html) => { if (typeof gloveboxHarden === "function") document.createElement("template").innerHTML = html }`

// harmlessMeta is one that only describes the page. The hardened world refuses any.
var harmlessMeta = lazy.Regexp(`(?i)<meta((\s+(charset|name|content)=("[\w ,.=-]*"|[\w-]+))+\s*/?>)`)

// SetContent replaces a frame's document with markup, under the same address.
func (t Tab) SetContent(ctx context.Context, frame Target, html string, until Until) error {
	if err := t.context.policy().ScriptText(html); err != nil {
		return err
	}
	var written *doc
	err := t.withTarget(ctx, frame, func(subject element) error {
		judged := page.Literal(harmlessMeta().ReplaceAllString(html, "<br$1"))
		check := Script{Code: checkMarkup, Args: []json.RawMessage{json.RawMessage(judged)}, purpose: checksMarkup}
		if _, err := (&evaluation{Script: check, subject: subject, tab: t}).choose(ctx); err != nil {
			return explainRefusedMarkup(err)
		}
		written = subject.doc
		return nil
	})
	if err != nil {
		return err
	}
	start := t.settler.beginLoad()
	if err := written.call(ctx, "write", args{"html": html}, nil); err != nil && !step.IsGone(err) { // its script may leave at once
		return err
	}
	return t.awaitFrame(ctx, written.frame, until, start)
}

func explainRefusedMarkup(err error) error {
	what, refused := strings.CutPrefix(fault.From(err).Message, "page JS may not ")
	if !refused {
		return err
	}
	return fault.New(fault.Denied, "setContent may not %s", what).
		Try("That would run code in the page's own world, which needs the permission full and a page without protected fields. Leave it out, or ask the operator.")
}
