package repeat

import (
	"cmp"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"
	"unicode"

	"glovebox/internal/base/lazy"
	"glovebox/internal/browser/netlog"
)

const (
	// maxPolls is how many responses to one request are all played. Of more, only the last two are.
	maxPolls = 4
	// maxReuse is how often a response is given again, or a request refused. After that a page that asks in a loop is left waiting.
	maxReuse = 8
)

// An Exchange is a captured request with its response.
type Exchange struct {
	*netlog.Request
	Body     string
	Messages []netlog.Message // of a stream
}

// A Response is what to answer. Without a status the request fails, unless it is to be left waiting.
type Response struct {
	Status int
	Header http.Header
	Body   string
	Waits  bool
}

// A Server answers the requests of one load. It has no lock.
type Server struct {
	exchanges []*Exchange
	change    Change
	uses      map[*Exchange]int
	refusals  map[string]int
	// Requests are those that it has been asked by the page's scripts.
	Requests []Request
	// Stepped is set once a step is repeated.
	Stepped bool
	// Ended is set once it has been asked for the change's last request.
	Ended bool
}

// NewServer serves exchanges, which are oldest first.
func NewServer(exchanges []*Exchange, change Change) *Server {
	return &Server{exchanges: exchanges, change: change, uses: map[*Exchange]int{}, refusals: map[string]int{}}
}

var stamp = lazy.Regexp(`\d[\d.]{9,}`)

// WithoutOldPolls leaves out the early responses of a long poll, which a load would take too long to get through.
func WithoutOldPolls(exchanges []*Exchange) []*Exchange {
	polls := map[string][]*Exchange{}
	for _, e := range exchanges {
		if e.MayHoldData() && !e.Streams() && !e.Pending {
			address, query, _ := strings.Cut(e.URL, "?")
			key := address + stamp().ReplaceAllString(query+e.PostData, "")
			polls[key] = append(polls[key], e)
		}
	}
	old := map[*Exchange]bool{}
	for _, poll := range polls {
		// Requests that went out together are no poll: their long numbers are ids.
		if len(poll) > maxPolls && poll[len(poll)-1].Began.Sub(poll[0].Began) > time.Second {
			for _, e := range poll[:len(poll)-2] {
				old[e] = true
			}
		}
	}
	return slices.DeleteFunc(slices.Clone(exchanges), func(e *Exchange) bool { return old[e] })
}

// Answer finds the response to a request, which is of one of Chrome's types, in lower case.
func (s *Server) Answer(r Request, kind string) Response {
	switch {
	case kind == "image":
		return Response{Status: http.StatusOK, Header: http.Header{"Content-Type": {"image/svg+xml"}}, Body: `<svg xmlns="http://www.w3.org/2000/svg"/>`}
	case kind == "font" || kind == "media":
		return Response{}
	case r.Method == http.MethodOptions:
		return preflight(r)
	}
	r.AfterStep = s.Stepped
	e := s.nearest(r)
	if e != nil {
		r.Answer = e.ID
	}
	if kind == "xhr" || kind == "fetch" || e != nil && e.MayHoldData() {
		s.Requests = append(s.Requests, r)
	}
	if e == nil {
		s.refusals[r.URL]++
		return Response{Waits: s.refusals[r.URL] > maxReuse}
	}
	s.uses[e]++
	s.Ended = s.Ended || e.ID == s.change.Until
	if s.Ended || e.Status == 0 && e.Pending || s.uses[e] > maxReuse && e.MayHoldData() {
		return Response{Waits: true}
	}
	response := s.Response(e)
	if before, now := callbackOf(e.URL), callbackOf(r.URL); before != "" && now != "" {
		response.Body = strings.ReplaceAll(response.Body, before, now)
	}
	return response
}

var (
	callback  = lazy.Regexp(`[?&](?:callback|jsonp|cb)=([A-Za-z_$][\w$.]*)`)
	integrity = lazy.Regexp(`\sintegrity=(["']?sha\d)`)
	charset   = lazy.Regexp(`(?i)charset=[^;]*`)
	// notServed are the headers that no longer describe the body, were masked, or would hinder a changed page.
	notServed = lazy.Regexp(`^(content-(encoding|length|security-policy.*)|transfer-encoding|set-cookie|clear-site-data|refresh|link|vary)$`)
)

// callbackOf is the function that a JSONP request names, which libraries make up anew for each.
func callbackOf(address string) string {
	if found := callback().FindStringSubmatch(address); found != nil {
		return found[1]
	}
	return ""
}

