// Package script writes JavaScript that gets a traced source's data on a later day, or says why it may not.
//
// [Write] repeats the page from its capture to learn what the request is made from. It sends no request and changes
// no argument, so calls may run at once. A script that would hold a credential is refused.
package script

import (
	"cmp"
	"context"
	_ "embed"
	"errors"
	"fmt"
	"slices"
	"strings"
	"text/template"
	"time"

	"github.com/tidwall/gjson"

	"glovebox/internal/base/plainjson"
	"glovebox/internal/document"
	"glovebox/internal/trace"
	"glovebox/internal/trace/clock"
	"glovebox/internal/trace/jsonpath"
	"glovebox/internal/trace/likeness"
	"glovebox/safety/redact"
)

//go:embed script.tmpl
var templateText string

var scriptTemplate = template.Must(template.New("").Funcs(template.FuncMap{"literal": plainjson.Literal}).Parse(templateText))

// A Script is JavaScript that gets a source's data. It does not change, so goroutines may share it.
type Script struct {
	Code string
	// NeedsChrome says why it loads the page, if it does.
	NeedsChrome string
	// Notes say where it may read only a part, or holds what may expire. Each of its runs says the same.
	Notes []string

	source  *trace.Source
	subject *trace.Subject
	want    gjson.Result // what it must give of the capture, unless it reads HTML
	kind    string       // the type of the records that it must keep of that
	key     string       // the member that its rows have their keys in
	recipes []*recipe    // of its requests, the source's last
}

// templateData is the input of script.tmpl. Whatever a page wrote goes into the code as a literal.
type templateData struct {
	*request
	Request      requestCode
	Declarations []string // of the time
	Priors       []priorCode
	Notes        []string

	Page        string // to load; empty if it has a credential
	NeedsChrome string
	Streams     bool
	Operation   string
	Find        string   // the start of the address, in the request log
	URLParts    []string // the parts of the address that tell its request from others like it
	NeededParts []string // those of them without which a request is for other data

	Plain, Wrapped, CSV bool
	State               *trace.EmbeddedState
	Table               string
	Rows, Fields        string // to extract from HTML

	Data           string // the list, or the record, below `data`
	IsList         bool   // Data is a list
	IsOne          bool   // Rows selects the element, which is in no list
	Named          string // with that, its selector by its classes, if Rows has a place instead
	KeyedRow       string // makes a row of a `key` and a `value`, if the list is an object
	Type           string // of the records that belong to it, in a GraphQL client's cache of all types
	Paging         *paging
	Total          string   // with that, where a response says how many rows all pages have
	More           []string // without that, conditions under which the source has more pages
	MessageFilters []string // conditions on the messages that are like the source's
	AllMessages    bool     // each row, or each piece of the text, has a message of its own
}

// priorCode is a request that the script makes for the values that a later one needs.
type priorCode struct {
	requestCode
	Variable string // for its response's headers and text
	Givens   []*given
}

// Document is JavaScript for the response as HTML.
func (data *templateData) Document() string {
	if data.Rows != "" {
		return "data"
	}
	return "parseHTML(text, response.url)"
}

// Encodes reports whether the script has a query or a form to encode.
func (data *templateData) Encodes() bool {
	return data.Request.Query+data.Request.Form != "" || slices.ContainsFunc(data.Priors, func(p priorCode) bool { return p.Query+p.Form != "" })
}

