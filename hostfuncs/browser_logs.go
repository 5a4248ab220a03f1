package hostfuncs

import (
	"cmp"
	"context"
	"encoding/base64"
	"slices"
	"strings"
	"unicode/utf8"

	"glovebox/internal/base/plainjson"
	"glovebox/internal/browser"
	"glovebox/internal/browser/console"
	"glovebox/internal/browser/netlog"
	"glovebox/internal/document/forms"
	"glovebox/internal/trace"
	"glovebox/runtime/fault"
)

func init() {
	declare(Operation{
		Name:        "browser_console",
		Description: "List the tab's console messages and uncaught errors, oldest first.",
		Details:     "Returns `{entries, total, next, dropped}`: give `next` as `cursor` for more. A tab keeps its last 2,000.",
		Guests:      true, PageText: true,
	}, listConsole)
	declare(Operation{
		Name:        "browser_network",
		Description: "List the tab's requests, or with id give one's headers, bodies and messages.",
		Details: "The list is `{entries, total, next, dropped}`: give `next` as `cursor` for more. A tab keeps its last 1,000. " +
			"One request has its response in `body` or `body_base64`, and its operations in `graphql`. " +
			"A WebSocket or an event stream has `messages`, a list like the first, which `find`, `direction` and `cursor` then apply to. Below the permission full, credentials are masked.",
		Guests: true, PageText: true,
	}, network)
	declare(Operation{
		Name:        "browser_downloads",
		Description: "List the session's downloads and their artifacts, once those under way have ended.",
		Guests:      true, PageText: true,
	}, func(ctx context.Context, c *call, args inSession) (any, error) {
		browserContext, err := browserOf(c, args.Session)
		if err != nil {
			return nil, err
		}
		return browserContext.Downloads(ctx, args.timeout(navigationTimeout)), nil
	})
}

type logArgs struct {
	Find   string `json:"find,omitempty" jsonschema:"Only entries that hold this text"`
	Cursor uint32 `json:"cursor,omitempty"`
}

// matches searches what the agent would be shown, so that no search can spell out a secret.
func (a logArgs) matches(c *call, text string) bool {
	return a.Find == "" || strings.Contains(strings.ToLower(c.redactor().RedactString(text)), strings.ToLower(a.Find))
}

type logPart[T any] struct {
	Entries []T `json:"entries"`
	Total   int `json:"total"`
	Next    int `json:"next,omitempty"`
	Dropped int `json:"dropped,omitempty"` // older entries that the tab no longer has
}

// partOf is as many entries from the cursor on as fit an agent's reply, or for a guest all of them.
func partOf[T any](c *call, entries []T, cursor uint32, dropped int) logPart[T] {
	return partWithin(c.budget(), c, entries, cursor, dropped)
}

func partWithin[T any](budget int, c *call, entries []T, cursor uint32, dropped int) logPart[T] {
	start := min(int(cursor), len(entries))
	part := logPart[T]{Entries: append([]T{}, entries[start:]...), Total: len(entries), Dropped: dropped}
	if c.run != nil {
		return part
	}
	size := 0
	for i, entry := range part.Entries {
		size += len(plainjson.Must(entry)) + 1
		if size > budget && i > 0 {
			part.Entries = part.Entries[:i]
			part.Next = start + i
			break
		}
	}
	return part
}

type consoleArgs struct {
	Errors bool `json:"errors,omitempty" jsonschema:"Only errors"`
	Clear  bool `json:"clear,omitempty" jsonschema:"Empty the log afterwards"`
	logArgs
	inTab
}

func listConsole(ctx context.Context, c *call, args consoleArgs) (any, error) {
	tab, err := findTab(ctx, c, args.inTab, targetTimeout)
	if err != nil {
		return nil, err
	}
	messages, dropped, err := tab.Console(ctx, args.Clear)
	messages = slices.DeleteFunc(messages, func(m console.Message) bool {
		return args.Errors && !strings.HasSuffix(m.Level, "error") || !args.matches(c, m.Text)
	})
	return partOf(c, messages, args.Cursor, dropped), err
}

