package approvals

import (
	"fmt"
	"io"
	"mime"
	"mime/multipart"
	"net/url"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/dustin/go-humanize"
	"github.com/tidwall/gjson"

	"glovebox/internal/base/clip"
)

// What a preview shows. Each field has a share of its own, so that a long one cannot push the others out.
const (
	previewFields = 40
	previewName   = 100 // bytes, as are those below
	previewValue  = 200
	previewText   = 2000
	maxDepth      = 8 // of JSON, below which a value is one field
)

// Visible spells out whatever would not show as itself on one line: controls, changes of direction,
// characters with no width and bytes that are not text.
func Visible(text string) string {
	var out strings.Builder
	for len(text) > 0 {
		r, size := utf8.DecodeRuneInString(text)
		switch {
		case r == utf8.RuneError && size == 1:
			fmt.Fprintf(&out, `\x%02x`, text[0])
		case r == '\n':
			out.WriteString(`\n`)
		case r == '\r':
			out.WriteString(`\r`)
		case unicode.IsPrint(r) && !unicode.In(r, unicode.Variation_Selector, unicode.Other_Default_Ignorable_Code_Point):
			out.WriteRune(r)
		default:
			fmt.Fprintf(&out, `\u{%x}`, r)
		}
		text = text[size:]
	}
	return out.String()
}

// excerpt is the visible start of a text, and says how much it leaves out.
func excerpt(text string, size int) string {
	head := clip.Head(text, size)
	if len(head) == len(text) {
		return Visible(text)
	}
	return fmt.Sprintf("%s… [%s more bytes]", Visible(head), humanize.Comma(int64(len(text)-len(head))))
}

// Visible returns the request with each text but its body fit for one line.
func (r Request) Visible() Request {
	for _, text := range []*string{&r.Session, &r.Script.Name, &r.Step, &r.Page, &r.Method, &r.ContentType} {
		*text = excerpt(*text, previewValue)
	}
	r.URL = excerpt(r.URL, previewText)
	r.Kind = excerpt(r.Kind, previewText)
	return r
}

type field struct{ name, value string }

// Preview returns the body as a few visible lines: one for each field of a form or of JSON. It says what it leaves out.
func (r Request) Preview() (lines []string) {
	fields := r.fields()
	if fields == nil && r.Body != "" {
		lines = append(lines, excerpt(r.Body, previewText))
	}
	for _, f := range fields[:min(len(fields), previewFields)] {
		lines = append(lines, excerpt(f.name, previewName)+" = "+excerpt(f.value, previewValue))
	}
	if more := len(fields) - previewFields; more > 0 {
		lines = append(lines, fmt.Sprintf("[%s more fields]", humanize.Comma(int64(more))))
	}
	if r.Unseen != "" {
		lines = append(lines, "["+r.Unseen+"]")
	}
	return lines
}

// fields is nil unless they account for all of the body.
func (r Request) fields() []field {
	mediaType, parameters, _ := mime.ParseMediaType(r.ContentType)
	switch {
	case r.Body == "":
		return nil
	case gjson.Valid(r.Body) && (strings.HasSuffix(mediaType, "json") || mediaType == "text/plain"):
		return jsonFields(nil, "", gjson.Parse(r.Body), 0)
	case mediaType == "application/x-www-form-urlencoded":
		return formFields(r.Body)
	case mediaType == "multipart/form-data":
		return multipartFields(r.Body, parameters["boundary"])
	}
	return nil
}

func jsonFields(fields []field, path string, value gjson.Result, depth int) []field {
	before := len(fields)
	if (value.IsObject() || value.IsArray()) && depth < maxDepth {
		value.ForEach(func(key, member gjson.Result) bool {
			fields = jsonFields(fields, clip.Marked(path, previewName)+"."+key.String(), member, depth+1)
			return true
		})
	}
	if len(fields) > before || depth == 0 {
		return fields
	}
	return append(fields, field{path[1:], value.Raw})
}

func formFields(body string) (fields []field) {
	for pair := range strings.SplitSeq(body, "&") {
		name, value, _ := strings.Cut(pair, "=")
		fields = append(fields, field{unescaped(name), unescaped(value)})
	}
	return fields
}

func unescaped(text string) string {
	if plain, err := url.QueryUnescape(text); err == nil {
		return plain
	}
	return text
}

func multipartFields(body, boundary string) (fields []field) {
	// A reader skips what stands before the first part and after the last.
	closing := "\r\n--" + boundary + "--"
	if !strings.HasPrefix(body, "--"+boundary+"\r\n") || strings.Index(body, closing)+len(closing) != len(strings.TrimSuffix(body, "\r\n")) {
		return nil
	}
	parts := multipart.NewReader(strings.NewReader(body), boundary)
	for {
		part, err := parts.NextRawPart()
		if err == io.EOF { //nolint:errorlint // a body that is cut short gives one that wraps it
			return fields
		} else if err != nil {
			return nil
		}
		value, err := io.ReadAll(part)
		if err != nil {
			return nil
		}
		name := part.FormName()
		if file := part.FileName(); file != "" {
			name += " (file " + file + ")"
		}
		fields = append(fields, field{name, string(value)})
	}
}

// Describe returns what a person needs in order to answer, as lines that are indented by four
// spaces: no text of a page starts a line, and where Markdown is read they are a block of code.
func (r Request) Describe() string {
	shown := r.Visible()
	var out strings.Builder
	line := func(label, text string) {
		if text != "" {
			fmt.Fprintf(&out, "    %-8s %s\n", label, text)
		}
	}
	line("Script:", shown.Script.String())
	line("Profile:", shown.Profile)
	line("Step:", shown.Step)
	line("Page:", shown.Page)
	line("Sends:", shown.Method+" "+shown.URL)
	line("Kind:", shown.Kind)
	if r.BodySize > 0 {
		line("Body:", strings.TrimSuffix(humanize.Comma(int64(r.BodySize))+" bytes, "+shown.ContentType, ", "))
	}
	for _, text := range r.Preview() {
		line("", "| "+text)
	}
	return out.String()
}

// Advice tells an agent of approvals that wait, of which there is at least one. It quotes no page.
func Advice(waiting []Approval) string {
	ids := make([]string, len(waiting))
	for i, approval := range waiting {
		ids[i] = approval.ID
	}
	return fmt.Sprintf("A write has not been sent, and waits for a person's approval until %s (%s). They answer with `glovebox approvals`; an agent must tell them, and may not answer.",
		waiting[0].ExpiresAt.Format(time.RFC3339), strings.Join(ids, ", "))
}
