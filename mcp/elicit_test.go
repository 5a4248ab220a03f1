package mcp

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/mark3labs/mcp-go/client"
	"github.com/mark3labs/mcp-go/client/transport"
	protocol "github.com/mark3labs/mcp-go/mcp"
	"github.com/tidwall/gjson"

	"glovebox/configs"
	"glovebox/internal/approvals"
	"glovebox/internal/dev/binarytest"
	"glovebox/internal/dev/must"
)

// person answers a client's forms.
type person func(protocol.ElicitationParams) (*protocol.ElicitationResult, error)

func (p *person) Elicit(_ context.Context, request protocol.ElicitationRequest) (*protocol.ElicitationResult, error) {
	return (*p)(request.Params)
}

func responding(action protocol.ElicitationResponseAction, decision any) *protocol.ElicitationResult {
	return &protocol.ElicitationResult{ElicitationResponse: protocol.ElicitationResponse{Action: action, Content: args{"decision": decision}}}
}

func askingServer(t *testing.T, more string) *Server {
	file := filepath.Join(t.TempDir(), "config.yaml")
	must.Succeed(t, os.WriteFile(file, []byte("profiles: {default: {network: {writes: ask, allow_private: [127.0.0.1]}, "+more+"}}"), 0o600))
	s := newServer(t, "default", "core")
	s.box.Reload(must.Get(configs.Load(configs.Options{File: file})))
	return s
}

func connectWithForms(t *testing.T, s *Server, overHTTP bool, version string, user *person) *agent {
	var via transport.Interface
	if overHTTP {
		l := must.Get(Listen(HTTPOptions{Address: "0"}))
		serveUntilCleanup(t, func(ctx context.Context) error { return s.ServeHTTPOn(ctx, l) })
		via = must.Get(transport.NewStreamableHTTP(l.URL(), transport.WithHTTPHeaders(map[string]string{"Authorization": "Bearer " + l.GeneratedToken})))
	} else {
		via = pipesTo(t, s)
	}
	a := &agent{t: t, Client: client.NewClient(via, client.WithProtocolVersion(version), client.WithElicitationHandler(user))}
	t.Cleanup(func() { a.Close() })
	if got := must.Get(binarytest.Initialize(t.Context(), a.Client)).ProtocolVersion; got != version {
		t.Fatalf("the client speaks %s, want %s", got, version)
	}
	return a
}

// countingSite counts the requests that arrive whole.
func countingSite(t *testing.T) (url string, arrived *atomic.Int32) {
	arrived = new(atomic.Int32)
	site := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if string(must.Get(io.ReadAll(r.Body))) == "amount=9&password=hunter22" {
			arrived.Add(1)
		}
		fmt.Fprint(w, "paid")
	}))
	t.Cleanup(site.Close)
	return site.URL, arrived
}

func payment(url string) args {
	return args{"url": url + "/pay", "method": "POST", "body": "amount=9&password=hunter22", "headers": args{"content-type": "application/x-www-form-urlencoded"}}
}

// refuseElsewhere is a person at the command line, who finds an approval still waiting.
func refuseElsewhere(t *testing.T, s *Server, once func(approvals.Approval) bool) {
	desk := s.box.Parts().Approvals
	for t.Context().Err() == nil {
		for _, approval := range must.Get(desk.List(context.Background(), approvals.Filter{})) {
			if once(approval) {
				if err := desk.Answer(t.Context(), approval.ID, approvals.Refuse, "elsewhere"); err != nil {
					t.Error(err)
				}
				return
			}
		}
	}
}

