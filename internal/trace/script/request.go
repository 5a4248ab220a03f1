package script

import (
	"net/http"
	"net/url"
	"regexp"
	"strings"

	"github.com/tidwall/gjson"

	"glovebox/internal/base/lazy"
	"glovebox/internal/base/plainjson"
	"glovebox/internal/trace"
	"glovebox/internal/trace/jsonpath"
)

// request is a captured request in parts that a script can change. Query, Body and Form are JSON objects, or empty.
type request struct {
	exchange          *trace.Exchange
	Address           string
	Query, Body, Form string
	Text              string // a body of any other kind
	batch             int    // which of its operations matters
	isWhole           bool   // Address has the query too
}

func requestOf(e *trace.Exchange, batch int) *request {
	r := &request{exchange: e, batch: batch}
	address, _, _ := strings.Cut(e.URL, "#")
	r.Address = address
	if before, query, _ := strings.Cut(address, "?"); query == "" || formAsJSON(query) != "" {
		r.Address = before
		r.Query = formAsJSON(query)
	}
	switch body := strings.TrimSpace(e.PostData); {
	case body == "":
	case (body[0] == '{' || body[0] == '[') && gjson.Valid(body) && !unsafeInteger().MatchString(body):
		r.Body = body
	case strings.Contains(e.RequestHeaders["content-type"], "urlencoded") && formAsJSON(body) != "":
		r.Form = formAsJSON(body)
	default:
		r.Text = e.PostData
	}
	return r
}

// like takes another exchange apart in the same way.
func (r *request) like(e *trace.Exchange) *request {
	other := requestOf(e, r.batch)
	if r.isWhole {
		other.isWhole = true
		other.Address = e.URL
		other.Query = ""
	}
	return other
}

// unsafeInteger is a number that JavaScript would round.
var unsafeInteger = lazy.Regexp(`[:,\[]\s*\d{16}`)

// formAsJSON gives a form as an object, with its fields in order and JSON values unquoted.
// It returns "" if an object cannot hold them.
func formAsJSON(form string) string {
	var members []string
	values, err := url.ParseQuery(form)
	for pair := range strings.SplitSeq(form, "&") {
		name, _, valued := strings.Cut(pair, "=")
		name, _ = url.QueryUnescape(name)
		if err != nil || !valued || len(values[name]) != 1 {
			return ""
		}
		value := values.Get(name)
		if !strings.HasPrefix(value, "{") || !gjson.Valid(value) || unsafeInteger().MatchString(value) {
			value = plainjson.Literal(value)
		}
		members = append(members, plainjson.Literal(name)+": "+value)
	}
	return "{ " + strings.Join(members, ", ") + " }"
}

// param finds a parameter by its name, and returns it as JavaScript, with its value.
func (r *request) param(name *regexp.Regexp, accept func(gjson.Result) bool) (variable, value string) {
	for _, part := range [][2]string{{"query", r.Query}, {"form", r.Form}, {"body", r.Body}} {
		object := gjson.Parse(part[1])
		var found jsonpath.Path
		if object.IsArray() {
			found = jsonpath.Path{{In: object, Key: gjson.Result{Type: gjson.Number, Num: float64(r.batch)}}}
		}
		if below := findBelow(found.Follow(object), name, accept, 3); below != nil {
			found = append(found, below...)
			return found.Format(part[0]), found.Follow(object).String()
		}
	}
	return "", ""
}

// whyNotFetch says why a script must leave the request to the page, whatever its values follow, or returns "".
func (r *request) whyNotFetch() string {
	e := r.exchange
	changes := e.Method != http.MethodGet && e.Method != http.MethodPost
	for _, operation := range trace.Operations(e.URL, e.PostData) {
		changes = changes || operation.Type == "mutation"
	}
	switch {
	case e.Streams:
		return "fetch cannot follow a WebSocket or a stream"
	case e.Redacted:
		return string(errCredential)
	case changes:
		return "the request changes something, so it is not sent again"
	case e.Method == http.MethodPost && e.RequestHeaders["content-type"] != "" && (e.PostData == "" || strings.HasPrefix(e.PostData, "--")):
		return "the request's body was not captured whole"
	}
	return ""
}
