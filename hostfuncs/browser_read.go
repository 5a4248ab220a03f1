package hostfuncs

import (
	"context"
	"fmt"

	"glovebox/internal/base/plainjson"
	"glovebox/internal/browser"
	"glovebox/internal/browser/outline"
	"glovebox/internal/browser/paging"
	"glovebox/runtime/fault"
)

func init() {
	declare(Operation{
		Name:        "browser_snapshot",
		Description: "Outline the page: all visible text, and a ref (@e12) for each control. find keeps the lines that hold a text. links adds URLs.",
		Details:     "It goes through frames and shadow roots. Guests get `{url, title, snapshot}`, uncut.",
		Listing:     Core, Guests: true, PageText: true,
	}, snapshot)
	declare(Operation{
		Name:        "browser_read",
		Description: "Read the page or a target as markdown, text or html. main keeps only the main content. A code editor's box gives its whole text.",
		Details:     "Read a frame with the target `frame=f1`.",
		Listing:     Core, Guests: true, PageText: true,
	}, read)
	declare(Operation{
		Name:        "browser_page",
		Description: "Give the current page's url or title, or its tab's id.",
		Guests:      true, PageText: true, Local: true,
	}, pageProperty)
	declare(Operation{
		Name:        "browser_ask",
		Description: "Answer a question about a target's element, or with all about each of them.",
		Listing:     Hidden, PageText: true,
	}, ask)
}

type snapshotArgs struct {
	Target target `json:"target,omitzero" type:"string"`
	Find   string `json:"find,omitempty"`
	Links  bool   `json:"links,omitempty"`
	Cursor string `json:"cursor,omitempty"`
	inTab
}

func snapshot(ctx context.Context, c *call, args snapshotArgs) (any, error) {
	if args.Cursor != "" {
		return nextTextPart(c, "browser_snapshot", args.inSession, args.Cursor)
	}
	tab, err := findTab(ctx, c, args.inTab, targetTimeout, args.Target.Target)
	if err != nil {
		return nil, err
	}
	take := tab.Snapshot
	if args.Links {
		take = tab.SnapshotWithLinks
	}
	taken, err := take(ctx, args.Target.Target)
	if err != nil {
		return nil, err
	}
	o := &outcome{Tab: tab.ID(), URL: tab.URL(), Notes: tab.Notes()}
	if args.Find != "" {
		var matches int
		taken.Text, matches = outline.Find(taken.Text, args.Find)
		o.lead = fmt.Sprintf("Lines that hold %q: %d", args.Find, matches)
	}
	fitSnapshot(c, o, tab.Context(), taken)
	return o, nil
}

// textPart is a part of a long text, and how to get the next.
type textPart struct {
	paging.Part
	operation string
}

func (p textPart) Text() string { return p.Part.Text }
func (p textPart) Note() string { return cursorNote(p.operation, p.Part) }

// MarshalJSON gives a program the text alone, as a guest gets it.
func (p textPart) MarshalJSON() ([]byte, error) { return plainjson.Marshal(p.Part.Text) }

func nextTextPart(c *call, operation string, in inSession, cursor string) (any, error) {
	browserContext, err := browserOf(c, in.Session)
	if err != nil {
		return nil, err
	}
	part, err := browserContext.NextPart(cursor, c.budget())
	return textPart{part, operation}, err
}

type readArgs struct {
	Format string `json:"format,omitempty" enum:"markdown,text,html"`
	Target target `json:"target,omitzero" type:"string"`
	Main   bool   `json:"main,omitempty"`
	Cursor string `json:"cursor,omitempty"`
	Shadow bool   `json:"shadow,omitempty" guest:"only"`
	dialect
	inTab
}

func read(ctx context.Context, c *call, args readArgs) (any, error) {
	if args.Cursor != "" {
		return nextTextPart(c, "browser_read", args.inSession, args.Cursor)
	}
	if args.Main && args.Format == "html" {
		return nil, fault.New(fault.Invalid, "main applies to markdown and text").Try("Leave it out, or give a target.")
	}
	tab, err := findTab(ctx, c, args.inTab, targetTimeout, args.Target.Target)
	if err != nil {
		return nil, err
	}
	if args.Format == "html" && args.isPlaywright(c) {
		html, err := tab.Content(ctx, args.Target.Target, args.Shadow)
		noteRead(c, tab, args, browser.Markup{HTML: html}, err)
		return plainText(html), err
	}
	markup, err := tab.Markup(ctx, args.Target.Target, args.Format != "html")
	noteRead(c, tab, args, markup, err)
	if err != nil {
		return nil, err
	}
	text := markup.HTML
	if markup.Text != nil {
		text = *markup.Text
	} else if args.Format != "html" {
		parsed, err := markup.Parse()
		if err != nil {
			return nil, err
		}
		if args.Format == "text" {
			text = parsed.Text(args.Main)
		} else {
			text = parsed.Markdown(args.Main)
		}
	}
	if c.run != nil {
		return plainText(text), nil
	}
	return textPart{tab.Context().FirstPart(text, c.budget()), "browser_read"}, nil
}

type pageArgs struct {
	Property string `json:"property" enum:"url,title,tab"`
	inTab
}

func pageProperty(ctx context.Context, c *call, args pageArgs) (any, error) {
	tab, err := findTab(ctx, c, args.inTab, targetTimeout)
	if err != nil {
		return nil, err
	}
	switch args.Property {
	case "url":
		return plainText(tab.URL()), nil
	case "tab":
		return plainText(tab.ID()), nil
	}
	title, err := tab.Title(ctx)
	return plainText(title), err
}

type askArgs struct {
	Target   element `json:"target" type:"string"`
	Question string  `json:"question" enum:"count,textContent,innerText,innerHTML,text,attribute,style,value,values,empty,checked,mixed,role,name,description,errorMessage,visible,inView,stable,enabled,editable,focused,box,ref,ariaTree"`
	Name     string  `json:"name,omitempty"`
	All      bool    `json:"all,omitempty"`
	inTab
}

func ask(ctx context.Context, c *call, args askArgs) (any, error) {
	tab, err := findTab(ctx, c, args.inTab, targetTimeout, args.Target.Target)
	if err != nil {
		return nil, err
	}
	return tab.Ask(ctx, browser.Question{Target: args.Target.Target, Ask: args.Question, Name: args.Name, All: args.All})
}

// noteRead lets a run judge a page that its guest has read whole.
func noteRead(c *call, tab browser.Tab, args readArgs, markup browser.Markup, err error) {
	if err == nil && c.run != nil && len(args.Target.Steps) == 0 {
		c.run.Visits.Read(tab, markup)
	}
}
