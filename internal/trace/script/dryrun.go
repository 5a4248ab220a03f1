package script

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"glovebox/internal/trace"
)

// DryRunInput is the input for a dry run: a run of the script against the capture, with no network.
// It keeps the script to one page, and from waiting.
const DryRunInput = `{"max_pages":1,"listen_ms":0,"wait_ms":0}`

// dryRunTime is the time in a dry run. It is far from the capture's, so that a script which holds that fails.
var dryRunTime = time.Date(2031, time.July, 9, 16, 43, 21, 500e6, time.UTC)

// DryRunCode is the code for a dry run.
func (script *Script) DryRunCode() string {
	return fmt.Sprintf("Date.now = () => %d; %s", dryRunTime.UnixMilli(), script.Code)
}

// makes reports whether a dry run's request is the one that the page would make at that time, but for paging and chance.
func (r *recipe) makes(e *trace.Exchange) bool {
	values := valuesOf(r.like(e).slots())
	return e.Method == r.exchange.Method && !slices.ContainsFunc(r.slots, func(s *slot) bool {
		isKnown := s.key != r.paged
		want := s.with(func(f fresh) string {
			if f.formula != nil {
				return f.formula.At(dryRunTime)
			}
			isKnown = isKnown && f.given != nil
			return s.value[f.From:f.To]
		})
		got, has := values[s.key]
		return !has && s.key != r.paged || isKnown && got != want && (!s.isNumber || gjson.Parse(got).Num != gjson.Parse(want).Num)
	})
}

// ServeCall answers a host call of a dry run from the capture, in place of the network and the browser.
// It returns nil, nil for an operation that needs neither.
func (script *Script) ServeCall(operation string, arguments json.RawMessage) (any, error) {
	type object = map[string]any
	e := script.source.Exchange
	c := script.source.Found
	args := gjson.ParseBytes(arguments)
	switch {
	case operation == "fetch":
		made := &trace.Exchange{Method: args.Get("method").Str, URL: args.Get("url").Str, PostData: args.Get("body").Str, RequestHeaders: map[string]string{}}
		for name, value := range args.Get("headers").ForEach {
			made.RequestHeaders[name.Str] = value.Str
		}
		at := slices.IndexFunc(script.recipes, func(r *recipe) bool { return r.makes(made) })
		if at < 0 {
			return nil, errors.New("it made a request that the page would not have")
		}
		if at < len(script.recipes)-1 {
			e = script.recipes[at].exchange
		}
		return object{"url": made.URL, "status": 200, "headers": e.ResponseHeaders, "body": e.Body}, nil
	case operation == "browser_navigate":
		return object{}, nil
	case operation == "browser_evaluate":
		return json.RawMessage(c.JSON), nil
	case operation != "browser_network":
		return nil, nil
	case !args.Get("id").Exists():
		return object{"entries": []object{{"id": e.ID, "url": e.URL, "status": 200}}}, nil
	case e.Streams:
		received := slices.DeleteFunc(slices.Clone(e.Messages[max(0, c.Message-100):c.Message+1]), func(m trace.Message) bool { return m.Sent })
		return object{"messages": object{"entries": received}}, nil
	}
	return object{"body": e.Body}, nil
}

// CheckResult fails unless a dry run's result is the captured data that holds the element's value.
func (script *Script) CheckResult(result json.RawMessage) error {
	got := gjson.ParseBytes(result)
	same := func(candidate gjson.Result) bool { return reflect.DeepEqual(candidate.Value(), script.want.Value()) }
	switch {
	case script.source.Found == nil:
		for _, value := range got.Get("#.value").Array() {
			if script.subject.IsShownBy(value.Str) || script.subject.Attribute != "" && strings.HasSuffix(value.Str, strings.TrimLeft(script.subject.Text, "./")) {
				return nil
			}
		}
	case script.key != "":
		if script.isKeyedResult(got) {
			return nil
		}
	case got.Raw == script.want.Raw || same(got) || slices.ContainsFunc(got.Array(), same):
		return nil
	}
	return errors.New("its result was not the captured data")
}

// isKeyedResult reports whether rows are the wanted object's members, each with its key. JavaScript may reorder them.
func (script *Script) isKeyedResult(rows gjson.Result) bool {
	left := script.want.Map()
	maps.DeleteFunc(left, func(_ string, member gjson.Result) bool {
		return script.kind != "" && member.Get("__typename").Str != script.kind
	})
	for _, row := range rows.Array() {
		fields, _ := row.Value().(map[string]any)
		key := row.Get(script.key).Str
		delete(fields, script.key)
		if want := left[key].Value(); !reflect.DeepEqual(want, fields) && !reflect.DeepEqual(want, fields["value"]) {
			return false
		}
		delete(left, key)
	}
	return len(left) == 0
}
