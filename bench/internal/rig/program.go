package rig

import (
	"cmp"
	"encoding/base64"
	"io"
	"net/http"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"glovebox"
	"glovebox/internal/dev/must"
)

// A Caller requires an operation to succeed, and returns its result as text, or a picture as its base64.
type Caller func(b *testing.B, operation string, arguments any) string

// HTTPAPI starts a server on a free port, and calls its plain HTTP API.
func (h *Home) HTTPAPI() Caller {
	server, origin, token := h.listen()
	h.b.Cleanup(func() { must.Do(server.Stop()) })
	return func(b *testing.B, operation string, arguments any) string {
		request := must.Get(http.NewRequestWithContext(b.Context(), http.MethodPost, origin+"/api/"+operation, strings.NewReader(JSON(arguments))))
		request.Header.Set("Authorization", "Bearer "+token)
		response := must.Get(http.DefaultClient.Do(request))
		defer response.Body.Close()
		body := string(must.Get(io.ReadAll(response.Body)))
		if response.StatusCode >= http.StatusMultipleChoices {
			b.Fatalf("%s %.300s: %s %.2000s", operation, JSON(arguments), response.Status, body)
		}
		result := gjson.Parse(body)
		if strings.HasPrefix(body, `{"mime":`) {
			result = result.Get("base64")
		}
		return cmp.Or(result.Str, body)
	}
}

// GoAPI opens the home in this process.
func (h *Home) GoAPI() Caller {
	h.b.Setenv("GLOVEBOX_HOME", h.Dir)
	box := must.Get(glovebox.Open(""))
	h.b.Cleanup(box.Close)
	return func(b *testing.B, operation string, arguments any) string {
		reply, err := box.Call(b.Context(), operation, arguments)
		if err != nil {
			b.Fatalf("%s %.300s: %.2000v", operation, JSON(arguments), err)
		}
		if reply.Image != nil {
			return base64.StdEncoding.EncodeToString(reply.Image)
		}
		return reply.Text
	}
}
