package approvals

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"glovebox/configs"
	"glovebox/internal/dev/must"
	"glovebox/internal/store"
	"glovebox/internal/store/storetest"
	"glovebox/runtime/fault"
	"glovebox/safety/audit"
)

func TestMain(m *testing.M) {
	defer storetest.Stop()
	m.Run()
}

// office has two desks that share nothing but a database, as two machines would.
type office struct {
	t             *testing.T
	dir           string
	asker, person *Desk
}

func newOffice(t *testing.T, url, settings string) *office {
	o := &office{t: t, dir: t.TempDir()}
	file := filepath.Join(o.dir, "config.yaml")
	must.Succeed(t, os.WriteFile(file, []byte("profiles: {default: {"+settings+"}}"), 0o600))
	profile, err := configs.Load(configs.Options{File: file})
	must.Succeed(t, err)
	log := audit.New(filepath.Join(o.dir, "audit"), func(err error) { t.Error(err) })
	t.Cleanup(func() { must.Succeed(t, log.Close()) })
	for _, desk := range []**Desk{&o.asker, &o.person} {
		db := store.New(o.dir, url)
		t.Cleanup(db.Close)
		*desk = NewDesk(Parts{Profile: func() *configs.Profile { return profile }, DB: db, Audit: log})
		t.Cleanup((*desk).Close)
	}
	return o
}

func order() Question {
	return Question{Line: new(Line), Request: Request{
		Profile: "default", Client: "cli", Run: "run_1", Script: Script{"order", 1, "abc"},
		Method: "POST", URL: "https://shop.test/cart", Kind: "POST shop.test/cart", Body: "n=1\x00\xff", BodySize: 5,
	}}
}

func (o *office) ask(ctx context.Context, q Question) <-chan error {
	verdict := make(chan error, 1)
	go func() { verdict <- o.asker.Ask(ctx, q) }()
	return verdict
}

// held waits until that many are before the person.
func (o *office) held(client string, count int) []Approval {
	o.t.Helper()
	for {
		held, changed := o.asker.Held(client)
		if len(held) == count {
			return held
		}
		select {
		case <-changed:
		case <-time.After(time.Minute):
			o.t.Fatalf("%d are held, want %d", len(held), count)
		}
	}
}

func (o *office) answer(q Question, status Status) error {
	o.t.Helper()
	verdict := o.ask(o.t.Context(), q)
	must.Succeed(o.t, o.person.Answer(o.t.Context(), o.held(q.Client, 1)[0].ID, status, "tester"))
	o.asker.update(func() {}) // which spares the test the wait for a poll
	return <-verdict
}

func (o *office) wantNoneWaiting() {
	o.t.Helper()
	if waiting := must.Get(o.person.List(o.t.Context(), Filter{})); len(waiting) > 0 {
		o.t.Fatalf("still waiting: %+v", waiting)
	}
}

func wantRefusal(t *testing.T, err error, why string) {
	t.Helper()
	if !fault.Is(err, fault.Denied) || !strings.Contains(err.Error(), why) {
		t.Fatalf("got %v, want a refusal with %q", err, why)
	}
}

func TestExactlyOneAnswerCounts(t *testing.T) {
	storetest.OnBoth(t, func(t *testing.T, url string) {
		o := newOffice(t, url, "")
		q := order()
		q.Picture = func(context.Context) []byte { return []byte("jpeg") }
		verdict := o.ask(t.Context(), q)
		id := o.held("cli", 1)[0].ID
		if shown := must.Get(o.person.Get(t.Context(), id)); shown.Request != q.Request || string(shown.Picture) != "jpeg" {
			t.Fatalf("shown %+v, want %+v", shown, q.Request)
		}
		counted := make(chan Status, 9)
		var answers sync.WaitGroup
		for i := range cap(counted) {
			status := []Status{AllowOnce, Refuse, AllowKind}[i%3]
			answers.Go(func() {
				if err := o.person.Answer(t.Context(), id, status, "tester"); err == nil {
					counted <- status
				} else if !strings.Contains(err.Error(), "no longer waits: tester") {
					t.Error(err)
				}
			})
		}
		answers.Wait()
		if len(counted) != 1 {
			t.Fatalf("%d answers counted", len(counted))
		}
		winner := <-counted
		grants := must.Get(o.person.Grants(t.Context(), ""))
		if err := <-verdict; (err != nil) != (winner == Refuse) || (len(grants) == 1) != (winner == AllowKind) {
			t.Fatalf("%s counted, with the verdict %v and the grants %v", winner, err, grants)
		}
		must.Succeed(t, o.asker.parts.Audit.Flush())
		var logged []string
		for entry, err := range audit.Read(filepath.Join(o.dir, "audit")) {
			must.Succeed(t, err)
			logged = append(logged, fmt.Sprintln(entry.Approval, entry.Run, entry.Target, entry.Decision, entry.By))
		}
		if want := fmt.Sprintln(id, "run_1 POST https://shop.test/cart", winner, "tester"); len(logged) != 1 || logged[0] != want {
			t.Errorf("logged %q, want %q", logged, want)
		}
	})
}

