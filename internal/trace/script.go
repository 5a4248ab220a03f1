package trace

import (
	"cmp"
	_ "embed"
	"errors"
	"slices"
	"strconv"
	"strings"
	"text/template"

	"github.com/tidwall/gjson"

	"glovebox/internal/base/lazy"
	"glovebox/internal/base/plainjson"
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

	source  *Source
	subject *subject
	want    gjson.Result // what it must give of the capture, unless it reads HTML
}

// templateData is the input of script.tmpl. Whatever a page wrote goes into the code as a literal.
type templateData struct {
	*request
	Method      string
	Headers     map[string]string
	Page        string // to load; empty if it has a credential
	NeedsChrome string
	Streams     bool
	Operation   string
	URLParts    []string // the parts of the address that tell its request from others like it

	Plain, Wrapped, CSV bool
	State               *embeddedState
	Table               string
	Rows, Fields        string // to extract from HTML

	Data           string // the list, or the record, below `data`
	IsList         bool   // Data is a list
	Keyed          bool   // in an object
	Type           string // of the records that belong to it, in a GraphQL client's cache of all types
	Paging         *paging
	MessageFilters []string // conditions on the messages that are like the source's
	AllMessages    bool     // each row, or each piece of the text, has a message of its own
}

// WriteScript returns the script for a source that Trace gave for the same element and capture.
// It fails if the page sent the value, or if the code would hold a credential.
func WriteScript(element *Element, capture Capture, source *Source) (*Script, error) {
	if source.Sent {
		return nil, errors.New("the page sent this value, so there is nothing to get")
	}
	if source.Header {
		return nil, errors.New("the value is in a header: fetch the URL, and read it from response.headers")
	}
	e := source.exchange
	c := source.found
	if c != nil && c.state != nil && c.state.Argument {
		return nil, errors.New("the state is in the midst of the page's code, under no name")
	}
	script := &Script{source: source, subject: newSubject(element, capture)}
	data := templateData{request: requestOf(e, 0), Method: e.Method, Headers: e.ownHeaders(), Streams: e.Streams, Operation: source.Operation}
	if isPublic(element.URL) {
		data.Page = element.URL
	}
	if e.Own {
		data.Headers = nil
	}
	var list path
	if c == nil {
		data.Table = tablePrefix(e.Body)
		data.Rows = cmp.Or(source.rows, source.Path)
		data.IsList = true
		data.Fields = script.subject.extractFields(source.rows != "")
	} else {
		data.Plain = c.plain
		data.Wrapped = c.wrapped
		data.State = c.state
		data.batch = c.batchIndex(max(1, len(Operations(e.URL, e.PostData))))
		data.CSV = c.csv
		list = script.chooseData(&data)
	}
	data.NeedsChrome = data.whyNotFetch()
	if data.State != nil && data.State.Live {
		data.NeedsChrome = "the state is code, which only the page may run"
	}
	if data.NeedsChrome != "" {
		data.Address, _, _ = strings.Cut(redact.MaskCredentials(e.URL), "?")
		data.Address, _, _ = strings.Cut(data.Address, "[") // before what is masked or redacted
		data.URLParts = publicParts(e.URL)
	} else if data.IsList && (c != nil || source.rows != "") {
		data.Paging = data.paging(list, capture.Exchanges)
	}
	var code strings.Builder
	if err := scriptTemplate.ExecuteTemplate(&code, "script", data); err != nil {
		return nil, err
	}
	script.Code = code.String()
	script.NeedsChrome = data.NeedsChrome
	if redact.HoldsWebToken(script.Code) || !isPublic(data.Data+" "+strings.Join(data.MessageFilters, " ")) {
		return nil, errors.New("the script would hold a credential")
	}
	return script, nil
}

