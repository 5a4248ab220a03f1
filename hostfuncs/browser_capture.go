package hostfuncs

import (
	"bytes"
	"cmp"
	"context"
	"image"
	_ "image/jpeg" // the formats of screenshots
	_ "image/png"
	"strings"

	"glovebox/internal/artifacts"
	"glovebox/internal/base/plainjson"
	"glovebox/internal/browser"
	"glovebox/runtime/fault"
)

// maxInlinePixels is the largest picture that goes into an agent's reply. It
// may have to be decoded to be scaled down, at four bytes a pixel.
const maxInlinePixels = 32_000_000

func init() {
	declare(Operation{
		Name:        "browser_screenshot",
		Description: "Picture the viewport, the full page or a target. labels draws the refs; name stores it as an artifact instead.",
		Details: "Protected fields and refused frames are blank. Guests get `{artifact, size, path}`, as does a picture of over 32 megapixels. " +
			"Over MCP, one that is too large for clients is scaled down, and the reply says so.",
		Listing: Core, Guests: true,
	}, screenshot)
	declare(Operation{
		Name:        "browser_pdf",
		Description: "Print the page to a PDF artifact. Returns {artifact, size, path}.",
		Guests:      true,
	}, pdf)
}

type screenshotArgs struct {
	Target      target       `json:"target,omitzero" type:"string"`
	FullPage    bool         `json:"full_page,omitempty"`
	Format      string       `json:"format,omitempty" enum:"png,jpeg"`
	Quality     uint8        `json:"quality,omitempty" guest:"only"`
	Clip        *browser.Box `json:"clip,omitempty" guest:"only"`
	Transparent bool         `json:"transparent,omitempty" guest:"only"`
	CSSPixels   bool         `json:"css_pixels,omitempty" guest:"only"`
	Caret       bool         `json:"caret,omitempty" guest:"only"`
	Labels      bool         `json:"labels,omitempty"`
	Name        string       `json:"name,omitempty"`
	inTab
}

// picture is an image in a reply.
type picture struct {
	data  []byte
	mime  string
	notes []string
}

func (p picture) Image() ([]byte, string) { return p.data, p.mime }
func (p picture) Text() string            { return strings.Join(p.notes, "\n") }

// MarshalJSON is the picture as a program gets it.
func (p picture) MarshalJSON() ([]byte, error) {
	return plainjson.Marshal(struct {
		MIME   string   `json:"mime"`
		Base64 []byte   `json:"base64"`
		Notes  []string `json:"notes,omitempty"`
	}{p.mime, p.data, p.notes})
}

func screenshot(ctx context.Context, c *call, args screenshotArgs) (any, error) {
	if args.Quality > 100 {
		return nil, fault.New(fault.Invalid, "quality is %d, want at most 100", args.Quality).Try("Give 1 to 100, or leave it out.")
	}
	tab, err := findTab(ctx, c, args.inTab, targetTimeout, args.Target.Target)
	if err != nil {
		return nil, err
	}
	format := cmp.Or(args.Format, "png")
	if name := strings.ToLower(args.Name); args.Format == "" && (strings.HasSuffix(name, ".jpg") || strings.HasSuffix(name, ".jpeg")) {
		format = "jpeg"
	}
	taken, err := tab.Screenshot(ctx, browser.ScreenshotOptions{
		Target: args.Target.Target, FullPage: args.FullPage, JPEG: format == "jpeg", Quality: int(args.Quality), Labels: args.Labels,
		Clip: args.Clip, Transparent: args.Transparent, CSSPixels: args.CSSPixels, Caret: args.Caret,
	})
	if err != nil {
		return nil, err
	}
	if c.run == nil && args.Name == "" && fitsInline(taken) {
		c.pageText = true
		return picture{taken, "image/" + format, tab.Notes()}, nil
	}
	c.audit.picture = taken
	saved, err := c.files().Save(cmp.Or(args.Name, "screenshot."+format), bytes.NewReader(taken))
	return struct {
		artifacts.Saved
		Notes []string `json:"notes,omitempty"`
	}{saved, tab.Notes()}, err
}

func fitsInline(encoded []byte) bool {
	header, _, err := image.DecodeConfig(bytes.NewReader(encoded))
	return err == nil && header.Width*header.Height <= maxInlinePixels
}

type pdfArgs struct {
	Format     string            `json:"format,omitempty" enum:"A4,A3,Letter,Legal"`
	Landscape  bool              `json:"landscape,omitempty"`
	Background bool              `json:"background,omitempty" jsonschema:"Print background colours and images"`
	Name       string            `json:"name,omitempty"`
	Layout     browser.PDFLayout `json:"layout,omitzero" guest:"only"`
	inTab
}

func pdf(ctx context.Context, c *call, args pdfArgs) (any, error) {
	tab, err := findTab(ctx, c, args.inTab, targetTimeout)
	if err != nil {
		return nil, err
	}
	printed, err := tab.PDF(ctx, browser.PDFOptions{Format: args.Format, Landscape: args.Landscape, Background: args.Background, Layout: args.Layout})
	if err != nil {
		return nil, err
	}
	return c.files().Save(cmp.Or(args.Name, "page.pdf"), bytes.NewReader(printed))
}
