package browser

import (
	"errors"
	"fmt"
	"slices"
	"testing"

	"github.com/go-rod/rod/lib/proto"

	"glovebox/internal/web/intercept"
	"glovebox/runtime/fault"
)

// chromeless is a backend whose tabs have no Chrome behind them.
type chromeless struct{ backend }

func (chromeless) initTab(*tabState) {}
func (chromeless) traits() *traits {
	return &traits{errLost: errLost, reconnectedNote: "Started anew."}
}

// contextWithTabs returns a context with blank tabs, each opened by the page that is named for it, if any.
func contextWithTabs(openers ...proto.TargetTargetID) *Context {
	c := new(Chrome).NewContext(Config{Interceptors: new(intercept.Set)})
	c.backend = chromeless{}
	for i, opener := range openers {
		c.tabs.add(&target{id: proto.TargetTargetID(fmt.Sprint("page", i+1)), context: c}, opener)
	}
	return c
}

func wantCurrent(t *testing.T, c *Context, id string) {
	t.Helper()
	if tab, err := c.tabs.choose(Choice{}); err != nil || tab == nil || tab.id != id {
		t.Errorf("got %v and %v, want tab %s", tab, err, id)
	}
}

func TestAClosedPopupHandsOverToItsOpener(t *testing.T) {
	c := contextWithTabs("", "", "page2")
	wantCurrent(t, c, "t1")
	c.tabs.current = c.tabs.open[2]
	c.tabs.removeClosed(c.tabs.current)
	wantCurrent(t, c, "t2")
}

func TestTheNextCallHearsOnceThatItsTabWasTakenBack(t *testing.T) {
	c := contextWithTabs("", "")
	reason := fault.New(fault.NotFound, "tab t1 has gone")
	c.tabs.removeWithReason(c.tabs.currentOrOldest(), reason)
	if _, err := c.tabs.choose(Choice{ReplacesPage: true}); !errors.Is(err, reason) {
		t.Errorf("got %v, want %v", err, reason)
	}
	if notes := c.notes.Take(); len(notes) > 0 {
		t.Errorf("got %q as well as the error", notes)
	}
	wantCurrent(t, c, "t2")
}

func TestALossFailsOnlyACallThatNeedsThePage(t *testing.T) {
	for replacesPage, want := range map[bool]error{false: errLost, true: nil} {
		c := contextWithTabs()
		c.connector.unreportedLoss = true
		_, err := c.tabs.choose(Choice{ReplacesPage: replacesPage})
		if noted := len(c.notes.Take()) == 1; !errors.Is(err, want) || noted != replacesPage || c.connector.unreportedLoss {
			t.Errorf("replacesPage %t: got %v and a note: %t", replacesPage, err, noted)
		}
	}
}

func TestNoNewChromeHidesALossOfCookies(t *testing.T) {
	c := contextWithTabs()
	c.stateChanges.Checkpoint(t.Context(), nil)
	c.stateChanges.MarkChanged()
	c.connector.unreportedLoss = true
	if _, err := c.connector.connect(t.Context()); !errors.Is(err, ErrStateLost) {
		t.Errorf("got %v, want the loss", err)
	}
}

func TestChooseOffer(t *testing.T) {
	offers := []offer{
		{TabSummary: TabSummary{ID: "t1", URL: "https://mail.test/", Busy: true}},
		{TabSummary: TabSummary{ID: "t2", URL: "https://shop.test/t3"}},
	}
	for match, want := range map[string]string{"": "t2", "shop": "t2", "t2": "t2", "t3": "", "mail": "busy", ".test": "ambiguous"} {
		var got string
		if chosen, err := chooseOffer(slices.Clone(offers), match); err != nil {
			got = string(fault.From(err).Code)
		} else if chosen != nil {
			got = chosen.ID
		}
		if got != want {
			t.Errorf("%q: got %q, want %q", match, got, want)
		}
	}
}
