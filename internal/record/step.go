// Package record turns the steps of a person or an agent into a script.
package record

import (
	"slices"
	"sync"

	"glovebox/internal/browser"
)

// MostSteps bounds a recording.
const MostSteps = 500

// Action is a kind of step.
type Action string

// The actions, and what each takes as its Value.
const (
	Goto        Action = "goto" // a URL
	Go          Action = "go"   // back, forward or reload
	Click       Action = "click"
	DoubleClick Action = "dblclick"
	Hover       Action = "hover"
	Drag        Action = "drag"
	Scroll      Action = "scroll"    // to the end, which brought more
	Upload      Action = "upload"    // none: Name is the input's
	Fill        Action = "fill"      // text
	Secret      Action = "secret"    // none: Name is the secret's
	Select      Action = "select"    // none: Options is the labels
	Check       Action = "check"     // true or false
	Press       Action = "press"     // keys
	Dialog      Action = "dialog"    // accept or dismiss; Options is the text as JSON
	Value       Action = "value"     // an attribute, or none for the text
	Extract     Action = "extract"   // the rows' selector; Options is the fields
	Method      Action = "method"    // a method of the element or the page; Options is its arguments
	Operation   Action = "operation" // one that has no method; Options is its arguments
	Gap         Action = "gap"       // what happened that could not be recorded
)

// Step is one thing that was done.
type Step struct {
	browser.Moment
	Action  Action
	Element *browser.Touch // nil for a step on the page
	Goal    *browser.Touch // of a drag
	Value   string
	Options string // JS
	// Name is that of the input that a typed value stands for, of a secret, or of the step's part in the result.
	Name string
	// Awaited says that an extract had rows, which the script then waits for.
	Awaited bool
	// Keyed says that the page answered a fill's keys, which a script's fill does not send.
	Keyed bool
}

// Trail is the steps of an agent's session. It is safe for concurrent use.
type Trail struct {
	mu    sync.Mutex
	steps []Step
}

// Add keeps one step more than a script may have, which tells that there were too many.
func (t *Trail) Add(step Step) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if last := len(t.steps) - 1; last < MostSteps && (step.Action != Gap || last < 0 || t.steps[last].Value != step.Value) {
		t.steps = append(t.steps, step)
	}
}

// Steps returns those so far.
func (t *Trail) Steps() []Step {
	t.mu.Lock()
	defer t.mu.Unlock()
	return slices.Clone(t.steps)
}