func TestAGrantCoversOneKindOfOneVersion(t *testing.T) {
	storetest.OnBoth(t, func(t *testing.T, url string) {
		o := newOffice(t, url, "")
		must.Succeed(t, o.answer(order(), AllowOnce))
		must.Succeed(t, o.answer(order(), AllowKind))
		must.Succeed(t, o.asker.Ask(t.Context(), order()))
		for _, change := range []func(*Question){
			func(q *Question) { q.Script.Version++ },
			func(q *Question) { q.Script.Digest = "other code" },
			func(q *Question) { q.Script.Name = "other" },
			func(q *Question) { q.Script = Script{} },
			func(q *Question) { q.Profile = "other" },
			func(q *Question) { q.Client = "http-2" },
			func(q *Question) { q.Kind = "DELETE shop.test/cart" },
		} {
			q := order()
			change(&q)
			wantRefusal(t, o.answer(q, Refuse), "a person refused it")
		}
		must.Succeed(t, o.person.Revoke(t.Context(), must.Get(o.person.Grants(t.Context(), "default"))[0].ID, "tester"))
		wantRefusal(t, o.answer(order(), Refuse), "a person refused it")
	})
}

func TestWhatIsNotAnsweredIsRefused(t *testing.T) {
	storetest.OnBoth(t, func(t *testing.T, url string) {
		o := newOffice(t, url, "")
		ctx, cancel := context.WithCancel(t.Context())
		agents := order()
		agents.Script = Script{}
		verdict := o.ask(ctx, agents)
		id := o.held("cli", 1)[0].ID
		for _, wrong := range []Status{AllowKind, store.Waiting, ""} {
			if err := o.person.Answer(ctx, id, wrong, "tester"); !fault.Is(err, fault.Invalid) {
				t.Errorf("the answer %q: got %v", wrong, err)
			}
		}
		cancel()
		wantRefusal(t, <-verdict, "withdrawn")
		o.wantNoneWaiting()

		o.asker.parts.Profile().Approvals.Timeout = 50 * time.Millisecond
		wantRefusal(t, o.asker.Ask(t.Context(), order()), "nobody approved it within 50ms")
		o.wantNoneWaiting()
	})
}

func TestThoseOfAKilledProcessStopWaitingAndArePruned(t *testing.T) {
	storetest.OnBoth(t, func(t *testing.T, url string) {
		o := newOffice(t, url, "")
		db := o.asker.parts.DB
		age := func(by time.Duration) {
			_, err := must.Get(db.Open(t.Context())).Writer.Exec("UPDATE approvals SET heartbeat_at = heartbeat_at - $1", by.Milliseconds())
			must.Succeed(t, err)
		}
		must.Succeed(t, db.AddApproval(t.Context(), &store.Approval{ID: "ask_orphan", Request: []byte("{}")}, time.Hour))
		age(2 * store.ApprovalLease)
		o.wantNoneWaiting()
		if err := o.person.Answer(t.Context(), "ask_orphan", AllowOnce, "tester"); err == nil || !strings.Contains(err.Error(), "has gone") {
			t.Errorf("got %v", err)
		}
		age(8 * 24 * time.Hour)
		must.Succeed(t, o.answer(order(), AllowOnce))
		if _, err := o.person.Get(t.Context(), "ask_orphan"); !fault.Is(err, fault.NotFound) {
			t.Errorf("got %v, want it pruned", err)
		}
	})
}

func TestAFloodIsBounded(t *testing.T) {
	o := newOffice(t, "", "")
	q := order()
	verdicts := make(chan error, 30)
	for range cap(verdicts) {
		go func() { verdicts <- o.asker.Ask(t.Context(), q) }()
	}
	must.Succeed(t, o.person.Answer(t.Context(), o.held("cli", maxShown)[0].ID, AllowKind, "tester"))
	for range cap(verdicts) {
		must.Succeed(t, <-verdicts)
	}
	if asked := must.Get(o.person.List(t.Context(), Filter{Ended: true})); len(asked) != maxShown {
		t.Errorf("the person was shown %d, want %d", len(asked), maxShown)
	}
	q.Kind = "POST shop.test/other"
	for range maxRefusals {
		wantRefusal(t, o.answer(q, Refuse), "a person refused it")
	}
	wantRefusal(t, o.asker.Ask(t.Context(), q), "asks no more")
}

func TestTheWebhookIsToldAndItsTextQuotesNoPage(t *testing.T) {
	told := make(chan []byte, 1)
	var key atomic.Value
	hook := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		key.Store(r.Header.Get("Idempotency-Key"))
		told <- must.Get(io.ReadAll(r.Body))
	}))
	defer hook.Close()
	o := newOffice(t, "", fmt.Sprintf("webhook: %q", hook.URL))
	q := order()
	q.URL += "/<!channel>\u202e"
	o.ask(t.Context(), q)
	var got struct {
		Event, Text, ID, URL string
		Body                 []string
	}
	must.Succeed(t, json.Unmarshal(<-told, &got))
	want := fmt.Sprintf(`{approval A write by order, version 1, waits for approval: glovebox approvals show %s %[1]s https://shop.test/cart/<!channel>\u{202e} [n=1\u{0}\xff]}`, key.Load())
	if fmt.Sprint(got) != want {
		t.Errorf("got %v, want %s", got, want)
	}
}
