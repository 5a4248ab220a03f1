package browser

import (
	"net/http"
	"strings"

	"github.com/go-rod/rod/lib/proto"

	"glovebox/internal/browser/netlog"
	"glovebox/runtime/fault"
)

// maxAnswered bounds the requests whose challenge is remembered as answered.
const maxAnswered = 1000

// challenges answers sites that ask for a Basic or Digest login, from the profile's secrets. Each request gets one
// try. Chrome then remembers the login for that origin and realm. The context's lock guards it, and its methods need that lock.
type challenges struct {
	answered map[proto.FetchRequestID]bool

	failedURL string // of the last request that was left with its 401
	failure   error  // and why
}

// loginPatterns pauses the requests to origins that have a login, since Chrome offers the challenge only of a paused one.
func (c *Context) loginPatterns() (patterns []*proto.FetchRequestPattern) {
	for _, origin := range c.policy().LoginOrigins() {
		patterns = append(patterns, &proto.FetchRequestPattern{URLPattern: origin + "/*"})
	}
	return patterns
}

func isLoginScheme(scheme string) bool {
	return strings.EqualFold(scheme, "basic") || strings.EqualFold(scheme, "digest")
}

type challengeEvent struct {
	RequestID     proto.FetchRequestID
	Request       struct{ URL string }
	AuthChallenge proto.FetchAuthChallenge
}

func loginRequired(t *target, e *challengeEvent) {
	c := t.context
	login, _ := c.policy().LoginFor(e.AuthChallenge.Origin)
	answer := c.challenges.answer(c, e)
	go func() { // signing in changes the policy, which takes the lock
		if answer.Response == proto.FetchAuthChallengeResponseResponseProvideCredentials {
			c.config.Confinement.SignInWith(login.Secret, e.AuthChallenge.Origin)
		}
		t.Start(proto.FetchContinueWithAuth{RequestID: e.RequestID, AuthChallengeResponse: answer})
	}()
}

func (ch *challenges) answer(c *Context, e *challengeEvent) *proto.FetchAuthChallengeResponse {
	asked := e.AuthChallenge
	login, known := c.policy().LoginFor(asked.Origin)
	if !known || asked.Source == proto.FetchAuthChallengeSourceProxy || !isLoginScheme(asked.Scheme) {
		return &proto.FetchAuthChallengeResponse{Response: proto.FetchAuthChallengeResponseResponseDefault}
	}
	failure := c.config.Taint.Check(asked.Origin)
	if ch.answered[e.RequestID] {
		failure = fault.New(fault.NavigationFailed, "%s did not accept the user and password in the secret %q", asked.Origin, login.Secret).
			Try("The operator must correct the secret, or give that user access. More tries may lock the account.")
	}
	if failure != nil {
		ch.failedURL = e.Request.URL
		ch.failure = failure
		c.notes.Add("HTTP 401: %s", fault.From(failure).Message)
		return &proto.FetchAuthChallengeResponse{Response: proto.FetchAuthChallengeResponseResponseCancelAuth}
	}
	if ch.answered == nil || len(ch.answered) >= maxAnswered {
		ch.answered = map[proto.FetchRequestID]bool{}
	}
	ch.answered[e.RequestID] = true
	return &proto.FetchAuthChallengeResponse{
		Response: proto.FetchAuthChallengeResponseResponseProvideCredentials, Username: login.User, Password: login.Password,
	}
}

// failureOf is the error of a navigation whose login was refused or withheld. One that has none gets only a note.
func (ch *challenges) failureOf(c *Context, visit *netlog.Request) error {
	if visit == nil || visit.Status != http.StatusUnauthorized {
		return nil
	}
	if url, _, _ := strings.Cut(visit.URL, "#"); url == ch.failedURL {
		ch.failedURL = ""
		c.notes.Drop(fault.From(ch.failure).Message)
		return ch.failure
	}
	if scheme, _, _ := strings.Cut(visit.ResponseHeaders["www-authenticate"], " "); isLoginScheme(scheme) {
		c.notes.Add("The site asks for a user and password. The operator can add a secret for its origin, with `header: Authorization` and a Basic value.")
	}
	return nil
}
