package presence

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/rs/zerolog"

	"glovebox/configs"
	"glovebox/internal/dev/must"
	"glovebox/internal/store"
	"glovebox/internal/store/storetest"
)

func TestMain(m *testing.M) {
	defer storetest.Stop()
	m.Run()
}

// onBoth gives a test a roster, and a board that shares only its database.
func onBoth(t *testing.T, test func(*testing.T, *Roster, Board)) {
	t.Setenv("GLOVEBOX_HOME", t.TempDir())
	profile := must.Get(configs.Load(configs.Options{}))
	storetest.OnBoth(t, func(t *testing.T, url string) {
		home := t.TempDir()
		open := func() *store.DB {
			db := store.New(home, url)
			t.Cleanup(db.Close)
			return db
		}
		board := Board{DB: open()}
		must.Get(board.DB.Open(t.Context()))
		roster := NewRoster(Parts{Profile: func() *configs.Profile { return profile }, DB: open(), Log: zerolog.Nop(), Period: 5 * time.Millisecond})
		t.Cleanup(roster.Close)
		test(t, roster, board)
	})
}

func awaitAgents(t *testing.T, board Board, count int) []State {
	t.Helper()
	for deadline := time.Now().Add(30 * time.Second); ; time.Sleep(5 * time.Millisecond) {
		states := must.Get(board.List(t.Context()))
		if len(states) == count {
			return states
		}
		if time.Now().After(deadline) {
			t.Fatalf("got %d agents, want %d", len(states), count)
		}
	}
}

func TestAClientsNamesAreBoundedAndPlain(t *testing.T) {
	onBoth(t, func(t *testing.T, roster *Roster, board Board) {
		for i := range 3 * maxNames {
			roster.Agent("one", Identity{Door: "test", Name: fmt.Sprint("a\u202e\n", i, strings.Repeat("x", 5000))})
		}
		states := awaitAgents(t, board, maxNames+1)
		if slices.ContainsFunc(states, func(s State) bool { return len(s.Name) > 2*maxShownName || strings.ContainsAny(s.Name, "\u202e\n") }) {
			t.Errorf("got %+v", states)
		}
		roster.Close()
		awaitAgents(t, board, 0)
	})
}

func TestEndingStopsOneAgentAndTellsItOnce(t *testing.T) {
	onBoth(t, func(t *testing.T, roster *Roster, board Board) {
		begin := func(client string) (context.Context, error) {
			ctx, stop := context.WithCancelCause(t.Context())
			return ctx, roster.Agent(client, Identity{Door: "test", Name: "same"}).Begin(&Call{Target: func() string { return "" }, Stop: stop})
		}
		spared := must.Get(begin("other"))
		for range 2 {
			ctx := must.Get(begin("one"))
			states := awaitAgents(t, board, 2)
			id := states[slices.IndexFunc(states, func(s State) bool { return s.Client == "one" })].ID
			if obeyed := must.Get(board.End(t.Context(), id)); !obeyed || !errors.Is(context.Cause(ctx), ErrEnded) || spared.Err() != nil {
				t.Fatalf("obeyed: %v; its call: %v; the other's: %v", obeyed, context.Cause(ctx), spared.Err())
			}
			if _, err := begin("one"); !errors.Is(err, ErrEnded) {
				t.Fatalf("its next call: got %v", err)
			}
		}
	})
}

func TestTheAgentsOfADeadProcessAreNotListed(t *testing.T) {
	onBoth(t, func(t *testing.T, _ *Roster, board Board) {
		must.Succeed(t, board.DB.PublishAgents(t.Context(), store.AgentNews{Roster: "dead", States: map[string][]byte{"a": []byte("{}")}}))
		for _, wantSilent := range []bool{false, true} {
			if got := awaitAgents(t, board, 1)[0].Silent; got != wantSilent {
				t.Errorf("silent: got %v, want %v", got, wantSilent)
			}
			age(t, board, "seen_at", store.AgentLease/2+time.Second)
		}
		awaitAgents(t, board, 0)
	})
}

// age moves a time of every agent into the past.
func age(t *testing.T, board Board, column string, by time.Duration) {
	must.Get(must.Get(board.DB.Open(t.Context())).Writer.ExecContext(t.Context(), "UPDATE agents SET "+column+" = "+column+" - $1", by.Milliseconds()))
}

func TestAPictureComesBackAfterALapseThatItsProcessDidNotSee(t *testing.T) {
	onBoth(t, func(t *testing.T, roster *Roster, board Board) {
		roster.parts.Period = time.Hour // the test makes the exchanges
		a := roster.Agent("one", Identity{Door: "test"})
		p := newPublisher(roster)
		must.Succeed(t, p.exchange())
		must.Get(board.Watch(t.Context(), a.id))
		a.view = view{taking: true, picture: []byte("still"), fresh: true}
		must.Succeed(t, p.exchange())

		age(t, board, "watched_at", time.Minute)
		if state := must.Get(board.Watch(t.Context(), a.id)); state.Picture != "" {
			t.Error("the state names a picture that has been deleted")
		}
		must.Succeed(t, p.exchange())
		if state := must.Get(board.Watch(t.Context(), a.id)); state.Picture == "" {
			t.Error("the picture was not stored again")
		}
	})
}