// Write returns the script for a source that Trace gave for the same element and capture. It repeats the page to
// learn which values of the request must be fresh. It fails if the page sent the value, or if the code would hold a credential.
func Write(ctx context.Context, element *trace.Element, capture trace.Capture, source *trace.Source) (*Script, error) {
	if source.Sent {
		return nil, errors.New("the page sent this value, so there is nothing to get")
	}
	if source.Header {
		return nil, errors.New("the value is in a header: fetch the URL, and read it from response.headers")
	}
	e := source.Exchange
	if e.IsError {
		return nil, errors.New("the value is in an error response: fetch the URL, and read the body whatever its status")
	}
	capture = withoutErrorBodies(capture)
	c := source.Found
	if c != nil && c.State != nil && c.State.Argument {
		return nil, errors.New("the state is in the midst of the page's code, under no name")
	}
	script := &Script{source: source, subject: trace.NewSubject(element, capture)}
	l := &learner{capture: capture, zone: script.subject.Now.Zones[1], deadline: time.Now().Add(learningTimeout)}
	data := &templateData{request: l.requestOf(e, 0), Streams: e.Streams, Operation: source.Operation}
	if capture.Repeat != nil && !e.Own && data.whyNotFetch() == "" {
		if loader, control, err := capture.Repeat(ctx); err == nil {
			defer loader.Close()
			l.loader = loader
			l.control = control
		}
	}
	if isPublic(element.URL) {
		data.Page = element.URL
	}
	var page *document.Document // nil if it is past the parser's limits
	if c == nil {
		data.Table = trace.TablePrefix(e.Body)
	}
	if c == nil || e.Own {
		page, _ = document.Parse(data.Table+e.Body, e.URL)
	}
	var list jsonpath.Path
	if c == nil {
		script.chooseRows(data, page)
	} else {
		data.Plain = c.Plain
		data.Wrapped = c.Wrapped
		data.State = c.State
		data.batch = c.BatchIndex(max(1, len(trace.Operations(e.URL, e.PostData))))
		data.CSV = c.CSV
		list = script.chooseData(data)
	}
	if data.IsList && !data.IsOne && !e.Streams {
		script.choosePaging(ctx, l, data, list, page)
	}
	if note := script.shortfall(data, page, capture); note != "" {
		data.Notes = append(data.Notes, note)
	}
	script.chooseRequests(ctx, l, data)

	var code strings.Builder
	if err := scriptTemplate.ExecuteTemplate(&code, "script", data); err != nil {
		return nil, err
	}
	script.Code = code.String()
	script.NeedsChrome = data.NeedsChrome
	script.Notes = data.Notes
	if redact.HoldsWebToken(script.Code) || !isPublic(data.Data+" "+strings.Join(data.MessageFilters, " ")) {
		return nil, errors.New("the script would hold a credential")
	}
	return script, nil
}

// choosePaging decides how the script gets all of a list, and notes where it cannot.
func (script *Script) choosePaging(ctx context.Context, l *learner, data *templateData, list jsonpath.Path, page *document.Document) {
	e := data.exchange
	var pager *paging
	if page != nil {
		pager = pagingInHTML(page, e.URL)
	}
	data.Paging = data.paging(list, l.capture.Exchanges)
	switch {
	case pager != nil && (e.Own || data.Paging == nil):
		data.Paging = pager
		if e.Own && pager.FirstPage != "" {
			first := *e
			first.URL = pager.FirstPage
			data.request = requestOf(&first, 0)
		}
	case data.Paging == nil:
		data.Paging = cmp.Or(l.cursorOf(ctx, data.request), data.countedPaging(list, l.capture.Exchanges, script.subject.List))
		if data.Paging != nil && data.Paging.mayBeID {
			data.Notes = append(data.Notes, fmt.Sprintf(noteByCount, data.Paging.Param))
		}
	case data.isByNameAlone(data.Paging, list, l.capture.Exchanges):
		data.Notes = append(data.Notes, fmt.Sprintf(noteByName, data.Paging.Param))
	case data.Paging.Param == "":
		data.request = data.firstLinked(list, l.capture.Exchanges)
	}
	count := max(len(script.want.Array()), len(script.want.Map()))
	if data.Paging == nil {
		data.watchForMore(list, count, page)
	} else if data.Rows == "" {
		data.Total, _ = totalOf(e, list, count)
	}
	if (data.Paging == nil || data.Paging.Param == "" && data.Paging.FirstPage == "") && data.exchange == e && hasEarlierPage(e, list, page, data.Paging != nil) {
		data.Notes = append(data.Notes, noteEarlier)
	}
	if isOneOfGroups(list, script.source.Kind == trace.GraphQL) {
		data.Notes = append(data.Notes, noteGroup)
	}
}

// chooseRequests writes the requests that the script makes, or else leaves them to the page.
func (script *Script) chooseRequests(ctx context.Context, l *learner, data *templateData) {
	own, err := l.study(ctx, data.request, data.Paging)
	if data.State != nil && data.State.Live {
		err = needsChrome("the state is code, which only the page may run")
	}
	if err != nil {
		e := script.source.Exchange
		data.NeedsChrome = err.Error()
		data.Request.Method = e.Method
		data.Find, _, _ = strings.Cut(redact.MaskCredentials(own.stable), "[") // before what is masked or redacted
		data.URLParts = publicParts(e.URL)
		data.NeededParts = own.neededParts()
		if data.Paging != nil {
			data.Notes = append(data.Notes, noteOnePage)
		}
		return
	}
	script.recipes = append(l.priors, own)
	data.Priors = priorsOf(script.recipes)
	data.Request = own.code()
	if data.Paging != nil && strings.HasPrefix(data.Paging.Param, "query") {
		data.Request.Query = cmp.Or(data.Request.Query, "{}")
	}
	var formulas []*clock.Formula
	for _, r := range script.recipes {
		data.Notes = append(data.Notes, r.unexplained(script.subject.URL, l.capture.Now)...)
		for f := range r.freshSpans {
			if f.formula != nil {
				formulas = append(formulas, f.formula)
			}
		}
	}
	data.Declarations = clock.Declarations(formulas)
}

