package hostfuncs

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"glovebox/internal/approvals"
	"glovebox/internal/base/plainjson"
	"glovebox/internal/dev/must"
	"glovebox/runtime/fault"
)

// askingGate also returns the arguments of a fetch that writes, and how many have arrived.
func askingGate(t *testing.T) (_ gate, write string, arrived *atomic.Int32) {
	arrived = new(atomic.Int32)
	site := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, "receipt ", arrived.Add(1)) }))
	t.Cleanup(site.Close)
	return newGate(t, "{permission: full, network: {writes: ask, allow_private: [127.0.0.1]}}"), `{"url":"` + site.URL + `","method":"POST"}`, arrived
}

func (g gate) awaitApproval() approvals.Approval {
	for {
		held, changed := g.parts.Approvals.Held("test")
		if len(held) > 0 {
			return held[0]
		}
		select {
		case <-changed:
		case <-time.After(time.Minute):
			g.t.Fatal("no write waits")
		}
	}
}

// callUntilHeld repeats a call whose short deadline has passed before its write was held, as on a busy machine.
func (g gate) callUntilHeld(name, args string) Reply {
	for range 100 {
		if reply := g.callInTime(name, args); reply.Unfinished != "" {
			return reply
		}
	}
	g.t.Fatal("no call was left unfinished")
	return Reply{}
}

func TestACallThatWaitsForAPersonOutlastsItsDeadline(t *testing.T) {
	g, write, arrived := askingGate(t)
	g.maxWait = 200 * time.Millisecond
	reply := g.callUntilHeld("call_tool", `{"name":"fetch","args":`+write+`}`)
	id := g.awaitApproval().ID
	await := `{"id":"` + reply.Unfinished + `"}`
	again := g.callInTime("await_call", await)
	for _, reply := range []Reply{reply, again} {
		if reply.Code != fault.Busy || !strings.Contains(reply.Text, "await_call") || arrived.Load() != 0 {
			t.Fatalf("got %s", reply.Text)
		}
	}
	if !strings.Contains(again.Text, id) { // the first may come before the approval is stored
		t.Errorf("want %s in %s", id, again.Text)
	}
	if other := g.Call(t.Context(), Caller{Client: "other"}, "await_call", json.RawMessage(await)); other.Code != fault.NotFound {
		t.Errorf("another client got %s", other.Text)
	}
	must.Succeed(t, g.parts.Approvals.Answer(t.Context(), id, approvals.AllowOnce, "tester"))
	g.want("", "await_call", await, "receipt 1")
}

func TestAProgramThatAwaitsARefusedCallGetsItsFailure(t *testing.T) {
	g, write, _ := askingGate(t)
	g.maxWait = 200 * time.Millisecond
	await := `{"id":"` + g.callUntilHeld("fetch", write).Unfinished + `"}`
	must.Succeed(t, g.parts.Approvals.Answer(t.Context(), g.awaitApproval().ID, approvals.Refuse, "tester"))
	if got := g.CallForData(t.Context(), Caller{Client: "test"}, "await_call", json.RawMessage(await)); !fault.Is(got.Err(), fault.Denied) {
		t.Errorf("got %s and %v, want denied", got.JSON, got.Err())
	}
}

func TestARunIsNotChargedForItsWait(t *testing.T) {
	g, write, _ := askingGate(t)
	run := `{"code":"return (await fetch(input.url, {method: input.method, body: input.body})).text()","limits":{"timeout":"500ms"},"input":` + write + `}`
	g.maxWait = 200 * time.Millisecond
	status := fmt.Sprintf(`{"run_id":%q,"wait_ms":600}`, decodeReport(t, g.callInTime("run_code", run).Text).RunID)
	id := g.awaitApproval().ID
	g.maxWait = time.Minute
	g.want("", "get_run_status", status, `"running"`, id)
	must.Succeed(t, g.parts.Approvals.Answer(t.Context(), id, approvals.AllowOnce, "tester"))
	g.want("", "get_run_status", strings.Replace(status, ":600", ":45000", 1), `"completed"`)

	g.maxWait = 200 * time.Millisecond
	started := decodeReport(t, g.callInTime("run_code", run).Text).RunID
	g.awaitApproval()
	g.maxWait = time.Minute
	g.want("", "cancel_run", `{"run_id":"`+started+`"}`, `"cancelled"`)
	g.parts.Approvals.Close()
	if waiting := must.Get(g.parts.Approvals.List(t.Context(), approvals.Filter{})); len(waiting) > 0 {
		t.Errorf("a cancelled run left %+v", waiting)
	}
}

// Each operation is given the approval's id as every text that it takes, by an operator, by call_tool and by a guest.
func TestNoOperationAnswersAnApproval(t *testing.T) {
	g, write, arrived := askingGate(t)
	t.Setenv("GLOVEBOX_CHROME", filepath.Join(t.TempDir(), "none"))
	g.maxWait = 20 * time.Millisecond
	g.callUntilHeld("fetch", write)
	id := g.awaitApproval().ID
	g.maxWait = time.Minute
	calls := map[string]map[string]string{}
	for name, op := range catalogue {
		calls[name] = map[string]string{}
		for field, schema := range gjson.GetBytes(op.Schema(), "properties").Map() {
			if schema.Get("type").Str == "string" && !schema.Get("enum").Exists() && field != "session" {
				calls[name][field] = id
			}
		}
		g.Call(t.Context(), Caller{Client: "cli", Operator: true}, name, plainjson.Must(calls[name]))
	}
	script := `let calls = 0; for (const [name, args] of Object.entries(input)) await host.call(name, args).catch(() => {}).then(() => calls++); return calls`
	reply := g.Call(t.Context(), Caller{Client: "guest"}, "run_code", plainjson.Must(map[string]any{"code": script, "input": calls}))
	if int(gjson.Get(reply.Text, "result").Int()) != len(catalogue) {
		t.Fatalf("the guest gave %.500s", reply.Text)
	}
	if approval := must.Get(g.parts.Approvals.Get(t.Context(), id)); approval.Status != "waiting" || arrived.Load() != 0 {
		t.Errorf("the approval is %s", approval.Status)
	}

	// Whatever its arguments, no handler has a way to answer.
	use := regexp.MustCompile(`\.Approvals\b(\.\w+)?`)
	for _, file := range must.Get(filepath.Glob("*.go")) {
		for _, found := range use.FindAllString(string(must.Get(os.ReadFile(file))), -1) {
			if !strings.HasSuffix(file, "_test.go") && found != ".Approvals.Held" && found != ".Approvals.List" {
				t.Errorf("%s uses %s, and a handler may only list approvals", file, found)
			}
		}
	}
}