// chooseData decides what the script returns: the list that the value is in, or else its record. It returns the path to that.
func (script *Script) chooseData(data *templateData) path {
	c := script.source.found
	list, share := c.listAmong(script.subject.peers)
	needsKeys := list >= 0 && list == len(c.path)-1 && c.path[list].in.IsObject() // bare values mean nothing without them
	inner := c.path.innermostList()
	if share < 0.5 || needsKeys {
		list = inner
		if inner == 0 && script.source.Kind == GraphQL { // a batch is no list
			list = -1
		}
	}
	if script.source.inPieces {
		list = -1
	}
	end := list
	if data.IsList = list >= 0; !data.IsList {
		end = max(0, len(c.path)-1)
	}
	to := c.path[:end]
	data.Data = to.format("data")
	script.want = to.follow(gjson.Parse(c.json))
	data.Keyed = data.IsList && script.want.IsObject()
	if data.Keyed {
		if data.Type = c.path[end : end+1].follow(script.want).Get("__typename").Str; data.Type != "" {
			script.want = script.want.Get("@values").Get("#(__typename==" + plainjson.Literal(data.Type) + ")#")
		}
	}
	if data.Streams {
		rows := data.IsList || script.subject.List != nil
		data.AllMessages = script.source.inPieces || rows && !data.IsList
		data.MessageFilters = script.messageFilters(rows && !script.source.inPieces)
		if c.destination != "" && (!data.AllMessages || !script.spansTopics(func(p *payload) string { return p.destination })) {
			data.MessageFilters = append(data.MessageFilters, "record.includes("+plainjson.Literal(c.destination)+")")
		}
	}
	return to
}

var topicField = lazy.Regexp(`(?i)^(type|event|channel|topic|stream|op|kind|action)$`)

// messageFilters returns JavaScript conditions that tell messages like the source's from the others on its connection.
func (script *Script) messageFilters(anyRecord bool) []string {
	c := script.source.found
	var conditions []string
	for i, s := range c.path {
		if anyRecord && c.path.selectsRecord(i) {
			return append(conditions, c.path[:i].format("data")+" != null")
		}
		for key, member := range s.firstMembers {
			v := valueIn(member)
			if v == nil || v.isNumber || key.String() == s.key.String() || len(v.raw) > 40 {
				continue
			}
			field := append(c.path[:i:i], step{in: s.in, key: key})
			names := !anyRecord && slices.ContainsFunc(script.subject.neighbours, func(n neighbour) bool { return n.text == v.text })
			topicOf := func(p *payload) string { return field.follow(gjson.Parse(p.json)).Str }
			topic := topicField().MatchString(key.Str) && (!anyRecord || !script.spansTopics(topicOf))
			event := i == 0 && s.in.IsArray() && (len(c.path) > 1 || c.wrapped && key.Num == 0)
			if names || topic || event {
				conditions = append(conditions, field.format("data")+" === "+plainjson.Literal(v.raw))
			}
		}
	}
	return append(conditions, c.path.format("data")+" != null")
}

// spansTopics reports whether the page's rows come under other topics than the source's own.
func (script *Script) spansTopics(topicOf func(*payload) string) bool {
	c := script.source.found
	own := topicOf(c.payload)
	return c.isNamedIn(normalise(own)) || slices.ContainsFunc(c.nearby(), func(other *payload) bool {
		v := valueIn(c.path.follow(gjson.Parse(other.json)))
		return v != nil && topicOf(other) != own && slices.ContainsFunc(script.subject.peers, func(peer *pageText) bool { return peer.match(v).quality == 1 })
	})
}

// isNamedIn reports whether a topic is for the candidate's record alone, as "ethusd@ticker" is.
func (c *candidate) isNamedIn(topic string) bool {
	return slices.ContainsFunc(c.relatives(), func(r relative) bool {
		return r.sibling && r.text != topic && indexWord(topic, r.text) >= 0
	})
}

// extractFields returns the fields for extract, as JavaScript: the value, and the rest of its row.
func (s *subject) extractFields(inRows bool) string {
	own := ""
	if inRows {
		own = s.List.Field
	}
	value := `{ xpath: "." }`
	if s.Attribute != "" {
		value = plainjson.Literal(own + "@" + s.Attribute)
	} else if own != "" {
		value = plainjson.Literal(own)
	}
	members := []string{"value: " + value}
	taken := map[string]int{"value": 1}
	for i := 0; inRows && i < len(s.List.Fields); i++ {
		if field := s.List.Fields[i]; field.Selector != own {
			if taken[field.Name]++; taken[field.Name] > 1 {
				field.Name += strconv.Itoa(taken[field.Name])
			}
			members = append(members, plainjson.Literal(field.Name)+": "+plainjson.Literal(field.Selector))
		}
	}
	return "{ " + strings.Join(members, ", ") + " }"
}
