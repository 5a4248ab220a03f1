package heal

import (
	"encoding/json"
	"fmt"
	"slices"
	"time"

	"github.com/tidwall/gjson"

	"glovebox/internal/document"
	"glovebox/internal/document/locator"
	"glovebox/safety/confine"
)

// noElement stands for a field that is lost, so that it gives null and not what is now in its place.
const noElement = ":not(*)"

// listFingerprint is what is remembered of an extract.
type listFingerprint struct {
	Rows        list              `json:"rows"`
	Fields      map[string]column `json:"fields"` // by fieldKey
	Selectors   []string          `json:"slots"`  // of the elements that the rows held
	InputDigest string            `json:"setting"`
	Learned     time.Time         `json:"learned"`
	Mark        confine.Mark      `json:"mark,omitempty"`
}

func fieldKey(field document.ValueField) string { return field.Selector + "@" + field.Attr }

func readerOf(field document.ValueField) reader {
	return func(part *document.Document) string { return part.Value(field.Attr) }
}

// Extract is [document.Document.Extract] with healing. It learns the rows and the fields, and replaces a learned
// selector that no longer gives them. A field with no sure replacement gives null, and is noted as lost.
func (m *Memory) Extract(page *document.Document, address, selector string, fields document.Fields) (json.RawMessage, error) {
	result, err := page.Extract(selector, fields)
	if err != nil {
		return nil, err
	}
	x := extraction{
		memory: m, page: page, key: keyOf("extract "+selector, address), selector: selector,
		scriptFields: fields.ValueFields(), fields: fields, losses: map[string]Loss{},
	}
	found, exact, learn := m.lookup(x.key, &x.old)
	if err := x.selectRows(selector); err != nil {
		return result, nil //nolint:nilerr // XPath that gives values has no rows to learn
	}
	if found {
		x.healRows(x.old.InputDigest == m.inputDigest(address))
		x.healFields()
	}
	if x.changed {
		healed, err := page.Extract(x.rowSelector, x.fields)
		if err != nil {
			return nil, err
		}
		if x.rowSelector != selector && !hasValue(gjson.ParseBytes(healed)) {
			return result, nil // rows that give nothing of what is asked are no stand-in
		}
		result = healed
		m.Marks.Narrow(x.old.Mark)
	}
	x.report()
	x.markResolved()
	hasNewField := slices.ContainsFunc(x.scriptFields, func(field document.ValueField) bool {
		return x.old.Fields[fieldKey(field)].Tag == "" && x.isInSomeRow(field)
	})
	isStale := !exact || hasNewField || x.changed || x.old.Rows.Count == 0 || time.Since(x.old.Learned) > refreshAfter
	if learn && isStale && len(x.rows) > 0 && len(x.losses) == 0 {
		x.learn(address)
	}
	return result, nil
}

// hasValue reports whether extracted JSON holds anything that was found. A field of the type boolean is false if nothing was.
func hasValue(extracted gjson.Result) (found bool) {
	if extracted.Type != gjson.JSON {
		return extracted.Type != gjson.False && extracted.String() != ""
	}
	extracted.ForEach(func(_, member gjson.Result) bool {
		found = hasValue(member)
		return !found
	})
	return found
}

// An extraction is the state of one call of [Memory.Extract].
type extraction struct {
	memory       *Memory
	page         *document.Document
	key          string
	old          listFingerprint
	selector     string // the script's
	scriptFields []document.ValueField

	rowSelector string // the one in use, as are the fields
	fields      document.Fields
	rows        []*document.Document
	changed     bool // a selector in use is not the script's
	heals       []Heal
	losses      map[string]Loss // by the field's key in the memory
}

// report tells the memory of the heals and losses, once they stand.
func (x *extraction) report() {
	for _, heal := range x.heals {
		x.memory.Report(heal)
	}
	for key, loss := range x.losses {
		x.memory.noteLoss(key, loss)
	}
}

func (x *extraction) selectRows(selector string) (err error) {
	x.rowSelector = selector
	x.rows = []*document.Document{x.page}
	if selector != "" {
		x.rows, err = x.page.Select(selector, checkedRows)
	}
	return err
}

func (x *extraction) isInSomeRow(field document.ValueField) bool {
	return slices.ContainsFunc(x.rows, func(row *document.Document) bool {
		part := partOf(row, field.Selector)
		return part != nil && (field.Attr == "" || part.Value(field.Attr) != "")
	})
}

// markResolved keeps the script's selectors that have worked in this run from healing later in it.
func (x *extraction) markResolved() {
	for i, field := range x.fields.ValueFields() {
		if field == x.scriptFields[i] && x.isInSomeRow(field) {
			x.memory.markResolved(x.key + fieldKey(field))
		}
	}
	if x.rowSelector == x.selector && len(x.rows) > 0 {
		x.memory.markResolved(x.key)
	}
}

