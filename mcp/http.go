package mcp

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"log"
	"net"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/mark3labs/mcp-go/server"

	"glovebox/internal/api"
	"glovebox/internal/store"
	"glovebox/runtime/fault"
	"glovebox/safety/egress"
)

const (
	maxRequestBytes = 96 << 20 // room for the largest module, in base64
	clientIdleTTL   = 24 * time.Hour
	minOpenToken    = 16 // bytes in a token that a network can guess at
)

// HTTPOptions say where and to whom a server answers.
type HTTPOptions struct {
	Address string   // [HOST:]PORT; without a host, loopback
	Tokens  []string // each is one client
	Clients []string // the name of each token's client
	Hosts   []string // names that clients may use, beside localhost and addresses
}

// Listener is a bound port that no session can connect to.
type Listener struct {
	// GeneratedToken is set if the options had no token. Show it to the user.
	GeneratedToken string
	// Site, if set, answers every other path. It must ask for a token itself.
	Site http.Handler

	socket  net.Listener
	auth    authenticator
	release func()
}

// Listen binds the port. A token is generated for loopback only, so that
// nothing is opened to a network by one flag alone.
func Listen(options HTTPOptions) (*Listener, error) {
	host := ""
	port := options.Address
	if i := strings.LastIndexByte(port, ':'); i >= 0 {
		host = port[:i]
		port = port[i+1:]
	}
	address, err := net.ResolveTCPAddr("tcp", cmp.Or(host, "127.0.0.1")+":"+port)
	if err != nil {
		return nil, cannotListen(options.Address, err)
	}
	l := &Listener{auth: authenticator{tokens: options.Tokens, clients: options.Clients, hosts: append([]string{"localhost", host}, options.Hosts...)}}
	guessable := len(options.Tokens) == 0 || slices.ContainsFunc(options.Tokens, func(token string) bool { return len(token) < minOpenToken })
	if guessable && !address.IP.IsLoopback() {
		return nil, fault.New(fault.Invalid, "%s is not a loopback address, so it needs a token of at least %d characters", options.Address, minOpenToken).
			Try("Set GLOVEBOX_TOKEN to a long random value.")
	}
	if len(options.Tokens) == 0 {
		l.GeneratedToken = rand.Text()
		l.auth.tokens = []string{l.GeneratedToken}
		l.auth.clients = []string{store.HTTPOwner(1)}
	}
	if l.socket, err = net.ListenTCP("tcp", address); err != nil {
		return nil, cannotListen(options.Address, err)
	}
	l.release = egress.Reserve(l.socket.Addr().(*net.TCPAddr).AddrPort())
	return l, nil
}

func cannotListen(address string, err error) error {
	return fault.New(fault.Invalid, "cannot listen on %q: %v", address, err).Try("Give --http a free port, like 127.0.0.1:8931.")
}

// URL returns the address of the MCP endpoint.
func (l *Listener) URL() string { return l.Origin() + "/mcp" }

// Origin returns the server's address, with no path.
func (l *Listener) Origin() string { return "http://" + l.socket.Addr().String() }

// ServeHTTPOn serves MCP, the plain API, probes and metrics until ctx ends, and closes l.
func (s *Server) ServeHTTPOn(ctx context.Context, l *Listener) error {
	defer l.release()
	streamable := server.NewStreamableHTTPServer(s.protocol,
		server.WithDisableLocalhostProtection(true), // refusePages checks Host, for every path
		server.WithMaxRequestBodyBytes(maxRequestBytes),
		server.WithSessionIdleTTL(clientIdleTTL),
		server.WithSessionOwner(func(r *http.Request) string { return callerOf(r.Context()).Client }),
	)
	defer func() { _ = streamable.Shutdown(context.WithoutCancel(ctx)) }()

	routes := http.NewServeMux()
	routes.Handle("/mcp", l.auth.requireToken(streamable))
	plain := &api.API{Glovebox: s.box, Caller: bearerOf, MaxRequestBytes: maxRequestBytes, Life: ctx}
	defer plain.Wait()
	routes.Handle(api.Prefix, l.auth.requireToken(plain.Handler()))
	routes.HandleFunc("GET /openapi.json", plain.Describe)
	routes.Handle("GET /metrics", l.auth.requireToken(metrics{box: s.box, operator: l.auth.clients[0]}))
	routes.HandleFunc("GET /health", answerHealth)
	routes.HandleFunc("GET /ready", s.answerReadiness)
	if l.Site != nil {
		routes.Handle("/", l.Site)
	}
	web := &http.Server{
		Handler:           l.auth.refusePages(routes),
		BaseContext:       func(net.Listener) context.Context { return ctx },
		ReadHeaderTimeout: 10 * time.Second,
		IdleTimeout:       5 * time.Minute,
		ErrorLog:          log.New(s.box.Parts().Log, "", 0),
	}
	defer context.AfterFunc(ctx, func() { web.Close() })()
	if err := web.Serve(l.socket); !errors.Is(err, http.ErrServerClosed) {
		return err
	}
	return nil
}
