package main

import (
	"cmp"
	"fmt"
	"net/http"
	"strings"

	"github.com/spf13/cobra"
	"golang.org/x/net/http/httpguts"

	"glovebox/safety"
	"glovebox/safety/writes"
)

// requestFlags describe the request that `policy check` judges, as curl's do.
type requestFlags struct {
	method, data string
	headers      []string
}

func (f *requestFlags) addTo(command *cobra.Command) {
	command.Flags().StringVarP(&f.method, "method", "X", "", "the request's method, or WS for a socket; GET by default, and POST with --data")
	command.Flags().StringVarP(&f.data, "data", "d", "", "its body: a form, or JSON")
	command.Flags().StringArrayVarP(&f.headers, "header", "H", nil, "one of its headers, like 'Content-Type: text/plain'")
}

func (f *requestFlags) parse() (writes.Request, error) {
	request := writes.Request{Method: http.MethodGet, Header: http.Header{}, Body: []byte(f.data), Source: writes.FromFetch}
	if f.data != "" {
		request.Method = http.MethodPost
		request.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	}
	if strings.HasPrefix(f.data, "{") || strings.HasPrefix(f.data, "[") {
		request.Header.Set("Content-Type", "application/json")
	}
	request.Method = cmp.Or(strings.ToUpper(f.method), request.Method)
	if !httpguts.ValidHeaderFieldName(request.Method) {
		return request, fmt.Errorf("--method: got %q, want one such as POST", f.method)
	}
	if request.Method == safety.MethodSocket {
		request.Source = writes.FromSocket
	}
	for _, header := range f.headers {
		name, value, ok := strings.Cut(header, ":")
		if !ok {
			return request, fmt.Errorf("--header: got %q, want a name, a colon and a value", header)
		}
		request.Header.Set(name, strings.TrimSpace(value))
	}
	return request, nil
}

// decideRequest judges a request's address, and then its write if it is one. A ws: or wss: address is a socket's.
func decideRequest(policy *safety.Policy, request writes.Request) (safety.WriteMode, safety.Decision) {
	visit := policy.Visit(request.URL)
	if !visit.Allowed {
		return safety.DenyWrite, visit
	}
	if scheme, _, _ := strings.Cut(strings.ToLower(request.URL), ":"); scheme == "ws" || scheme == "wss" {
		request.Method = safety.MethodSocket
		request.Source = writes.FromSocket
	}
	write := writes.Of(policy, request)
	switch {
	case write == nil || !policy.GuardsWrites():
		return safety.AllowWrite, visit
	case write.IsAllowed():
		return safety.AllowWrite, safety.Decision{Allowed: true, Rule: write.Decision.Rule}
	}
	reason, rule, next := write.Explain()
	return write.Decision.Mode, safety.Decision{Rule: rule, Reason: reason, Next: next}
}