// healRows replaces a selector that finds no rows. An entry too old to know its list's title serves only the same input.
func (x *extraction) healRows(sameInput bool) {
	if len(x.rows) > 0 || x.memory.isResolved(x.key) || asksForState(x.selector) || x.old.Rows.Count == 0 && !sameInput {
		return
	}
	search := listSearch{matcher: newMatcher(&x.old.Rows), inputs: x.memory.inputs, fit: x.shareOfFieldsIn}
	for _, field := range x.scriptFields {
		search.wanted = append(search.wanted, wantedColumn{new(x.old.Fields[fieldKey(field)]), readerOf(field), field.Selector != ""})
	}
	match, _ := search.find(x.page.Lists())
	if match == nil || x.isOutside(match.Rows[0]) {
		return
	}
	selector := match.Selector()
	if selector == "" || x.selectRows(selector) != nil {
		return
	}
	x.changed = true
	x.heals = append(x.heals, Heal{Target: x.selector, Reason: "it found no rows", Selector: selector, Evidence: []string{match.evidence, "no other list fits"}})
}

// isOutside reports whether the start of the script's selector still finds one block, and a row is not in it.
func (x *extraction) isOutside(row *document.Document) bool {
	target, _ := locator.Parse(x.selector) // one that does not parse has no blocks
	return slices.ContainsFunc(target.Blocks(), func(block locator.Target) bool {
		found, _ := x.page.Select(block.Steps[0].Value, 2)
		return len(found) == 1 && !found[0].Holds(row)
	})
}

// shareOfFieldsIn is the share of the learned fields that some rows give as they were. One that any text would satisfy cannot make it whole.
func (x *extraction) shareOfFieldsIn(rows []*document.Document) float64 {
	var learned, working float64
	for _, field := range x.scriptFields {
		old, known := x.old.Fields[fieldKey(field)]
		if !known {
			continue
		}
		learned++
		if good, bad := countForms(sampleOf(rows), field, &old); good > bad && 2*good >= len(sampleOf(rows)) {
			working++
		}
	}
	return working / max(learned, 2)
}

// countForms counts the values of a field that have the learned form, and those that have another.
func countForms(rows []*document.Document, field document.ValueField, old *column) (good, bad int) {
	for _, row := range rows {
		switch part := partOf(row, field.Selector); {
		case part == nil || part.Value(field.Attr) == "":
		case old.hasForm(part.Value(field.Attr)):
			good++
		default:
			bad++
		}
	}
	return good, bad
}

func (x *extraction) healFields() {
	var broken, working []document.ValueField
	for _, field := range x.scriptFields {
		if x.isBroken(field) {
			broken = append(broken, field)
		} else if field.Selector != "" {
			working = append(working, field)
		}
	}
	for _, field := range broken {
		old := x.old.Fields[fieldKey(field)]
		search := x.searchFor(field, &old)
		for _, other := range working {
			search.claimed = append(search.claimed, columnOf(search.sample(), other.Selector, readerOf(other)))
		}
		verdict := search.find()
		if verdict.selector == "" {
			x.lose(field, &old, verdict.doubt)
			continue
		}
		x.use(field, verdict.selector)
		working = append(working, document.ValueField{Selector: verdict.selector, Attr: field.Attr})
		x.heals = append(x.heals, Heal{
			Target: x.selector, Field: field.Name, Reason: x.complaintAbout(field), Selector: verdict.selector,
			Evidence: []string{verdict.evidence, "no other part of the rows fits"},
		})
	}
}

func (x *extraction) searchFor(field document.ValueField, old *column) *columnSearch {
	return &columnSearch{old: old, read: readerOf(field), rows: x.rows, pairing: newMatcher(&x.old.Rows).pair(x.rows), known: x.old.Selectors}
}

func (x *extraction) use(field document.ValueField, selector string) {
	x.fields = x.fields.WithSelector(field.Name, selector)
	x.changed = true
}

