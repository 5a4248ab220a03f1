// Package fetch is guarded HTTP without a browser: every hop of a request is
// checked against the policy, rate-limited, and offered to the session's
// interceptors and cache. Responses are read whole, within bounds on memory.
package fetch

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"net/http"
	"strings"
	"time"

	"glovebox/internal/web/intercept"
	"glovebox/runtime/fault"
	"glovebox/safety"
	"glovebox/safety/egress"
	"glovebox/safety/writes"
)

const (
	defaultTimeout = 30 * time.Second
	maxRedirects   = 20 // the Fetch standard's
)

// A Client makes one session's requests. It is safe for concurrent use.
type Client struct {
	Cache  Cache
	Budget *Budget // for consumers that never wait for a guest

	interceptors *intercept.Set
	cookies      sessionCookies
	connections  connections
}

// NewClient returns a client that connects only through dialer.
func NewClient(dialer *egress.Dialer, interceptors *intercept.Set) *Client {
	return &Client{Budget: NewBudget(sessionBudgetBytes), interceptors: interceptors, connections: connections{dialer: dialer}}
}

// Close ends the kept-alive connections.
func (c *Client) Close() { c.connections.closeIdle() }

// A Guard is what a request is checked against.
type Guard struct {
	Policy  *safety.Policy
	Taint   *safety.Taint
	Writes  *writes.Gate // if it is nil, nobody is asked
	Limiter *safety.Limiter
	Wait    bool // at a host's rate limit, wait instead of failing
}

// Do sends a request, follows its redirects and quick refreshes, and reads the whole response. A
// status such as 404 is no error. When memory is short it waits, which does not
// count against the timeout.
func (c *Client) Do(ctx context.Context, guard Guard, request Request) (*Response, error) {
	request, err := request.checked(guard.Policy)
	if err != nil {
		return nil, err
	}
	if request.Reservation == nil {
		request.Reservation = c.Budget.NewReservation()
		defer request.Reservation.Release()
	}
	first := request.URL
	for redirects := 0; ; redirects++ {
		response, err := c.hop(ctx, guard, request, redirects > 0)
		if err != nil && redirects > 0 {
			cause := fault.From(err)
			return nil, fault.New(cause.Code, "after a redirect from %s: %s", first, cause.Message).Try("%s", cause.Next)
		}
		if err != nil {
			return nil, err
		}
		response.Redirected = redirects > 0
		next := response.Location()
		if next == "" && request.Redirect != RedirectError && request.Redirect != RedirectManual {
			next = response.refreshTarget(request.Method)
		}
		switch {
		case next == "" || request.Redirect == RedirectManual:
			return response, nil
		case request.Redirect == RedirectError:
			return nil, fault.New(fault.NavigationFailed, "%s redirects to %s", first, next).Try(`Allow it with redirect: "follow".`)
		case redirects == maxRedirects:
			return nil, ErrRedirectLoop(first)
		}
		request.Reservation.Release() // Follow may make requests of its own
		if request.Method != http.MethodGet && request.Method != http.MethodHead {
			guard.Wait = true // whoever is throttled tries again, and would send this write twice
		}
		request = request.redirected(response, next)
		if request.Follow != nil && guard.Policy.Visit(request.URL).Allowed {
			if err := request.Follow(request.URL); err != nil {
				return nil, err
			}
		}
	}
}

const redirectLoopSuffix = " is in a redirect loop"

// IsRedirectLoop reports whether err came from [ErrRedirectLoop].
func IsRedirectLoop(err error) bool {
	return err != nil && strings.HasSuffix(fault.From(err).Message, redirectLoopSuffix)
}

// ErrRedirectLoop says that the redirects from url do not end.
func ErrRedirectLoop(url string) error {
	return fault.New(fault.NavigationFailed, "%s"+redirectLoopSuffix, url).
		Try(`The site may want its cookies back: send them with credentials: "include".`)
}

// hop is one request and its response. The guard comes first, so that neither a
// mock nor the cache can answer for a URL that it refuses.
func (c *Client) hop(ctx context.Context, guard Guard, request Request, redirected bool) (*Response, error) {
	if err := guard.Policy.Visit(request.URL).Err(); err != nil {
		return nil, err
	}
	outgoing, err := request.outgoing()
	if err != nil {
		return nil, err
	}
	rule := c.interceptors.Match(request.Method, request.URL, cmp.Or(request.Resource, "fetch"))
	if pretended, err := passWrite(ctx, guard, request, rule, outgoing.Header); pretended != nil || err != nil {
		return pretended, err
	}
	if err := request.Reservation.beginRequest(ctx); err != nil {
		return nil, err
	}
	if request.Cookies {
		if err := c.cookies.addTo(ctx, outgoing); err != nil {
			return nil, err
		}
	}
	if mocked, err := applyInterceptor(request, rule, outgoing); mocked != nil || err != nil {
		return mocked, err
	}
	if err := addSecret(guard, request, outgoing, redirected); err != nil {
		return nil, err
	}
	response, err := c.load(ctx, guard, request, outgoing)
	if err != nil {
		return nil, err
	}
	return response.withMaskedHeaders(guard.Policy), nil
}

// passWrite takes a write through the gate as an interceptor will leave it, and before it has a share of memory, since a person may be
// long in answering. It returns a response only if the gate pretends one.
func passWrite(ctx context.Context, guard Guard, request Request, rule *intercept.Rule, header http.Header) (*Response, error) {
	if !guard.Policy.GuardsWrites() || rule != nil && (rule.Action == intercept.Block || rule.Action == intercept.Mock) {
		return nil, nil
	}
	header = header.Clone()
	if rule != nil && rule.Action == intercept.Modify {
		rule.ApplyTo(header)
	}
	write := writes.Of(guard.Policy, writes.Request{Method: request.Method, URL: request.URL, Header: header, Body: request.Body, Source: writes.FromFetch})
	if write == nil {
		return nil, nil
	}
	answer := guard.Writes.Pass(ctx, write)
	if answer.Action == writes.Pretend {
		return &Response{URL: request.URL, Status: answer.Status, Header: answer.Header, Body: answer.Body}, nil
	}
	return nil, cmp.Or(ctx.Err(), answer.Refusal)
}