type networkArgs struct {
	ID        int    `json:"id,omitempty"`
	Type      string `json:"type,omitempty" jsonschema:"Only this type, such as document, xhr, fetch, websocket or eventsource; or graphql or stream"`
	Method    string `json:"method,omitempty"`
	Operation string `json:"operation,omitempty" jsonschema:"Only GraphQL requests with an operation of this name"`
	Direction string `json:"direction,omitempty" enum:"received,sent,both" jsonschema:"Which of a WebSocket's messages; both by default"`
	Failed    bool   `json:"failed,omitempty" jsonschema:"Only those that failed or have a status of 400 or more"`
	logArgs
	inTab
}

type requestDetails struct {
	*netlog.Request
	Body       string                   `json:"body,omitempty"`
	BodyBase64 string                   `json:"body_base64,omitempty"`
	NoBody     string                   `json:"no_body,omitempty"` // why not
	GraphQL    []trace.Operation        `json:"graphql,omitempty"`
	Messages   *logPart[netlog.Message] `json:"messages,omitempty"`
}

func network(ctx context.Context, c *call, args networkArgs) (any, error) {
	tab, err := findTab(ctx, c, args.inTab, targetTimeout)
	if err != nil {
		return nil, err
	}
	if args.ID != 0 {
		return inspectRequest(ctx, c, tab, args)
	}
	requests, dropped, err := tab.Requests(ctx)
	var listed []listedRequest
	for _, r := range requests {
		entry := listedRequest{Request: r}
		for _, operation := range trace.Operations(r.URL, r.PostData) {
			entry.Operations = append(entry.Operations, cmp.Or(operation.Name, "(unnamed)"))
		}
		if r.URL = tab.MaskText(r.URL); args.wants(entry) && args.matches(c, r.URL) {
			r.RequestHeaders = nil
			r.ResponseHeaders = nil
			r.PostData = ""
			r.StatusText = ""
			listed = append(listed, entry)
		}
	}
	return partOf(c, listed, args.Cursor, dropped), err
}

type listedRequest struct {
	*netlog.Request
	Operations []string `json:"operations,omitempty"` // of GraphQL
}

func (a networkArgs) wants(r listedRequest) bool {
	switch {
	case a.Failed && r.Failure == "" && r.Status < 400,
		a.Method != "" && !strings.EqualFold(a.Method, r.Method),
		a.Operation != "" && !slices.Contains(r.Operations, a.Operation):
		return false
	case a.Type == "" || a.Type == r.Type:
		return true
	case a.Type == "graphql":
		return r.Operations != nil
	}
	return a.Type == "stream" && r.Streams() && r.Type != "websocket"
}

func inspectRequest(ctx context.Context, c *call, tab browser.Tab, args networkArgs) (any, error) {
	request, body, err := tab.Exchange(ctx, args.ID)
	if request == nil {
		return nil, err
	}
	request = tab.Masked(request)
	details := requestDetails{Request: request, GraphQL: trace.Operations(request.URL, request.PostData)}
	if request.Streams() {
		messages := tab.Messages(ctx, request)
		dropped := max(0, request.MessageCount-len(messages))
		messages = slices.DeleteFunc(messages, func(m netlog.Message) bool {
			return args.Direction == "sent" && !m.Sent || args.Direction == "received" && m.Sent || !args.matches(c, m.Data)
		})
		details.Messages = new(partWithin(c.budget()-len(plainjson.Must(details)), c, messages, args.Cursor, dropped))
	}
	switch {
	case err != nil:
		details.NoBody = fault.From(err).Message
	case !utf8.Valid(body):
		details.BodyBase64 = base64.StdEncoding.EncodeToString(body)
	case strings.Contains(request.ResponseHeaders["content-type"], "html"):
		details.Body = tab.MaskText(string(forms.WithoutProtectedValues(body)))
	default:
		details.Body = tab.MaskText(string(body))
	}
	return details, nil
}
