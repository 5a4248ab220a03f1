package trace

import (
	"net/url"
	"strings"

	"github.com/tidwall/gjson"

	"glovebox/internal/lazy"
	"glovebox/internal/plainjson"
)

// payload is JSON that the page was given, or sent.
type payload struct {
	kind     string
	exchange *Exchange
	json     string
	wrapped  bool   // the JSON has something around it
	plain    bool   // it was text, and is here as one JSON string
	state    *state // if it is embedded in the page
	message  int    // its place among the exchange's
	sent     bool
}

// wrapping is what goes before JSON: a guard against inclusion as a script, a JSONP call, or Socket.IO's number.
var wrapping = lazy.Regexp(`^(?:\)\]\}',?|while ?\(1\);|for ?\(;;\);|(?:/\*\*/ ?)?[\w$.]+\(|\d+(?:/[\w/-]+,)?)\s*[\[{]`)

const (
	longestPlainText = 2000
	recordSeparator  = "\x1e" // between the records of one message, as in SignalR
)

// payloadOf is nil for text that is neither JSON nor short.
func payloadOf(kind string, e *Exchange, text string) *payload {
	p := &payload{kind: kind, exchange: e, json: strings.TrimSpace(strings.TrimPrefix(text, "\ufeff"))}
	switch before := wrapping().FindString(p.json[:min(len(p.json), 100)]); {
	case p.json == "":
		return nil
	case p.json[0] == '{' || p.json[0] == '[':
	case before != "":
		p.json, p.wrapped = strings.TrimRight(p.json[len(before)-1:], "); \n"), true
	case len(p.json) <= longestPlainText:
		p.json, p.plain = plainjson.Literal(p.json), true
	default:
		return nil
	}
	return p
}

// open takes a capture apart into JSON, and the HTML that holds the element as it is shown.
func (s *subject) open(capture Capture, options Options) (payloads []*payload, markup []*Source) {
	add := func(p *payload, message int, sent bool) {
		if p != nil && (sent && options.Sent || !sent && options.Received) {
			p.message, p.sent = message, sent
			payloads = append(payloads, p)
		}
	}
	for _, e := range capture.Exchanges {
		kind := REST
		if e.Type == "websocket" {
			kind = WebSocket
		} else if e.Streams {
			kind = Stream
		}
		for i, m := range e.Messages {
			for record := range strings.SplitSeq(m.Data, recordSeparator) {
				add(payloadOf(kind, e, record), i, m.Sent)
			}
		}
		if options.Sent && !e.Own {
			_, query, _ := strings.Cut(e.URL, "?")
			add(payloadOf(kind, e, asJSON(e.PostData)), 0, true)
			add(payloadOf(kind, e, asJSON(query)), 0, true)
		}
		switch {
		case !options.Received:
		case e.Own || strings.HasPrefix(strings.TrimSpace(e.Body), "<"):
			states, found := s.openMarkup(e, capture.Global)
			payloads, markup = append(payloads, states...), append(markup, found...)
		default:
			add(payloadOf(kind, e, e.Body), 0, false)
		}
	}
	return payloads, markup
}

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
