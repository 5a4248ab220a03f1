package netlog

import (
	"context"
	"strings"
	"sync"
	"time"

	"github.com/go-rod/rod/lib/proto"
)

// The limits of a session's [Messages].
const (
	maxMessages     = 5000
	maxTotalBytes   = 16 << 20
	maxMessageBytes = 1 << 20
)

// Message is a WebSocket's frame or a stream's event.
type Message struct {
	Sent   bool      `json:"sent,omitempty"`
	Time   time.Time `json:"time,omitzero"`
	Event  string    `json:"event,omitempty"`
	Data   string    `json:"data"`
	Binary bool      `json:"binary,omitempty"` // Data is base64
	Cut    bool      `json:"cut,omitempty"`
	// Ending is the line break after a stream's line. The last may have none.
	Ending string `json:"-"`

	requestID int
}

func (m Message) size() int { return len(m.Event) + len(m.Data) }

// Messages holds the latest messages of a session's sockets, since Chrome keeps none.
// The zero value is ready, and safe for concurrent use.
type Messages struct {
	mu      sync.Mutex
	entries []Message
	bytes   int
}

// Add keeps a message of a request. A long one is redacted and then cut, since a secret that is cut in two would not be found later.
func (s *Messages) Add(requestID int, m Message, redact func(string) string) {
	if len(m.Data) > maxMessageBytes {
		data := redact(m.Data)
		m.Data = strings.Clone(data[:min(len(data), maxMessageBytes)])
		m.Cut = true
	}
	m.requestID = requestID
	m.Time = time.Now()

	s.mu.Lock()
	defer s.mu.Unlock()
	s.entries = append(s.entries, m)
	s.bytes += m.size()
	for len(s.entries) > maxMessages || s.bytes > maxTotalBytes {
		s.bytes -= s.entries[0].size()
		s.entries[0] = Message{}
		s.entries = s.entries[1:]
	}
}

// Of returns what is still held of a request's messages, oldest first and not masked.
// Those of a stream that the page reads with fetch come from Chrome.
func (s *Messages) Of(ctx context.Context, r *Request) (messages []Message) {
	if r.Target == nil {
		return nil
	}
	if !r.isSocket() {
		return splitStream(r.streamSoFar(ctx), strings.Contains(r.contentType(), "ndjson"))
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, m := range s.entries {
		if m.requestID == r.ID {
			messages = append(messages, m)
		}
	}
	return messages
}

func (r *Request) streamSoFar(ctx context.Context) string {
	var open struct{ BufferedData []byte }
	if r.Target.AskAboutRequest(ctx, proto.NetworkStreamResourceContent{RequestID: r.ChromeID}, &open) == nil {
		return string(open.BufferedData)
	}
	whole, _ := r.Body(ctx) // a stream that Chrome has dropped has no messages
	return string(whole)
}

// splitStream reads server-sent events, or a message on each line.
func splitStream(text string, byLine bool) (messages []Message) {
	var event string
	var data []string
	for whole := range strings.Lines(text) {
		line := strings.TrimRight(whole, "\r\n")
		field, value, _ := strings.Cut(line, ":")
		value = strings.TrimPrefix(value, " ")
		switch {
		case byLine && line != "":
			messages = append(messages, Message{Data: line, Ending: whole[len(line):]})
		case line == "" && data != nil:
			messages = append(messages, Message{Event: event, Data: strings.Join(data, "\n")})
			event = ""
			data = nil
		case field == "event":
			event = value
		case field == "data":
			data = append(data, value)
		}
	}
	return messages
}
