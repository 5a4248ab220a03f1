// Package api serves the catalogue as plain HTTP and JSON, for programs that do not speak MCP.
// It knows no token: its server says who is calling.
package api

import (
	"context"
	"errors"
	"io"
	"net/http"
	"strings"
	"sync"

	"github.com/dustin/go-humanize"

	"glovebox"
	"glovebox/hostfuncs"
	"glovebox/internal/presence"
	"glovebox/runtime/fault"
)

// Prefix starts the path of every route but the description's.
const Prefix = "/api/"

// API serves one Glovebox. It is safe for concurrent use.
type API struct {
	Glovebox *glovebox.Glovebox
	// Caller says who has sent a request that Handler is given.
	Caller func(context.Context) hostfuncs.Caller
	// MaxRequestBytes bounds the arguments of one call.
	MaxRequestBytes int64
	// Life ends when the server stops, and with it the calls that outlast their connections.
	Life context.Context

	keyedCalls sync.RWMutex // each holds it for reading
}

// Wait returns, once Life has ended, when each call with a key has stored its answer. Call it before the database closes.
func (a *API) Wait() {
	a.keyedCalls.Lock()
	defer a.keyedCalls.Unlock()
}

// Handler answers every path under Prefix.
func (a *API) Handler() http.Handler {
	routes := http.NewServeMux()
	routes.Handle("POST "+Prefix+"{operation}", failable(a.call))
	routes.Handle("GET "+Prefix+"runs/{run_id}/rows", failable(a.rows))
	routes.Handle("GET "+Prefix+"artifacts/{name}", failable(a.artifact))
	routes.HandleFunc(Prefix, noRoute)
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		// What is served may be a page's own text or file, which a browser must never run under this origin.
		w.Header().Set("X-Content-Type-Options", "nosniff")
		w.Header().Set("Content-Security-Policy", "sandbox; default-src 'none'")
		w.Header().Set("Cache-Control", "no-store")
		routes.ServeHTTP(w, r)
	})
}

// callerOf names a caller by its User-Agent.
func (a *API) callerOf(r *http.Request) hostfuncs.Caller {
	caller := a.Caller(r.Context())
	caller.Identity = presence.Identity{Door: "HTTP API", Name: r.UserAgent()}
	return caller
}

// failable is a handler that has written nothing if it returns an error.
type failable func(http.ResponseWriter, *http.Request) error

func (f failable) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if err := f(w, r); err != nil {
		failure(fault.From(err)).send(w)
	}
}

func noRoute(w http.ResponseWriter, r *http.Request) {
	status := http.StatusNotFound
	code := fault.NotFound
	if !strings.Contains(strings.TrimPrefix(r.URL.Path, Prefix), "/") && r.Method != http.MethodPost {
		w.Header().Set("Allow", http.MethodPost)
		status = http.StatusMethodNotAllowed
		code = fault.Invalid
	}
	Refuse(w, status, fault.New(code, "the API has no %.20s %.80q", r.Method, r.URL.Path).
		Try("POST an operation's arguments, as JSON, to /api/OPERATION. GET /openapi.json lists the routes."))
}

func (a *API) call(w http.ResponseWriter, r *http.Request) error {
	args, err := a.readArguments(w, r)
	if err != nil {
		return err
	}
	c := call{api: a, caller: a.callerOf(r), operation: r.PathValue("operation"), args: args}
	if len(r.Header.Values(keyHeader)) == 0 {
		c.perform(r.Context()).send(w)
		return nil
	}
	answer, err := c.performOnce(r.Context(), r.Header.Get(keyHeader))
	if err == nil {
		answer.send(w)
	}
	return err
}

// readArguments refuses a query string, since an argument that is ignored would give a wrong result.
func (a *API) readArguments(w http.ResponseWriter, r *http.Request) ([]byte, error) {
	if r.URL.RawQuery != "" {
		return nil, fault.New(fault.Invalid, "an operation takes no query string").Try("Send its arguments in the body, as a JSON object.")
	}
	tooLarge := fault.New(fault.TooLarge, "the request is over %s", humanize.IBytes(uint64(a.MaxRequestBytes))).Try("Send less in one call.")
	if r.ContentLength > a.MaxRequestBytes {
		return nil, tooLarge
	}
	args, err := io.ReadAll(http.MaxBytesReader(w, r.Body, a.MaxRequestBytes))
	if _, over := errors.AsType[*http.MaxBytesError](err); over {
		return nil, tooLarge
	} else if err != nil {
		return nil, fault.New(fault.Invalid, "cannot read the request: %v", err).Try("Send it again.")
	}
	return args, nil
}

// call is one request for an operation.
type call struct {
	api       *API
	caller    hostfuncs.Caller
	operation string
	args      []byte
}

func (c call) perform(ctx context.Context) answer {
	return answerOf(c.api.Glovebox.Parts().Dispatcher.CallForData(ctx, c.caller, c.operation, c.args))
}
