package mcp

import (
	"bufio"
	"io"
	"sync"

	protocol "github.com/mark3labs/mcp-go/mcp"
	"github.com/tidwall/gjson"
)

// cancelFilter stands between a stdio client and mcp-go, and drops the answer
// to each request that the client has cancelled. The protocol forbids that
// answer, and mcp-go has no way to withhold it. One goroutine may read while
// another writes.
type cancelFilter struct {
	in     *bufio.Reader
	unread []byte // the rest of the line that is being read
	out    io.Writer

	mu        sync.Mutex
	cancelled map[requestID]bool // has each request that is yet to be answered
}

// requestID tells the number 7 from the string "7".
type requestID struct {
	kind gjson.Type
	text string
}

func requestIDAt(message []byte, path string) requestID {
	id := gjson.GetBytes(message, path)
	return requestID{id.Type, id.String()}
}

func newCancelFilter(in io.Reader, out io.Writer) *cancelFilter {
	return &cancelFilter{in: bufio.NewReader(in), out: out, cancelled: map[requestID]bool{}}
}

// Read passes on the client's messages, each after it has been noted.
func (f *cancelFilter) Read(into []byte) (int, error) {
	if len(f.unread) == 0 {
		line, err := f.in.ReadBytes('\n')
		if len(line) == 0 {
			return 0, err
		}
		f.note(line)
		f.unread = line
	}
	n := copy(into, f.unread)
	f.unread = f.unread[n:]
	return n, nil
}

func (f *cancelFilter) note(message []byte) {
	method := gjson.GetBytes(message, "method").Str
	f.mu.Lock()
	defer f.mu.Unlock()
	if method == string(protocol.MethodNotificationCancelled) {
		id := requestIDAt(message, "params.requestId")
		if _, pending := f.cancelled[id]; pending {
			f.cancelled[id] = true
		}
	} else if id := requestIDAt(message, "id"); method != "" && id.kind != gjson.Null {
		f.cancelled[id] = false
	}
}

// headBytes is the start of a message, in which mcp-go has written its method if it has one.
const headBytes = 200

// Write takes one whole message, which is how mcp-go writes.
func (f *cancelFilter) Write(message []byte) (int, error) {
	if gjson.GetBytes(message[:min(len(message), headBytes)], "method").Exists() { // the server's own requests have ids of their own
		return f.out.Write(message)
	}
	id := requestIDAt(message, "id")
	f.mu.Lock()
	cancelled := f.cancelled[id]
	delete(f.cancelled, id)
	f.mu.Unlock()
	if cancelled {
		return len(message), nil
	}
	return f.out.Write(message)
}
