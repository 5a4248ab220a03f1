//go:build unix

package apps

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"glovebox/internal/dev/must"
)

// forPlaywright gives the fewest calls of Playwright MCP that do what a step does.
func forPlaywright(step Step) (calls []Step, err error) {
	target, _ := step.Args["target"].(string)
	switch step.Tool {
	case "browser_navigate", "browser_snapshot":
		return []Step{step}, nil
	case "browser_tabs":
		if step.Args["action"] == "close" {
			return []Step{{step.Tool, Args{"action": "close"}}}, nil
		}
		index := map[bool]int{true: 1}[step.Args["match"] == "_popup"]
		return []Step{{step.Tool, Args{"action": "select", "index": index}}}, nil
	case "browser_click":
		return clicking(step, target), nil
	case "browser_press":
		for key := range strings.FieldsSeq(step.Args["keys"].(string)) {
			calls = append(calls, pressKey(key))
		}
		return calls, nil
	case "browser_type":
		if words, ok := step.Args["select"]; ok {
			return []Step{evaluate(target, selectWords, words)}, nil
		}
		return []Step{typeInto(":focus", step.Args["text"].(string))}, nil
	case "browser_read":
		if model, ok := editorModels[target]; ok {
			return []Step{evaluate(target, model+".getValue()").with("format", "string")}, nil
		}
		return []Step{{"browser_snapshot", Args{"target": target}}}, nil
	case "browser_drag":
		return []Step{dragging(step, target)}, nil
	case "browser_fill":
		return filling(step), nil
	}
	return nil, fmt.Errorf("%s has no translation for Playwright MCP", step.Tool)
}

// What an agent would see in a snapshot, and Glovebox finds out for itself.
var (
	selects = []string{
		"#id_shelf", "[name=action]", the("combobox", "Cell type"), "#inject-time-type-select", "#inject-time-interval-units",
		"#field_3_3", "#field_1_2", "[name=submit_mult]", "#plugins", `tr:has-text("price") select`,
		"#edit-104 [name=_status]", "#bulk-action-selector-top", "#bulk-edit [name=comment_status]", "#new_role", "label=Timezone", "label=Week Starts On",
	}
	multipleSelects = []string{"#id_subjects_from"}
	searchedLists   = []string{".field-publisher [role=combobox]"}
	checkedOnKeys   = []string{"#red-ui-clipboard-dialog-import-text"}
	choosers        = []string{"#id_contents", the("button", "Upload Files"), "#input_import_file", "text=Select Files"}
	// shownOnHover are rows whose controls are out of reach until then.
	shownOnHover = []string{"#post-104", `tr:has-text("Does oil help?")`, `tr:has-text("Cheap watches")`}
	// editorModels are expressions, of the element e, for what holds a code editor's whole text.
	editorModels = map[string]string{
		".CodeMirror":               "e.CodeMirror",
		"#sqlqueryform .CodeMirror": "e.CodeMirror",
		functionEditor:              "monaco.editor.getEditors().find((editor) => editor.getDomNode() === e)",
		fileEditor:                  codeMirror6,
		".jp-Cell .cm-editor":       codeMirror6,
	}
)

const (
	codeMirror6 = `((view) => ({getValue: () => String(view.state.doc), setValue: (insert) => view.dispatch({changes: {from: 0, to: view.state.doc.length, insert}})}))` +
		`(e.querySelector(".cm-content").cmTile.root.view)`
	selectWords = `{ e.focus(); const words = %s, at = e.textContent.indexOf(words); getSelection().setBaseAndExtent(e.firstChild, at, e.firstChild, at + words.length) }`
)

// visible is a target as Glovebox takes it: the one match that shows.
func visible(target string) string {
	if label, ok := strings.CutPrefix(target, "label="); ok {
		target = fmt.Sprintf("internal:label=%qi", label)
	}
	return target + " >> visible=true"
}

func pressKey(key string) Step { return Step{"browser_press_key", Args{"key": key}} }
func typeInto(target, text string) Step {
	return Step{"browser_type", Args{"target": target, "text": text}}
}

// evaluate runs JS on the element e. The values take the places of its verbs.
func evaluate(target, code string, values ...any) Step {
	return Step{"browser_evaluate", Args{"target": visible(target), "function": "(e) => " + withJSON(code, values)}}
}

// runCode is for what Playwright can do and its tools cannot.
func runCode(code string, values ...any) Step {
	return Step{"browser_run_code_unsafe", Args{"code": "async (page) => " + withJSON(code, values)}}
}

func withJSON(code string, values []any) string {
	for i, value := range values {
		values[i] = must.Get(json.Marshal(value))
	}
	return fmt.Sprintf(code, values...)
}

func clicking(step Step, target string) (calls []Step) {
	if position := step.Args["position"]; position != nil {
		return []Step{runCode("page.locator(%s).click({position: %s})", target, position)}
	}
	if row, _, _ := strings.Cut(target, " >> "); slices.Contains(shownOnHover, row) {
		calls = append(calls, Step{"browser_hover", Args{"target": row}})
	}
	return append(calls, Step{step.Tool, Args{"target": visible(target), "doubleClick": step.Args["count"] == 2, "button": cmp.Or(step.Args["button"], "left")}})
}

func dragging(step Step, target string) Step {
	to := step.Args["to"].(string)
	if position := step.Args["to_position"]; position != nil {
		return runCode("page.locator(%s).dragTo(page.locator(%s), {targetPosition: %s, steps: 10})", target, to, position)
	}
	return Step{step.Tool, Args{"startTarget": visible(target), "endTarget": visible(to)}}
}

// filling puts plain fields that follow each other into one call.
func filling(fill Step) (calls []Step) {
	var form []Args
	flush := func(next ...Step) {
		if form != nil {
			calls = append(calls, Step{"browser_fill_form", Args{"fields": form}})
		}
		form = nil
		calls = append(calls, next...)
	}
	fields := fill.Args["fields"].([]Args)
	submits := fill.Args["submit"] == true
	for i, field := range fields {
		target := field["target"].(string)
		value := cmp.Or[any](field["value"], Password).(string)
		plain := Args{"target": visible(target), "name": target, "type": "textbox", "value": value}
		switch {
		case editorModels[target] != "":
			flush(evaluate(target, editorModels[target]+".setValue(%s)", value))
		case slices.Contains(choosers, target):
			flush(click(visible(target)), Step{"browser_file_upload", Args{"paths": []string{"uploads/" + value}}})
		case slices.Contains(searchedLists, target):
			flush(click(visible(target)), typeInto(visible("[role=searchbox]"), value), click(visible(".select2-results >> "+the("option", value))))
		case slices.Contains(checkedOnKeys, target):
			flush(typeInto(target, value), pressKey("End"))
		case slices.Contains(multipleSelects, target):
			flush(Step{"browser_select_option", Args{"target": target, "values": strings.Split(value, ", ")}})
		case slices.Contains(selects, target):
			plain["type"] = "combobox"
			form = append(form, plain)
		case value == "true":
			plain["type"] = "checkbox"
			form = append(form, plain)
		case submits && i == len(fields)-1 && !strings.Contains(value, "\n"):
			flush(typeInto(visible(target), value).with("submit", true))
			return calls
		default:
			form = append(form, plain)
		}
	}
	if submits { // the last field takes no Enter
		flush(click(visible("form [type=submit]:is([name=_save], #submit)")))
	}
	flush()
	return calls
}