// chooseData decides what the script returns: the list that the value is in, or else its record. It returns the path to that.
func (script *Script) chooseData(data *templateData) jsonpath.Path {
	c := script.source.Found
	list, share := c.ListAmong(script.subject.Peers)
	if outer, more := listOfLists(c, script.subject.Peers); more > share && outer < len(c.Path)-2 {
		list = outer
		share = more
	}
	needsKeys := list >= 0 && list == len(c.Path)-1 && c.Path[list].In.IsObject() // bare values mean nothing without them
	inner := c.Path.InnermostList()
	// A list of one is not where the page's several rows are from.
	for inner > 0 && script.subject.List != nil && len(c.Path[inner].In.Array()) == 1 {
		outer := c.Path[:inner+1].InnermostList()
		if outer < 0 || outer == 0 && script.source.Kind == trace.GraphQL {
			break
		}
		inner = outer
	}
	if share < 0.5 || needsKeys {
		list = inner
		if inner == 0 && script.source.Kind == trace.GraphQL { // a batch is no list
			list = -1
		}
	}
	if script.source.InPieces {
		list = -1
	}
	end := list
	if data.IsList = list >= 0; !data.IsList {
		end = max(0, len(c.Path)-1)
	}
	to := c.Path[:end]
	data.Data = to.Format("data")
	script.want = to.Follow(gjson.Parse(c.JSON))
	if data.IsList && script.want.IsObject() && end < len(c.Path)-1 && isRecord(script.want) {
		data.IsList = false
	}
	if data.IsList && script.want.IsObject() {
		data.Type = c.Path[end : end+1].Follow(script.want).Get("__typename").Str
		script.kind = data.Type
		script.key, data.KeyedRow = keyedRow(script.want)
	}
	if data.Streams {
		rows := data.IsList || script.subject.List != nil
		data.AllMessages = script.source.InPieces || rows && !data.IsList
		data.MessageFilters = script.messageFilters(rows && !script.source.InPieces)
		if c.Destination != "" && (!data.AllMessages || !script.spansTopics(func(p *trace.Payload) string { return p.Destination })) {
			data.MessageFilters = append(data.MessageFilters, "record.includes("+plainjson.Literal(c.Destination)+")")
		}
	}
	return to
}

// listOfLists is [trace.Candidate.ListAmong] for rows that are in several lists, as an API's operations are under their paths.
func listOfLists(c *trace.Candidate, peers []*likeness.PageText) (list int, share float64) {
	last := len(c.Path) - 1
	for i := last - 1; i >= 0 && len(peers) > 0 && c.Path[last].In.IsObject(); i-- {
		records := []gjson.Result{c.Path[i].In}
		for range last - i {
			var members []gjson.Result
			for _, record := range records[:min(len(records), trace.MaxMembers)] {
				for _, member := range record.ForEach {
					if member.Type == gjson.JSON {
						members = append(members, member)
					}
				}
			}
			records = members
		}
		left := slices.Clone(peers)
		for _, record := range records[:min(len(records), trace.MaxMembers)] {
			if v := likeness.ValueIn(c.Path[last:].Follow(record)); v != nil {
				left = slices.DeleteFunc(left, func(peer *likeness.PageText) bool { return peer.Match(v).Quality == 1 })
			}
		}
		if explained := 1 - float64(len(left))/float64(len(peers)); explained > share {
			list = i
			share = explained
		}
	}
	return list, share
}

// isRecord reports whether an object that holds rows is a record with some like parts: at least half of its members are plain values.
func isRecord(object gjson.Result) bool {
	plain := 0
	for _, member := range object.ForEach {
		if member.Type != gjson.JSON {
			plain++
		}
	}
	return 2*plain >= jsonpath.SizeOf(object)
}

// keyedRow returns JavaScript that makes a row of a member of an object, and the name that its key has there.
func keyedRow(object gjson.Result) (name, code string) {
	name = "key"
	for _, member := range object.ForEach {
		if !member.IsObject() {
			return "key", "{ key, value }"
		}
		for member.Get(name).Exists() {
			name = "_" + name
		}
	}
	return name, "{ " + strings.TrimPrefix(name+": key", "key: ") + ", ...value }"
}

// withoutErrorBodies is the capture as a script may use it, since a script throws at such a status.
func withoutErrorBodies(c trace.Capture) trace.Capture {
	c.Exchanges = slices.Clone(c.Exchanges)
	for i, e := range c.Exchanges {
		if e.IsError {
			bare := *e
			bare.Body = ""
			c.Exchanges[i] = &bare
		}
	}
	return c
}