func TestOnlyAChoiceInTheFormSendsAWrite(t *testing.T) {
	for _, version := range []string{"2025-06-18", "2026-07-28"} {
		for _, overHTTP := range []bool{false, true} {
			t.Run(fmt.Sprint(version, " HTTP ", overHTTP), func(t *testing.T) {
				s := askingServer(t, "")
				url, arrived := countingSite(t)
				var user person
				a := connectWithForms(t, s, overHTTP, version, &user)
				testForms(t, s, a, &user, url, arrived)

				var shown atomic.Int32
				choice := allowKind
				user = func(protocol.ElicitationParams) (*protocol.ElicitationResult, error) {
					shown.Add(1)
					return responding("accept", choice), nil
				}
				script := args{"input": payment(url), "code": `await Promise.all([...Array(12)].map(() => fetch(input.url, {method: input.method, body: input.body})))`}
				a.ok("run_code", script)
				if shown.Load() != 1 || arrived.Swap(0) != 12 {
					t.Errorf("allowing the kind took %d forms", shown.Load())
				}
				choice = allowOnce
				script["code"] = `for (let i = 0; i < 12; i++) await fetch(input.url, {method: input.method, body: input.body})`
				text, failed := a.call("run_code", script)
				if failed { // more forms than one call may have
					_, next, _ := strings.Cut(text, "call_tool ")
					text = a.ok("await_call", args{"id": gjson.Get(next, "args.id").Str})
				}
				if shown.Load() != 13 || arrived.Load() != 12 || !strings.Contains(text, `"completed"`) {
					t.Errorf("other code had %d forms, and sent %d: %s", shown.Load()-1, arrived.Load(), text)
				}
			})
		}
	}
}

func testForms(t *testing.T, s *Server, a *agent, user *person, url string, arrived *atomic.Int32) {
	for _, c := range []struct {
		result *protocol.ElicitationResult
		by     string // whose answer counts
		sent   bool
	}{
		{responding("accept", allowOnce), "mcp:", true},
		{responding("accept", refuseIt), "mcp:", false},
		{responding("decline", allowOnce), "mcp:", false},
		{responding("cancel", allowOnce), "elsewhere", false},
		{responding("accept", nil), "elsewhere", false},
		{responding("accept", allowKind), "elsewhere", false}, // which an agent's write was not offered
	} {
		*user = func(form protocol.ElicitationParams) (*protocol.ElicitationResult, error) {
			if !strings.Contains(form.Message, "POST "+url+"/pay") || !strings.Contains(form.Message, "| amount = 9\n") || strings.Contains(form.Message, "hunter22") {
				t.Errorf("the form says:\n%s", form.Message)
			}
			if c.by == "elsewhere" {
				go refuseElsewhere(t, s, func(a approvals.Approval) bool { return !s.forms.isOpen(a.Client, a.ID) })
			}
			return c.result, nil
		}
		text, failed := a.call("fetch", payment(url))
		all := must.Get(s.box.Parts().Approvals.List(t.Context(), approvals.Filter{Ended: true}))
		if by := all[len(all)-1].AnsweredBy; failed == c.sent || (arrived.Swap(0) == 1) != c.sent || !strings.HasPrefix(by, c.by) {
			t.Errorf("%v: %q answered, and the reply is %s", c.result.ElicitationResponse, by, text)
		}
	}
}

func TestAFormThatFailsOrIsTurnedOffAllowsNothing(t *testing.T) {
	for settings, result := range map[string]*protocol.ElicitationResult{"elicit: true": nil, "elicit: false": responding("accept", allowOnce)} {
		t.Run(settings, func(t *testing.T) {
			url, arrived := countingSite(t)
			user := person(func(protocol.ElicitationParams) (*protocol.ElicitationResult, error) {
				if result == nil {
					return nil, errors.New("no window")
				}
				return result, nil
			})
			a := connectWithForms(t, askingServer(t, "approvals: {timeout: 200ms, "+settings+"}"), false, "2025-06-18", &user)
			if text, _ := a.call("fetch", payment(url)); !strings.Contains(text, "nobody approved it within 200ms") || arrived.Load() != 0 {
				t.Errorf("%d arrived, and the reply is %s", arrived.Load(), text)
			}
		})
	}
}
