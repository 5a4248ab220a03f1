package browser

import (
	"cmp"
	"context"
	"encoding/json"
	"maps"
	"strings"
	"time"

	"github.com/go-rod/rod/lib/proto"

	"glovebox/internal/browser/keyboard"
	"glovebox/internal/browser/step"
	"glovebox/internal/document/locator"
	"glovebox/runtime/fault"
)

// Field is one thing to fill: with Secret if that is set, and otherwise with Value.
type Field struct {
	Target Target
	Value  string
	Secret string
	// Options chooses in a select: a list of {value}, {label}, {index} or {either}.
	Options json.RawMessage
	// Kind, if set, is what the field must be: "checkbox" or "file".
	Kind string
	// Files gives the paths of what Value names, if the field turns out to take files.
	Files func() ([]string, error)
}

// Form is fields to fill in order.
type Form struct {
	Fields []Field
	Submit bool
	Choose bool          // text for the search box of a drop-down names the option to choose
	Delay  time.Duration // above zero, text is typed key by key
}

// Filled is what a form's fields were taken to mean.
type Filled struct {
	Fields    []FilledField // as far as the call came
	Submitted string        // by what, such as "Enter in textbox @e1"
}

// FilledField is one field that was filled.
type FilledField struct {
	Chosen   string   // the element
	Selected []string // the values chosen in a select, or the options' texts in a custom drop-down
	Removed  []string // the texts of the earlier choices that were taken back, in one that holds several
	DropDown bool     // it was such a drop-down, and options were chosen
}

// Fill fills each field, and checks that the page holds every value.
func (t Tab) Fill(ctx context.Context, form Form) (filled Filled, err error) {
	var last *doc
	used := map[*doc]bool{}
	for i, field := range form.Fields {
		var done FilledField
		chosen, err := t.actRevealing(ctx, field.Target, func(e element) error {
			last = e.doc
			if field.Secret != "" {
				return e.fillSecret(ctx, field.Secret, used[e.doc])
			}
			wanted := args{"follows": used[e.doc], "keyByKey": form.Delay > 0, "chooses": form.Choose, "submits": form.Submit && i == len(form.Fields)-1}
			return e.fill(ctx, field, wanted, form.Delay, &done)
		})
		if err != nil {
			return filled, withProgress(err, i, len(form.Fields), "fields were filled")
		}
		used[last] = true
		done.Chosen = cmp.Or(done.Chosen, chosen)
		filled.Fields = append(filled.Fields, done)
	}
	delete(used, last)
	for earlier := range used {
		if err := earlier.confirmFillAfresh(ctx); err != nil {
			return filled, err
		}
	}
	if form.Submit {
		filled.Submitted, err = t.submit(ctx, last)
	}
	if err != nil {
		return filled, withProgress(err, len(form.Fields), len(form.Fields), "fields were filled, and not submitted")
	}
	return filled, nil
}

// maxTyped is the longest text that is typed key by key unasked. Longer text is no query for a list of suggestions.
const maxTyped = 200

// fill lets the page's tools say how the field takes a value. wanted tells them of its place in the form.
func (e element) fill(ctx context.Context, field Field, wanted args, delay time.Duration, done *FilledField) (err error) {
	t := e.tab()
	since := t.settler.begin()
	if err := t.watchdog.check(); err != nil {
		return err
	}
	var plan struct {
		By        string
		Selected  []string
		Removed   []string
		Value     string // as a routine is to enter it
		HasWidget bool   // one stands for the select that was set
	}
	maps.Copy(wanted, args{"value": field.Value, "options": field.Options, "kind": field.Kind})
	if err := e.call(ctx, "beginFill", wanted, &plan); err != nil {
		return t.ignoreExpectedError(err)
	}
	done.Selected = plan.Selected
	done.Removed = plan.Removed
	switch {
	case plan.By == "editor" || plan.By == "slider" || plan.By == "dropDown":
		wanted["value"] = plan.Value
		widget := e.control()
		err = widget.run(ctx, plan.By, wanted, done)
		done.Chosen = widget.Chosen // the target may be only a box around it
		done.DropDown = len(done.Selected) > 0
		return err
	case plan.By == "nothing":
		err = t.ignoreExpectedError(t.settler.settle(ctx, e.doc, since, false))
		if err == nil && plan.HasWidget {
			err = e.control().followSelect(ctx)
		}
	case plan.By == "click":
		err = e.control().click(ctx, Click{})
	case plan.By == "files":
		return e.uploadToInput(ctx, field)
	case plan.By == "chooser":
		return e.uploadByClick(ctx, field)
	case field.Value == "":
		err = t.input.press(ctx, keyboard.Named("delete"), 0)
	case delay > 0 || plan.By == "keys" && len(field.Value) <= maxTyped && !strings.ContainsAny(field.Value, "\r\n"):
		err = t.input.press(ctx, keyboard.Typing(field.Value), delay)
	default:
		insert := []proto.Request{proto.InputInsertText{Text: field.Value}}
		err = t.input.dispatch(ctx, inputEvents{in: e.doc, to: e.doc.ancestry()[0].target, events: insert, fillsText: true, since: &since})
	}
	if err != nil {
		return err
	}
	return e.doc.confirmFill(ctx)
}

// followSelect chooses again in a widget that has not followed the select that it stands for.
func (e element) followSelect(ctx context.Context) error {
	var options []json.RawMessage
	if e.doc.call(ctx, "optionsNotShown", nil, &options) != nil || options == nil {
		return context.Cause(ctx) // a page that cannot be asked has acted on the choice
	}
	return step.Final(e.run(ctx, "dropDown", args{"options": options}, new(FilledField)))
}

// control is the field that the last fill began on, which its target may only label or contain.
func (e element) control() element {
	return e.doc.element(&Target{Text: e.Target.Text, Steps: []locator.Step{{Kind: "subject"}}})
}

// confirmFill fails if the page has not kept the last value. It passes a page that has moved on: that took the value and acted on it.
func (d *doc) confirmFill(ctx context.Context) error {
	if locked(d.context(), func() bool { return d.fillHolds }) {
		return nil
	}
	return d.confirmFillAfresh(ctx)
}

// confirmFillAfresh is confirmFill without the answer that the page gave when it last settled.
func (d *doc) confirmFillAfresh(ctx context.Context) error {
	if err := d.call(ctx, "confirmFill", nil, nil); fault.Is(err, fault.NotActionable) || ctx.Err() != nil {
		return err
	}
	return nil
}

// fillSecret fills a named secret, if the policy allows it on the field's origin and no page JS has tainted that.
func (e element) fillSecret(ctx context.Context, name string, follows bool) error {
	c := e.doc.context()
	var origin string
	if err := e.call(ctx, "fillSecret", args{"follows": follows}, &origin); err != nil {
		return err
	}
	value, err := c.policy().FieldSecret(name, origin)
	if err != nil {
		return err
	}
	if err := c.secrets.fillOrScript.lock(ctx); err != nil {
		return err
	}
	defer c.secrets.fillOrScript.unlock()
	if err := c.config.Taint.Check(origin); err != nil {
		return err
	}
	c.config.Confinement.SignInWith(name, origin)
	c.secrets.learn(name, value)
	c.update(func() { e.doc.hasSecret = true })
	if err := e.perform(ctx, "fillSecret", args{"value": value, "origin": origin, "follows": follows}); err != nil {
		return err
	}
	return e.doc.confirmFill(ctx)
}
