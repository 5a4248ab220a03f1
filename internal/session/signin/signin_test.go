package signin

import (
	"encoding/json"
	"testing"

	"glovebox/configs"
	"glovebox/internal/browser/storage"
	"glovebox/internal/session"
	"glovebox/internal/store"
	"glovebox/runtime/fault"
	"glovebox/safety"
)

const token = "a-long-session-token-0123456789"

// fixture is a store that has the operator's sign-in "shop", under a profile that lends those named.
type fixture struct {
	*Store
	t       *testing.T
	profile *configs.Profile
	pool    *session.Pool
}

func newFixture(t *testing.T, lent ...string) fixture {
	t.Helper()
	policy, err := safety.NewPolicy(safety.Rules{Permission: safety.Automation})
	if err != nil {
		t.Fatal(err)
	}
	db := store.New(t.TempDir(), "")
	f := fixture{Store: NewStore(db), t: t, profile: &configs.Profile{Name: "test", Policy: policy, Sessions: 4, AllowStates: lent}}
	f.pool = session.NewPool(f.profile, session.Parts{})
	t.Cleanup(func() {
		f.pool.Close()
		db.Close()
	})
	if _, err := f.SaveForOperator(t.Context(), "shop", signedIn()); err != nil {
		t.Fatal(err)
	}
	return f
}

func signedIn() (state storage.State) {
	if err := json.Unmarshal([]byte(`{"cookies":[{"name":"session","value":"`+token+`","domain":"shop.test","path":"/","httpOnly":true}]}`), &state); err != nil {
		panic(err)
	}
	return state
}

func (f fixture) session(name string) *session.Session {
	f.t.Helper()
	s, _, err := f.pool.Acquire("client", name, nil)
	if err != nil {
		f.t.Fatal(err)
	}
	return s
}

func (f fixture) want(code fault.Code, what string, err error) {
	f.t.Helper()
	if code == "" && err != nil || code != "" && !fault.Is(err, code) {
		f.t.Fatalf("%s: got %v, want the code %q", what, err, code)
	}
}

func TestAnAgentCannotTouchWhatIsNotLent(t *testing.T) {
	f := newFixture(t)
	agent := f.For(f.profile, "stdio")
	_, err := agent.Read(t.Context(), "shop")
	f.want(fault.Denied, "read", err)
	_, err = agent.Blank(t.Context(), "shop")
	f.want(fault.Denied, "overwrite", err)
	f.want(fault.Denied, "delete", agent.Delete(t.Context(), "shop"))
	if listed, _, err := agent.List(t.Context()); len(listed) != 0 || err != nil {
		t.Errorf("got the list %v, %v, want none", listed, err)
	}
}

func TestWhatIsLentIsUsedHiddenAndNeverCopied(t *testing.T) {
	f := newFixture(t, "shop")
	agent := f.For(f.profile, "stdio")
	s := f.session("a")
	saved, err := agent.Read(t.Context(), "shop")
	f.want("", "read", err)
	f.want("", "load", agent.Load(t.Context(), s, saved))
	if got := s.Redactor().RedactString(token); got != "[secret:sign-in]" {
		t.Errorf("got the token as %q", got)
	}
	own, err := agent.Blank(t.Context(), "mine")
	f.want("", "blank", err)
	f.want(fault.Denied, "copy", agent.Save(t.Context(), s, own))
	f.want(fault.Denied, "delete", agent.Delete(t.Context(), "shop"))
}

func TestAnAgentsOwnSignInIsItsAlone(t *testing.T) {
	f := newFixture(t)
	agent := f.For(f.profile, store.HTTPOwner(2))
	saved, err := agent.Blank(t.Context(), "mine")
	f.want("", "blank", err)
	saved.State = signedIn()
	f.want("", "accept", agent.Accept(t.Context(), f.session("a"), saved))
	_, err = f.For(f.profile, store.HTTPOwner(3)).Read(t.Context(), "mine")
	f.want(fault.Denied, "another client's read", err)
	f.want("", "delete", agent.Delete(t.Context(), "mine"))
}

func TestARunsSignInNeedsASessionThatHasNoOther(t *testing.T) {
	f := newFixture(t, "shop")
	agent := f.For(f.profile, "stdio")
	if has, err := agent.BeginWith(t.Context(), f.session("fresh"), "shop"); !has || err != nil {
		t.Errorf("a fresh session: got %v, %v", has, err)
	}
	used := f.session("used")
	f.want("", "begin", agent.Begin(used))
	_, err := agent.BeginWith(t.Context(), used, "shop")
	f.want(fault.Invalid, "a session that began signed out", err)
}
