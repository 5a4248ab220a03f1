package e2e

import (
	"bytes"
	"context"
	"image/jpeg"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/mark3labs/mcp-go/client"
	"github.com/mark3labs/mcp-go/mcp"

	"glovebox/internal/dev/must"
	"glovebox/internal/store/storetest"
)

const cancelScript = `await page.goto(input.url); await page.fill("#why", "late"); await page.click("#cancel"); return page.textContent("h1")`

// awaitApproval returns the id of the one write that waits.
func (h *home) awaitApproval() string {
	h.t.Helper()
	var waiting []struct{ ID string }
	eventually(h.t, "a write waits", func() bool {
		waiting = decode[[]struct{ ID string }](h.t, h.run("approvals", "--format", "json").ok())
		return len(waiting) == 1
	})
	return waiting[0].ID
}

func (h *home) wantPicture(id string) {
	h.t.Helper()
	h.run("approvals", "show", id, "--picture", "page.jpg").ok()
	must.Get(jpeg.Decode(bytes.NewReader(must.Get(os.ReadFile(filepath.Join(h.Dir, "page.jpg"))))))
}

func receive(t *testing.T, messages chan string) string {
	t.Helper()
	eventually(t, "a message has come", func() bool { return len(messages) > 0 })
	return <-messages
}

// begin makes a call, and returns a function that waits for its reply.
func (a *agent) begin(name string, arguments args) func() reply {
	replied := make(chan reply, 1)
	go func() { replied <- a.call(name, arguments) }()
	return func() reply { return <-replied }
}

// On PostgreSQL the person has a home of their own, as on another machine.
func TestAPersonAnswersFromAnotherProcess(t *testing.T) {
	t.Parallel()
	storetest.OnBoth(t, func(t *testing.T, url string) {
		s := newOrderSite(t)
		told := make(chan string, 10)
		hook := serve(t, http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) { told <- string(must.Get(io.ReadAll(r.Body))) }))
		h := homeOn(t, url).profile(`{extends: local, network: {writes: ask}, webhook: "` + hook.URL + `"}`)
		h.Env = append(h.Env, "GLOVEBOX_TOKEN=the-agents-token", "GLOVEBOX_DASHBOARD_TOKEN="+operatorToken)
		person := h
		if url != "" {
			person = homeOn(t, url)
		}
		server, origin := h.dashboard()
		a := connectHTTP(t, server, origin, "the-agents-token")
		a.ok("save_script", args{"name": "cancel", "code": cancelScript})
		run := args{"name": "cancel", "input": args{"url": s.URL}}

		awaitReply := a.begin("run_script", run)
		id := person.awaitApproval()
		shown := person.run("approvals", "show", id).ok()
		wantIn(t, shown, "cancel, version 1", "browser_click #cancel", "POST "+s.URL+"/orders/812/cancel", "| why = late", "| csrf_token = [masked]")
		person.wantPicture(id)
		message := receive(t, told)
		wantIn(t, message, `"event":"approval"`, id, "why = late")
		wantNotIn(t, shown+message, "k7Qm2xW9pL4z")
		wantAgentCannotAnswer(t, origin, id)
		s.wantNew(t)
		person.run("approvals", "allow", id).ok()
		wantIn(t, awaitReply().Text, `"result":"Cancelled"`)
		person.run("approvals", "allow", id).fails(2, "invalid", "no longer waits")
		s.wantNew(t, cancelOrder)

		awaitReply = a.begin("run_script", run)
		person.run("approvals", "deny", person.awaitApproval()).ok()
		awaitReply().wantError(t, "a refused run", "denied", "a person refused it")
		s.wantNew(t)

		awaitReply = a.begin("run_script", run)
		person.run("approvals", "allow", person.awaitApproval(), "--kind").ok()
		wantIn(t, awaitReply().Text+a.ok("run_script", run), `"result":"Cancelled"`)
		s.wantNew(t, cancelOrder, cancelOrder)

		a.ok("save_script", args{"name": "cancel", "code": cancelScript + " // changed"})
		awaitReply = a.begin("run_script", run)
		person.run("approvals", "deny", person.awaitApproval()).ok()
		awaitReply().wantError(t, "a new version", "denied")
		s.wantNew(t)

		var decisions []string
		eventually(t, "the audit log has five decisions", func() bool {
			decisions = nil
			for line := range strings.Lines(h.run("audit", "--format", "jsonl").ok()) {
				if entry := decode[struct{ Operation, Decision, By string }](t, line); entry.Operation == "approval" && strings.HasPrefix(entry.By, "cli:") {
					decisions = append(decisions, entry.Decision)
				}
			}
			return len(decisions) >= 5
		})
		wantIn(t, strings.Join(decisions, " "), "allowed refused allowed_kind allowed_kind refused")
	})
}

func wantAgentCannotAnswer(t *testing.T, origin, id string) {
	t.Helper()
	request := must.Get(http.NewRequestWithContext(t.Context(), http.MethodPost, origin+"/approvals/"+id, strings.NewReader("answer=allowed")))
	request.Header = http.Header{"Authorization": {"Bearer the-agents-token"}, "Origin": {origin}, "Content-Type": {"application/x-www-form-urlencoded"}}
	response := must.Get(http.DefaultTransport.RoundTrip(request))
	defer response.Body.Close()
	if response.StatusCode != http.StatusUnauthorized {
		t.Errorf("with an agent's token the dashboard answered %s", response.Status)
	}
}

// formFiller answers each form with the next of its choices, and dismisses the form when it has none.
type formFiller struct{ choices, messages chan string }

func (f formFiller) Elicit(_ context.Context, request mcp.ElicitationRequest) (*mcp.ElicitationResult, error) {
	f.messages <- request.Params.Message
	select {
	case choice := <-f.choices:
		return &mcp.ElicitationResult{ElicitationResponse: mcp.ElicitationResponse{Action: "accept", Content: args{"decision": choice}}}, nil
	default:
		return &mcp.ElicitationResult{ElicitationResponse: mcp.ElicitationResponse{Action: "cancel"}}, nil
	}
}

func TestAPersonAnswersInTheClientsFormOrNotInTime(t *testing.T) {
	t.Parallel()
	s := newOrderSite(t)
	h := newHome(t).profile(`{extends: local, network: {writes: ask}, approvals: {timeout: 3s}}`)
	person := formFiller{choices: make(chan string, 1), messages: make(chan string, 10)}
	h.Env = append(h.Env, "GLOVEBOX_TOKEN=the-agents-token")
	server, origin := h.mcpHTTP()
	a := connectHTTP(t, server, origin, "the-agents-token", client.WithElicitationHandler(person))
	a.ok("browser_navigate", args{"url": s.URL})

	person.choices <- "Refuse"
	a.fails("denied", "browser_click", args{"target": "#star"}, "a person refused it")
	form := receive(t, person.messages)
	wantIn(t, form, "an agent, with no script", `button "Star"`, "PUT "+s.URL+"/stars", "| n = 5")
	h.wantPicture(regexp.MustCompile(`ask_\w+`).FindString(form))
	a.fails("denied", "browser_click", args{"target": "#star"}, "nobody approved it within 3s")
	s.wantNew(t)
	person.choices <- "Allow once"
	wantIn(t, a.ok("browser_click", args{"target": "#star"}), "Starred")
	s.wantNew(t, `PUT /stars {"n":5}`)
	h.audited(`"decision":"expired"`, `"by":"mcp:`)
}
