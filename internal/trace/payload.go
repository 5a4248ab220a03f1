package trace

import (
	"encoding/csv"
	"net/url"
	"strings"

	"github.com/tidwall/gjson"

	"glovebox/internal/base/lazy"
	"glovebox/internal/base/plainjson"
)

// Payload is JSON that the page was given, or sent.
type Payload struct {
	kind     string
	Exchange *Exchange
	JSON     string
	Wrapped  bool           // the JSON has something around it
	Plain    bool           // it was text, and is here as one JSON string
	CSV      bool           // it was a table, and is here as a list of objects
	State    *EmbeddedState // if it is embedded in the page
	Message  int            // its place among the exchange's
	sent     bool

	Destination string // STOMP's header that names the topic, with the line breaks around it
}

// wrapping is what goes before JSON: a guard against inclusion as a script, a JSONP call, Socket.IO's number, or STOMP's headers.
var wrapping = lazy.Regexp(`^(?:\)\]\}',?|while ?\(1\);|for ?\(;;\);|(?:/\*\*/ ?)?[\w$.]+\(|\d+(?:/[\w/-]+,)?|MESSAGE\n(?:.+\n)*\n)\s*[\[{]`)

var destinationHeader = lazy.Regexp(`\ndestination:.*\n`)

const (
	maxPlainTextBytes = 1 << 20
	maxWrappingBytes  = 500
	maxNearby         = 16 // messages on each side
)

// payloadOf returns nil for text that is neither JSON nor of a moderate size.
func payloadOf(kind string, e *Exchange, text string) *Payload {
	p := &Payload{kind: kind, Exchange: e, JSON: strings.TrimSpace(strings.TrimPrefix(text, "\ufeff"))}
	switch before := wrapping().FindString(p.JSON[:min(len(p.JSON), maxWrappingBytes)]); {
	case p.JSON == "":
		return nil
	case p.JSON[0] == '{' || p.JSON[0] == '[':
	case before != "":
		p.JSON = strings.TrimRight(p.JSON[len(before)-1:], "); \n\x00")
		p.Wrapped = true
		p.Destination = destinationHeader().FindString(before)
	case len(p.JSON) <= maxPlainTextBytes:
		p.JSON = plainjson.Literal(p.JSON)
		p.Plain = true
	default:
		return nil
	}
	return p
}

// decode returns the JSON in a capture, and the HTML sources that hold the element as it is shown.
func (s *Subject) decode(capture Capture, options Options) (payloads []*Payload, markup []*Source) {
	if options.Received {
		for _, p := range PartsOf(capture.Exchanges...) {
			own, found := s.decodePart(p, capture.Global)
			payloads = append(payloads, own...)
			markup = append(markup, found...)
		}
	}
	for _, e := range capture.Exchanges {
		if !options.Sent || e.Own {
			continue
		}
		_, query, _ := strings.Cut(e.URL, "?")
		sent := []string{asJSON(e.PostData), asJSON(query)}
		for _, m := range e.Messages {
			if m.Sent {
				sent = append(sent, recordsIn(m.Data)...)
			}
		}
		for _, p := range e.payloadsOf(0, sent...) {
			p.sent = true
			payloads = append(payloads, p)
		}
	}
	return payloads, markup
}

// decodePart is decode for one body or message that the page received.
func (s *Subject) decodePart(p *Part, global func(string) string) (payloads []*Payload, markup []*Source) {
	switch e := p.Exchange; {
	case p.Header != "":
		return nil, nil
	case e.Streams:
		return e.payloadsOf(p.message, recordsIn(p.Text)...), nil
	case e.Own || strings.HasPrefix(strings.TrimSpace(p.Text), "<"):
		return s.searchHTML(p, global)
	case e.hasType("text/x-component"):
		return flightRows(REST, e, p.Text), nil
	case e.hasType("text/csv"):
		return []*Payload{{kind: REST, Exchange: e, JSON: csvAsJSON(p.Text), CSV: true}}, nil
	default:
		return e.payloadsOf(0, p.Text), nil
	}
}

// payloadsOf returns those of the records that are JSON or text.
func (e *Exchange) payloadsOf(message int, records ...string) (payloads []*Payload) {
	kind := REST
	if e.Type == "websocket" {
		kind = WebSocket
	} else if e.Streams {
		kind = Stream
	}
	for _, record := range records {
		if p := payloadOf(kind, e, record); p != nil {
			p.Message = message
			payloads = append(payloads, p)
		}
	}
	return payloads
}

// recordsIn splits a message that holds several, as those of SockJS and SignalR do. script.tmpl does the same.
func recordsIn(message string) (records []string) {
	if !strings.HasPrefix(message, `a["`) {
		return strings.Split(message, "\x1e")
	}
	for _, record := range gjson.Parse(message[1:]).ForEach {
		records = append(records, record.Str)
	}
	return records
}

// Nearby returns the records that were received next to a message's, which may hold the rows next to its row.
func (p *Payload) Nearby() (records []*Payload) {
	messages := p.Exchange.Messages
	for i := max(0, p.Message-maxNearby); i < min(len(messages), p.Message+maxNearby); i++ {
		if !messages[i].Sent {
			records = append(records, p.Exchange.payloadsOf(i, recordsIn(messages[i].Data)...)...)
		}
	}
	return records
}

func (e *Exchange) hasType(mediaType string) bool {
	return strings.HasPrefix(e.ResponseHeaders["content-type"], mediaType)
}

// csvAsJSON names each row's cells by the first row, and leaves out any that have no name. script.tmpl does the same.
func csvAsJSON(text string) string {
	table := csv.NewReader(strings.NewReader(strings.TrimPrefix(text, "\ufeff")))
	table.FieldsPerRecord = -1
	table.LazyQuotes = true
	names, _ := table.Read() // without a first row there are no others
	var rows []string
	size := 0
	for cells, err := table.Read(); err == nil && size <= maxExpandedSize(text); cells, err = table.Read() {
		cells = cells[:min(len(cells), len(names))]
		for i, cell := range cells {
			cells[i] = plainjson.Literal(names[i]) + ":" + plainjson.Literal(cell)
			size += len(cells[i])
		}
		rows = append(rows, "{"+strings.Join(cells, ",")+"}")
	}
	return "[" + strings.Join(rows, ",") + "]"
}

// maxExpandedSize bounds the JSON that is made from a table, since that repeats the names in every row.
func maxExpandedSize(table string) int { return min(16<<20, 64*len(table)) }

// asJSON gives a form or a query as an object.
func asJSON(text string) string {
	form, err := url.ParseQuery(text)
	if text == "" || err != nil || gjson.Valid(text) {
		return text
	}
	fields := map[string]string{}
	for name := range form {
		fields[name] = form.Get(name)
	}
	return plainjson.Literal(fields)
}
