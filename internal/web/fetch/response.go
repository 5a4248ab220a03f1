package fetch

import (
	"bytes"
	"cmp"
	"fmt"
	"net/http"
	"strings"
	"time"
	"unicode/utf8"

	whatwg "github.com/nlnwa/whatwg-url/url"
	"golang.org/x/net/html/charset"

	"glovebox/internal/base/lazy"
	"glovebox/internal/document"
	"glovebox/internal/document/forms"
	"glovebox/safety"
	"glovebox/safety/sensitive"
)

// A Response is whole, decompressed, and holds nothing that the policy hides. Its body must not be changed.
type Response struct {
	URL        string
	Status     int
	Header     http.Header
	Body       []byte
	Redirected bool
	Cached     bool
	Latency    time.Duration // from the sending of the last request to its first answer, without any wait of ours
}

// OK reports whether the status is 2xx.
func (r *Response) OK() bool { return r.Status/100 == 2 }

// Location is the normalised URL that a redirect leads to, or "" if this is no redirect.
func (r *Response) Location() string {
	location := r.Header.Get("Location")
	switch r.Status {
	case http.StatusMovedPermanently, http.StatusFound, http.StatusSeeOther, http.StatusTemporaryRedirect, http.StatusPermanentRedirect:
		if resolved, err := whatwg.ParseRef(r.URL, escapeHighBytes(location)); err == nil && location != "" {
			return resolved.Href(true)
		}
		return location // the guard will say what is wrong with it
	}
	return ""
}

// escapeHighBytes keeps the bytes of a header that is not in UTF-8, which the URL parser would replace.
func escapeHighBytes(location string) string {
	if utf8.ValidString(location) {
		return location
	}
	var escaped []byte
	for _, c := range []byte(location) {
		if c < utf8.RuneSelf {
			escaped = append(escaped, c)
		} else {
			escaped = fmt.Appendf(escaped, "%%%02X", c)
		}
	}
	return string(escaped)
}

// lastContentType is the one that counts when a server has sent several: the last, with the charset of an earlier one of its type.
func lastContentType(types []string) (chosen string) {
	for _, next := range types {
		if !strings.HasPrefix(chosen, next+";") {
			chosen = next
		}
	}
	return chosen
}

// MediaType is the lower-case type of the body, without parameters.
func (r *Response) MediaType() string {
	contentType := r.Header.Get("Content-Type")
	if contentType == "" {
		contentType = http.DetectContentType(r.Body)
	}
	mediaType, _, _ := strings.Cut(contentType, ";")
	return strings.ToLower(strings.TrimSpace(mediaType))
}

// IsText reports whether the body's type is one of text.
func (r *Response) IsText() bool {
	mediaType := r.MediaType()
	return strings.HasPrefix(mediaType, "text/") || strings.HasSuffix(mediaType, "xml") ||
		strings.HasSuffix(mediaType, "json") || strings.HasSuffix(mediaType, "javascript")
}

var (
	xmlEncoding = lazy.Regexp(`^<\?xml[^>]{0,40} encoding=["']([\w-]+)`)
	metaCharset = lazy.Regexp(`(?i)<meta\s[^<>]*charset\s*=`)
)

// Text decodes the body by the charset that it declares. One that declares none is UTF-8 if it can be.
func (r *Response) Text() string {
	isHTML := strings.Contains(r.MediaType(), "html")
	encoding, name, certain := charset.DetermineEncoding(r.Body, r.typeWithCharset())
	undeclared := !certain && (name == "windows-1252" || !isHTML) // a meta tag quoted in JSON declares nothing
	isUTF8 := (name == "utf-8" || undeclared) && utf8.Valid(r.Body)
	text := r.Body
	if !isUTF8 {
		// The library looks at one kilobyte. Browsers also obey a tag that comes later.
		if undeclared && isHTML {
			if at := metaCharset().FindIndex(text); at != nil {
				encoding, _, _ = charset.DetermineEncoding(text[at[0]:], "")
			}
		}
		text, _ = encoding.NewDecoder().Bytes(text) // decoders replace what they cannot read
	}
	return string(bytes.TrimPrefix(text, []byte("\uFEFF")))
}

// typeWithCharset is the Content-Type, with the charset that JSON implies or XML declares if it names none.
func (r *Response) typeWithCharset() string {
	contentType := r.Header.Get("Content-Type")
	if strings.Contains(strings.ToLower(contentType), "charset") {
		return contentType
	}
	if strings.HasSuffix(r.MediaType(), "json") {
		return "application/json; charset=utf-8"
	}
	// A declaration that can be read as ASCII is not in UTF-16, whatever it says.
	declared := xmlEncoding().FindSubmatch(r.Body)
	if declared != nil && !strings.HasPrefix(strings.ToLower(string(declared[1])), "utf-16") {
		return "text/xml; charset=" + string(declared[1])
	}
	return contentType
}

// Document parses the body as HTML or XML.
func (r *Response) Document() (*document.Document, error) {
	served := document.Served{Type: r.Header.Get("Content-Type"), Language: r.Header.Get("Content-Language")}
	return served.Parse(r.Text(), r.URL)
}

// checkSensitive refuses a page that presents itself as a financial institution's, as the browser does.
func (r *Response) checkSensitive(policy *safety.Policy) error {
	if !strings.Contains(r.MediaType(), "html") || !forms.MayAskForPassword(r.Body) && !sensitive.HasCue(r.Body) {
		return nil
	}
	page, err := r.Document()
	if err != nil {
		return nil // too large or too deep to judge
	}
	texts := func(selector string) (found []string) {
		elements, _ := page.Select(selector, 20) // the selectors are valid
		for _, element := range elements {
			found = append(found, element.Text(false))
		}
		return found
	}
	about := page.Metadata()
	var structured []string
	for _, item := range about.JSONLD {
		structured = append(structured, string(item))
	}
	return policy.Page(r.URL, safety.PageSignals{
		SignIn: texts("input[type=password i]") != nil, Title: about.Title, Headings: texts("h1, h2"),
		SiteName: cmp.Or(about.Meta["og:site_name"], about.Meta["application-name"]), Text: page.Text(false), JSONLD: structured,
	}).Err()
}

// redactBody removes secrets, and the values of protected fields, while the body is
// whole. A guest could cut it into pieces in which redaction would not find them.
func (r *Response) redactBody(policy *safety.Policy) {
	if strings.Contains(r.MediaType(), "html") {
		r.Body = forms.WithoutProtectedValues(r.Body)
	}
	if !policy.HasSecrets() {
		return
	}
	r.Body = policy.Redact(r.Body)
	if text := r.Text(); r.IsText() && policy.RedactString(text) != text { // it was in another charset
		r.Body = []byte(policy.RedactString(text))
		r.Header.Set("Content-Type", r.MediaType()+"; charset=utf-8")
	}
}

// withMaskedHeaders returns a copy with the headers that policy lets an agent see.
func (r *Response) withMaskedHeaders(policy *safety.Policy) *Response {
	shown := *r
	shown.Header = r.Header.Clone()
	for name, values := range shown.Header {
		for i, value := range values {
			values[i] = policy.MaskHeader(name, value)
		}
	}
	return &shown
}