// Response is an exchange's, with the load's changes.
func (s *Server) Response(e *Exchange) Response {
	response := Response{Status: e.Status, Header: http.Header{}, Body: s.Text(Part{Request: e.ID}, e.Body)}
	for name, values := range e.ResponseHeaders {
		if !notServed().MatchString(name) || name == "link" && e.Type != "document" {
			response.Header[http.CanonicalHeaderKey(name)] = strings.Split(s.Text(Part{Request: e.ID, Header: name}, values), "\n")
		}
	}
	if e.Status == http.StatusNotModified {
		response.Status = http.StatusOK
	}
	// Chrome has decoded a text. It may keep what no load changes, which spares it parsing that again.
	kind := charset().ReplaceAllString(e.ResponseHeaders["content-type"], "charset=utf-8")
	response.Header.Set("Cache-Control", "no-cache")
	switch {
	case e.Streams():
		response.Body = s.stream(e)
	case e.Type == "document":
		kind = cmp.Or(strings.Split(kind, ";")[0], "text/html") + "; charset=utf-8"
		response.Body = integrity().ReplaceAllString(response.Body, " data-integrity=$1")
	case !e.MayHoldData() && (e.Type == "script" || e.Type == "stylesheet"):
		response.Header.Set("Cache-Control", "max-age=31536000, immutable")
	}
	response.Header.Set("Content-Type", kind)
	return response
}

// Text is a part as the load has it.
func (s *Server) Text(part Part, captured string) string {
	if changed, ok := s.change.Texts[part]; ok {
		return changed
	}
	return captured
}

// stream joins the messages of a response that the page reads with fetch.
func (s *Server) stream(e *Exchange) string {
	var body strings.Builder
	for i, m := range e.Messages {
		data := s.Text(Part{Request: e.ID, Message: i}, m.Data)
		if strings.Contains(e.ResponseHeaders["content-type"], "ndjson") {
			body.WriteString(data + m.Ending)
			continue
		}
		if m.Event != "" {
			body.WriteString("event: " + m.Event + "\n")
		}
		body.WriteString("data: " + strings.ReplaceAll(data, "\n", "\ndata: ") + "\n\n")
	}
	return body.String()
}

func preflight(r Request) Response {
	asked := http.Header{}
	for name, value := range r.Headers {
		asked.Set(name, value)
	}
	return Response{Status: http.StatusNoContent, Header: http.Header{
		"Access-Control-Allow-Origin":      {asked.Get("Origin")},
		"Access-Control-Allow-Methods":     {asked.Get("Access-Control-Request-Method")},
		"Access-Control-Allow-Headers":     {asked.Get("Access-Control-Request-Headers")},
		"Access-Control-Allow-Credentials": {"true"},
	}}
}

// nearest returns the captured request that differs least from one, or nil if none is to the same endpoint. A request
// may differ by the clock, by chance or by a change. Of equals it takes the first that is unused, or else the last.
func (s *Server) nearest(r Request) (best *Exchange) {
	least := 0
	for _, e := range s.exchanges {
		if e.Method != r.Method {
			continue
		}
		distance := 0
		if e.URL != r.URL || e.PostData != r.Body {
			if !sameEndpoint(e.URL, r.URL, e.MayHoldData()) {
				continue
			}
			distance = 1 + difference(e.URL+" "+e.PostData, r.URL+" "+r.Body)
		}
		if best == nil || distance < least || distance == least && s.uses[best] > 0 {
			best = e
			least = distance
		}
	}
	return best
}

// sameEndpoint compares two addresses without their queries. Those of data may differ in parts of the path that have digits.
func sameEndpoint(a, b string, isData bool) bool {
	a, _, _ = strings.Cut(a, "?")
	b, _, _ = strings.Cut(b, "?")
	if a == b || !isData {
		return a == b
	}
	const pathStart = 3 // after the scheme and the host
	parts := strings.Split(a, "/")
	others := strings.Split(b, "/")
	if len(parts) != len(others) {
		return false
	}
	for i, part := range parts {
		if part != others[i] && (i < pathStart || !strings.ContainsFunc(part, unicode.IsDigit) || !strings.ContainsFunc(others[i], unicode.IsDigit)) {
			return false
		}
	}
	return true
}

// difference counts the words that only one of two requests has. Times do not count, so a poll's responses come in order.
func difference(a, b string) (count int) {
	words := map[string]int{}
	for sign, text := range map[int]string{1: a, -1: b} {
		if plain, err := url.QueryUnescape(text); err == nil {
			text = plain
		}
		for _, word := range strings.FieldsFunc(stamp().ReplaceAllString(text, ""), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) }) {
			words[word] += sign
		}
	}
	for _, surplus := range words {
		count += max(surplus, -surplus)
	}
	return count
}
