package step

import (
	"context"
	"encoding/json"
	"time"

	"glovebox/internal/document/locator"
	"glovebox/runtime/fault"
)

// Step describes an action on one element, or a wait for one.
type Step struct {
	Target  locator.Target // has at least one part
	Timeout time.Duration
	// Wait says that the step only waits for the element to appear, and so calls [Follower.Poll].
	Wait bool
	// Exact says that an element with another text cannot stand in.
	Exact bool
	// ForText says that the step only reads the element's text.
	ForText bool
}

// Hook is called as each step begins. It returns [Direct] for a step that it does not care about.
type Hook func(Step) Follower

// Action is what a step does with its element.
type Action func(*Element) error

// Follower wraps the stages of one step. Its methods are called one at a time.
type Follower interface {
	// Run wraps the whole step. attempt retries by itself for as long as it is told.
	Run(ctx context.Context, attempt func(timeout time.Duration) error) error
	// EnterFrame wraps each try to enter a frame on the way to the element. The outermost has depth 0.
	EnterFrame(ctx context.Context, depth int, frame *Element, enter Action) error
	// Act wraps each try of the action. It may run act on another element of the same document.
	Act(ctx context.Context, element *Element, act Action) error
	// Poll hears of each try of a wait: how many elements match, and whether the wait is over.
	// It reports whether another element ends the wait.
	Poll(ctx context.Context, element *Element, matches int, over bool) bool
}

// Direct is the [Follower] that changes nothing. Embed it to wrap only some stages.
type Direct struct{ Timeout time.Duration }

// Run makes one attempt, for the step's whole time.
func (d Direct) Run(_ context.Context, attempt func(time.Duration) error) error {
	return attempt(d.Timeout)
}

// EnterFrame enters the frame that was named.
func (Direct) EnterFrame(_ context.Context, _ int, frame *Element, enter Action) error {
	return enter(frame)
}

// Act acts on the element that was named.
func (Direct) Act(_ context.Context, element *Element, act Action) error { return act(element) }

// Poll never ends a wait.
func (Direct) Poll(context.Context, *Element, int, bool) bool { return false }

// Element is a target within one document, with what the page last said of it.
// The page resolves the target anew for each call. It belongs to one step.
type Element struct {
	Document Document
	Target   *locator.Target // nil means the whole document
	// Check goes with the next call that resolves the target, so it costs no round trip.
	Check Check

	Chosen      string          // what the target was last taken to mean
	Unexpected  bool            // the element failed Check.Expect
	Fingerprint json.RawMessage // redacted; set if Check.Describe asked for it
}

// Check is what the page is to do with an element before it acts on it.
type Check struct {
	Expect   string `json:"expect,omitempty"` // an element with another label fails with [ErrUnexpected]
	Describe bool   `json:"describe,omitempty"`
	Lists    *Lists `json:"lists,omitempty"` // goes with Describe
}

// Lists asks what the items are that a target's indexes pick from.
type Lists struct {
	Among  []locator.Target `json:"among"`
	Row    *locator.Target  `json:"row,omitempty"` // the start of the target, if that picks a row by its name
	Markup bool             `json:"markup"`        // with the whole page, if an index has more than one or that row has others like it
}

// ErrUnexpected ends a call whose element has not the label in [Check.Expect]. Nothing was done to it.
var ErrUnexpected error = Transient{fault.New(fault.NotFound, "the target found another element than before").Try("Take a snapshot.")}

// Fingerprint decodes an element's fingerprint. It is nil if the page gave none.
func Fingerprint[T any](e *Element) *T {
	var decoded *T
	if json.Unmarshal(e.Fingerprint, &decoded) != nil {
		return nil
	}
	return decoded
}

// Document is what a hook may ask of the document that holds an element.
type Document interface {
	URL() string
	// Parsed reports whether its HTML has been read to the end.
	Parsed() bool
	// FrameSelectors lists a selector for each frame around it, outermost first. One that is not known is empty.
	FrameSelectors(ctx context.Context) []string
	// Find resolves the element's target, and does nothing with it.
	Find(ctx context.Context, element *Element) error
	// Query runs an operation of page/heal.js, and decodes its redacted result.
	Query(ctx context.Context, element *Element, operation string, arguments map[string]any, result any) error
	// Marked returns the element behind a mark in such a result. Messages call it by name.
	Marked(mark, name string) *Element
}
