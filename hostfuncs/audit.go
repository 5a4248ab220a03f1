package hostfuncs

import (
	"encoding/json"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"glovebox/internal/base/lazy"
	"glovebox/internal/base/plainjson"
	"glovebox/internal/browser"
	"glovebox/internal/browser/recording"
	"glovebox/internal/record"
	"glovebox/internal/runs"
	"glovebox/internal/session"
	"glovebox/runtime/fault"
	"glovebox/safety"
	"glovebox/safety/audit"
	"glovebox/safety/redact"
)

// auditNotes are what a call's audit entry and its step in a run's timeline say beyond its outcome.
type auditNotes struct {
	subject json.RawMessage // the argument that says what was acted on
	session string
	picture []byte // a screenshot that it took
}

func (n auditNotes) target() (target string) {
	if n.subject != nil && json.Unmarshal(n.subject, &target) != nil {
		return string(n.subject) // a locator chain
	}
	return target
}

// noteStep tells a session of a call that may make its page write, for the person who is then asked.
func (c *call) noteStep(s *session.Session) {
	if op := catalogue[c.operation]; c.policy.GuardsWrites() && (op.Permission > safety.ReadOnly || op.Acts || op.Name == "browser_navigate") {
		s.NoteStep(op.Name, c.audit.target())
	}
}

// subjects are the arguments that say what a call acts on, in order of
// preference. Values to type, code and bodies stay out of the log.
var subjects = []string{"url", "target", "go", "selector", "pattern", "name", "key", "run_id", "action"}

func subjectOf(operation string, given map[string]json.RawMessage) json.RawMessage {
	for _, name := range subjects {
		if subject := given[name]; subject != nil && string(subject) != `""` {
			return subject
		}
	}
	if operation == "browser_fill" {
		return plainjson.Must(filledTargets(given["fields"]))
	}
	return nil
}

// filledTargets names a form's fields, each with the secret that it takes, and no value.
func filledTargets(fields json.RawMessage) string {
	var targets []string
	for _, field := range gjson.ParseBytes(fields).Array() {
		target := field.Get("target").String()
		if secret := field.Get("secret").String(); secret != "" {
			target += " (secret " + secret + ")"
		}
		targets = append(targets, target)
	}
	return strings.Join(targets, ", ")
}

// account counts a finished call and audits it.
func (d *Dispatcher) account(c *call, op *Operation, args json.RawMessage, result any, err error) {
	if failed, ok := result.(failedResult); ok && failed.Failure() != nil {
		// Only the run knows what was typed, and its own entry has the message.
		err = fault.New(failed.Failure().Code, "the run failed")
	}
	took := time.Since(c.began)
	d.usage[op.Name].add(took, err != nil)
	typed := typedIn(op.Name, args, err)
	if c.run != nil {
		c.run.NoteTyped(typed, err)
	}
	if op.Local && (!fault.Is(err, fault.Denied) || op.Name == "call_tool") { // what call_tool names has its own entry
		return
	}

	redactor := c.redactor()
	target := redactor.RedactString(c.audit.target())
	err = redactor.RedactError(err)
	if c.run != nil {
		c.run.Record(runs.Action{Operation: op.Name, Target: target, Session: c.audit.session, Took: took, Picture: c.audit.picture}, err)
		return
	}
	if err != nil {
		err = fault.From(err).Map(func(text string) string { return redact.MaskValues(text, typed) })
	}
	entry := audit.Entry{Client: c.Client, Profile: c.profile.Name, Session: c.audit.session, Operation: op.Name, Target: target}
	c.agent.Note(d.parts.Audit.Record(c.policy, entry, err))
}

// keptByField is what a field made of a value that it did not keep.
var keptByField = lazy.Regexp(`: it holds ("(?:[^"\\]|\\.)*")`)

// typedIn lists what a call tried to type, in the forms that an error may quote. There are at most runs.MaxTyped.
func typedIn(operation string, args json.RawMessage, err error) (values []string) {
	switch operation {
	case "browser_fill":
		given := gjson.GetBytes(args, "fields.#.value").Array()
		for _, value := range given[:min(len(given), maxFields)] {
			values = append(values, value.String(), `"`+value.String()+`"`) // in quotes, even a short one can be found
		}
	case "browser_dialog", "browser_type":
		values = append(values, gjson.GetBytes(args, "text").Str)
	case "browser_press":
		keys := gjson.GetBytes(args, "keys").Str
		if gjson.GetBytes(args, "as_text").Bool() {
			values = append(values, keys)
		} else if fault.Is(err, fault.Invalid) { // text was given in place of the names of keys
			values = strings.FieldsFunc(keys, func(r rune) bool { return r == ' ' || r == '+' })
			values = values[:min(len(values), maxFields)]
		}
	default:
		return nil
	}
	if err != nil {
		if kept := keptByField().FindStringSubmatch(fault.From(err).Message); kept != nil {
			values = append(values, kept[1])
		}
	}
	return values
}

// stepNotes are what an agent's call has done in the browser, for save_script's from_session.
type stepNotes struct {
	of      *record.StepLog // the session's; nil unless the call used a browser
	moment  recording.Moment
	touches []recording.Element
	// dropDowns says of each field of a fill whether options were chosen in a custom drop-down.
	dropDowns []bool
}

// follow notes the call's use of a tab.
func (t *stepNotes) follow(tab *browser.Tab, began time.Time) {
	t.moment = tab.Moment(began)
	tab.Hook = recording.Hook(func(used recording.Element) { t.touches = append(t.touches, used) })
}

// addToLog adds the finished call to its session's step log.
func (t *stepNotes) addToLog(operation string, args json.RawMessage, result any, err error) {
	if t.of == nil || t.moment.Tab == "" {
		return
	}
	rows, _ := result.(json.RawMessage)
	made := record.ToolCall{Moment: t.moment, Name: operation, Args: gjson.ParseBytes(args), Touches: t.touches, DropDowns: t.dropDowns, Failed: err != nil, Empty: string(rows) == "[]"}
	for _, step := range made.Steps() {
		t.of.Add(step)
	}
}