// applyInterceptor may change outgoing. It returns a response only if the rule, which may be nil, mocks one.
func applyInterceptor(request Request, rule *intercept.Rule, outgoing *http.Request) (*Response, error) {
	if rule == nil {
		return nil, nil
	}
	switch rule.Action {
	case intercept.Block:
		return nil, rule.BlockedError(request.URL)
	case intercept.Mock:
		status, header := rule.Response()
		return &Response{URL: request.URL, Status: status, Header: header, Body: []byte(rule.Body)}, nil
	case intercept.Modify:
		rule.ApplyTo(outgoing.Header)
		outgoing.Header.Set("User-Agent", outgoing.UserAgent()) // empty sends none; absent, net/http would send its own
	}
	return nil, nil
}

// load returns a response, with its body redacted, from the cache or the network.
func (c *Client) load(ctx context.Context, guard Guard, request Request, outgoing *http.Request) (*Response, error) {
	cacheable := request.CacheFor > 0 && request.Method == http.MethodGet
	if cacheable {
		if cached := c.Cache.response(request.URL, outgoing.Header); cached != nil {
			return cached, request.Reservation.reserveCached(ctx, len(cached.Body))
		}
	}
	response, err := c.roundTrip(ctx, guard, request, outgoing)
	if err != nil {
		return nil, err
	}
	if err := response.checkSensitive(guard.Policy); err != nil {
		return nil, err
	}
	if request.Cookies {
		if err := c.cookies.storeFrom(ctx, outgoing.URL, response.Header); err != nil {
			return nil, err
		}
	}
	response.redactBody(guard.Policy)
	if cacheable {
		c.Cache.putResponse(response, outgoing.Header, request.CacheFor)
	}
	return response, nil
}

// addSecret sets the header secret on its own origins. A redirect elsewhere goes without it.
func addSecret(guard Guard, request Request, outgoing *http.Request, redirected bool) error {
	if request.Secret == "" {
		return nil
	}
	header, value, err := guard.Policy.HeaderSecret(request.Secret, request.URL)
	if err != nil && redirected {
		return nil
	}
	if err = cmp.Or(err, guard.Taint.Check(request.URL)); err != nil {
		return err
	}
	// A server that echoes the header would give it away in pieces too small to redact.
	outgoing.Header.Del("Range")
	outgoing.Header.Set(header, value)
	return nil
}

// roundTrip sends a request when its host's rate allows, and reads the whole response.
func (c *Client) roundTrip(ctx context.Context, guard Guard, request Request, outgoing *http.Request) (*Response, error) {
	if err := guard.Limiter.Host(ctx, guard.Policy, request.URL, guard.Wait); err != nil {
		return nil, err
	}
	limit := cmp.Or(request.Timeout, defaultTimeout)
	limited, timeout := withPausableTimeout(ctx, limit)
	defer timeout.close()
	response := &Response{URL: request.URL}
	incoming, latency, err := c.connections.send(withLenientHeads(limited), guard.Policy, request, outgoing)
	if err == nil {
		response.Latency = latency
		defer incoming.Body.Close()
		response.Status = incoming.StatusCode
		response.Header = incoming.Header
		if types := incoming.Header["Content-Type"]; len(types) > 1 {
			incoming.Header.Set("Content-Type", lastContentType(types))
		}
		body := bodyReader{response: incoming, url: request.URL, reservation: request.Reservation, timeout: timeout}
		response.Body, err = body.read(limited)
	}
	switch {
	case err == nil:
		return response, nil
	case ctx.Err() != nil:
		return nil, ctx.Err()
	case limited.Err() != nil:
		return nil, fault.New(fault.Timeout, "%s did not finish answering within %v", request.URL, limit).
			Try("Allow more time with timeout, unless it is a stream that never ends.")
	case errors.Is(err, errServerGaveUp) && request.Method == http.MethodGet:
		return c.roundTrip(ctx, guard, request, outgoing) // it has its memory now, so it will not wait again
	}
	return nil, explainFailure(err, request.URL, response.Status != 0)
}

// endedAfterHandshake is what net/http says, with no type, in place of an alert that HTTP/2 has read before the first request.
const endedAfterHandshake = "http2: client conn could not be established"

// explainFailure gives an error of the network its code and next step.
func explainFailure(err error, url string, answered bool) error {
	if known, ok := errors.AsType[*fault.Error](err); ok {
		return known
	}
	next := "Check the address, and that the server is up."
	if _, untrusted := errors.AsType[*tls.CertificateVerificationError](err); untrusted {
		next = "If the certificate's authority is yours, the operator can name it in network.extra_ca."
	} else if strings.HasPrefix(url, "https:") && (egress.IsAlert(err) || strings.Contains(err.Error(), endedAfterHandshake)) {
		next = "If the site wants a client certificate, the operator can add or correct it in network.client_certs."
	} else if errors.Is(err, egress.ErrUpstream) {
		next = "Check that the site is up, and the operator's network.proxy. Nothing is sent without it."
	} else if answered {
		next = "The server answered, but the body was cut short or damaged. Try again."
	}
	return fault.New(fault.NavigationFailed, "cannot fetch %s: %v", url, err).Try("%s", next)
}
