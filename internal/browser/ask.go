package browser

import (
	"context"
	"encoding/json"
	"strconv"
	"strings"

	"glovebox/internal/browser/step"
)

// ariaModule is the part of the page's tools that answers the question "ariaTree".
const ariaModule = "aria-tree.js"

// Question asks about elements without running an agent's code. page/inspect.js lists most of the questions.
type Question struct {
	Target Target
	Ask    string // or "count", for {attached, visible}, or "ariaTree"
	Name   string // of an attribute or a style
	All    bool   // ask of every match, which may be none, and wait for none
}

var marksInJSON = strings.NewReplacer(`\u0001`, refMark, `\u0002`, endMark)

// Ask answers a question as JSON.
func (t Tab) Ask(ctx context.Context, q Question) (answer json.RawMessage, err error) {
	ask := func(e element) (err error) {
		answer, err = e.answer(ctx, q)
		return err
	}
	switch {
	case q.Ask == "count":
		answer = json.RawMessage(`{"attached":0,"visible":0}`)
		err = t.ifFramesExist(ctx, q.Target, ask)
	case q.All:
		answer = json.RawMessage(`[]`)
		err = t.ifFramesExist(ctx, q.Target, ask)
	case q.Ask == "visible": // a presence check never heals
		err = t.withTarget(ctx, q.Target, ask)
	default:
		forText := q.Ask == "textContent" || q.Ask == "innerText"
		err = t.withElement(ctx, step.Step{Target: q.Target, Exact: q.Ask == "ref", ForText: forText}, ask) // a ref is asked for by waitForSelector
	}
	return answer, err
}

// ifFramesExist is withTarget for a question about every match. Behind a frame that is not there are none, so action does not run.
func (t Tab) ifFramesExist(ctx context.Context, target Target, action func(element) error) error {
	return step.Retry(ctx, t.Timeout, func() error {
		e, err := t.locate(ctx, target, step.Direct{})
		if step.IsMissing(err) && step.IsTransient(err) {
			return nil
		} else if err != nil {
			return err
		}
		return action(e)
	})
}

// answer asks the page, and adds what only the host knows: the numbers of refs, and where the document is in its tab.
func (e element) answer(ctx context.Context, q Question) (answer json.RawMessage, err error) {
	d := e.doc
	operation := "ask"
	switch {
	case q.Ask == "count":
		operation = "countBoxes"
	case q.Ask == "ariaTree":
		operation = q.Ask
		err = d.loadModule(ctx, ariaModule)
	case q.All:
		operation = "askAll"
	}
	if err != nil {
		return nil, err
	}
	if q.Ask == "textContent" || q.Ask == "innerHTML" {
		q.Name = ""
		if local, isRef := e.loneRef(); isRef {
			q.Name = strconv.Itoa(local)
		}
	}
	if err := e.call(ctx, operation, args{"question": q.Ask, "name": q.Name}, &answer); err != nil {
		return nil, err
	}
	var area *Box
	switch {
	case q.Ask == "ref" || q.Ask == "ariaTree":
		return json.RawMessage(d.withRefs(marksInJSON.Replace(string(answer)))), nil
	case q.Ask == "box" && json.Unmarshal(answer, &area) == nil && area != nil:
		if err := d.inViewport(ctx, area); err != nil {
			return nil, err
		}
		return json.Marshal(area)
	}
	return answer, nil
}