// isBroken reports whether a learned field is in no row, has lost its values to another part, or goes by a position that now holds something else.
// One that is missing from only some rows, such as a sold-out item's price, is not.
func (x *extraction) isBroken(field document.ValueField) bool {
	old, known := x.old.Fields[fieldKey(field)]
	hasNewRows := x.rowSelector != x.selector
	switch {
	case !known || len(x.rows) == 0 || x.memory.isResolved(x.key+fieldKey(field)) || asksForState(field.Selector):
		return false
	case field.Selector == "" && !hasNewRows:
		return false
	case !x.isInSomeRow(field):
		return true
	case isPositional(field.Selector) && hasNewRows:
		search := x.searchFor(field, &old)
		now := columnOf(sampleOf(x.rows), field.Selector, search.read)
		return !search.holdsInEveryRow(field.Selector) || search.survivors >= 2 && !old.hasTellingForm() && !search.hasSameValues(now)
	case isPositional(field.Selector) && old.StandIn != "": // it has been wrong before
		search := x.searchFor(field, &old)
		return !search.hasSameValues(columnOf(sampleOf(x.rows), field.Selector, search.read))
	case isPositional(field.Selector) && old.mayHaveShifted(x.rows[0]) && x.hasShifted(field, &old):
		return true
	}
	good, bad := countForms(x.rows, field, &old)
	if good+bad == 0 { // it may rightly be empty, unless its values are on show elsewhere in their rows
		return x.searchFor(field, &old).find().evidence == sameValues
	}
	return (hasNewRows || isPositional(field.Selector) && len(old.Samples) > 2 && bad > 2) && good == 0 && bad > 0
}

// hasShifted reports whether the old rows have a field's values in another part, and no longer in its own.
func (x *extraction) hasShifted(field document.ValueField, old *column) bool {
	search := x.searchFor(field, old)
	kept, of := search.agreement(field.Selector)
	return of >= 2 && 2*len(kept) < of && slices.ContainsFunc(search.candidates(), search.hasSameValues)
}

func (x *extraction) complaintAbout(field document.ValueField) string {
	if x.isInSomeRow(field) {
		return fmt.Sprintf("%s now gives other values", fieldName(field))
	}
	return fieldName(field) + " is in no row"
}

func fieldName(field document.ValueField) string {
	if field.Attr != "" {
		return fieldKey(field)
	}
	if field.Selector == "" {
		return "the row's text"
	}
	return field.Selector
}

// lose notes a field that has no replacement, unless it may just be absent: a badge that few rows had, with nothing like it on show.
func (x *extraction) lose(field document.ValueField, old *column, doubt string) {
	isMisread := x.isInSomeRow(field)
	wasUsual := len(old.Samples) > 1 && len(old.Samples) >= len(x.old.Rows.Samples) && len(x.rows) > 1
	if doubt == "" && !isMisread && !wasUsual && x.rowSelector == x.selector {
		return
	}
	if doubt == "" {
		doubt = "nothing in the rows stands in for it"
	}
	x.losses[x.key+fieldKey(field)] = Loss{
		What: fmt.Sprintf("the field %q of extract(%.200q)", field.Name, x.selector),
		Why:  x.complaintAbout(field) + ", and " + doubt,
	}
	if isMisread {
		x.use(field, noElement)
	}
}

// learn remembers the rows and each column under the script's own selectors, even if they were healed.
func (x *extraction) learn(address string) {
	sample := sampleOf(x.rows)
	now := listFingerprint{
		Rows: x.rememberRows(), Fields: map[string]column{},
		InputDigest: x.memory.inputDigest(address), Learned: time.Now(), Mark: x.memory.Marks.Mark().Join(x.old.Mark),
	}
	for key, old := range x.old.Fields { // one that no row has now is kept, but its rows were other rows
		old.Rows = nil
		now.Fields[key] = old
	}
	var inUse []string
	for i, field := range x.fields.ValueFields() {
		c := rememberColumn(sample, field.Selector, readerOf(field))
		if len(c.Samples) == 0 {
			continue
		}
		if field != x.scriptFields[i] {
			c.StandIn = field.Selector
		}
		now.Fields[fieldKey(x.scriptFields[i])] = c
		inUse = append(inUse, field.Selector)
	}
	now.Selectors = selectorsBeside(sample, inUse...) // a replacement must stay a candidate for the next run
	x.memory.store(x.key, now)
}

func (x *extraction) rememberRows() list {
	if x.selector == "" {
		return list{Count: 1}
	}
	lists := x.page.Lists()
	at := slices.IndexFunc(lists, func(l document.List) bool {
		if len(l.Rows) < len(x.rows) || !slices.ContainsFunc(l.Rows, x.rows[0].Is) {
			return false
		}
		rows := recordsOf(l, x.rows).Rows
		return slices.EqualFunc(rows[:min(len(rows), checkedRows)], x.rows, (*document.Document).Is)
	})
	found := document.List{Rows: x.rows[:1], Whole: true}
	if at >= 0 {
		found = recordsOf(lists[at], x.rows)
	}
	rows := rememberList(found, lists, sampleOf(x.rows), x.memory.inputs)
	if at < 0 {
		rows.Filtered = true
		rows.Count = len(x.rows)
	}
	if x.rowSelector != x.selector {
		rows.StandIn = x.rowSelector
	}
	return rows
}
