package api

import (
	"bufio"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/google/jsonschema-go/jsonschema"
	"github.com/tidwall/gjson"

	"glovebox"
	"glovebox/configs"
	"glovebox/hostfuncs"
	"glovebox/internal/base/plainjson"
	"glovebox/internal/dev/must"
	"glovebox/internal/format"
	"glovebox/internal/store/storetest"
	"glovebox/runtime/fault"
	"glovebox/safety"
)

// cacheDir is shared, so that the JS engine is compiled once.
var cacheDir string

func TestMain(m *testing.M) {
	home := must.Get(os.MkdirTemp("", "gb-api-"))
	defer os.RemoveAll(home)
	defer storetest.Stop()
	must.Do(os.Setenv("GLOVEBOX_HOME", home))
	must.Do(os.Unsetenv("GLOVEBOX_DATABASE_URL"))
	cacheDir = filepath.Join(home, "cache")
	m.Run()
}

const maxTestRequest = 1 << 20

func openBox(t *testing.T, data string) *glovebox.Glovebox {
	box := glovebox.New(must.Get(configs.Load(configs.Options{})), glovebox.Options{Home: configs.Folders{Data: data, Cache: cacheDir}})
	t.Cleanup(box.Close)
	return box
}

// client is a program that calls a server of its own as one HTTP client.
type client struct {
	t      *testing.T
	origin string
	stop   func() // stops its server's API, as a signal does
}

func newClient(t *testing.T, box *glovebox.Glovebox, name string) client {
	life, end := context.WithCancel(t.Context())
	a := &API{Glovebox: box, Life: life, MaxRequestBytes: maxTestRequest, Caller: func(context.Context) hostfuncs.Caller { return hostfuncs.Caller{Client: name} }}
	routes := http.NewServeMux()
	routes.Handle(Prefix, a.Handler())
	routes.HandleFunc("/openapi.json", a.Describe)
	server := httptest.NewServer(routes)
	t.Cleanup(server.Close)
	return client{t, server.URL, func() {
		end()
		a.Wait()
	}}
}

func soleClient(t *testing.T) client { return newClient(t, openBox(t, t.TempDir()), "http-1") }

type reply struct {
	*http.Response
	body string
}

func (r reply) get(path string) gjson.Result { return gjson.Get(r.body, path) }

// open sends "METHOD PATH", with headers as names and values in turn.
func (c client) open(ctx context.Context, route, body string, headers ...string) (*http.Response, error) {
	method, path, _ := strings.Cut(route, " ")
	request := must.Get(http.NewRequestWithContext(ctx, method, c.origin+path, strings.NewReader(body)))
	for i := 0; i < len(headers); i += 2 {
		request.Header.Set(headers[i], headers[i+1])
	}
	return new(http.Transport).RoundTrip(request) // which takes no proxy from the environment
}

func (c client) want(status int, route, body string, headers ...string) reply {
	c.t.Helper()
	response := must.Get(c.open(c.t.Context(), route, body, headers...))
	defer response.Body.Close()
	got := reply{response, string(must.Get(io.ReadAll(response.Body)))}
	if got.StatusCode != status {
		c.t.Errorf("%s %.100s: got %d %.300s, want %d", route, body, got.StatusCode, got.body, status)
	}
	return got
}

func code(text string) string { return string(plainjson.Must(map[string]string{"code": text})) }

func TestEachFailureHasItsStatusAndItsCode(t *testing.T) {
	c := soleClient(t)
	for _, test := range []struct {
		route, body string
		status      int
		code        fault.Code
	}{
		{"POST /api/run_code", code("return 1"), 200, ""},
		{"POST /api/list_runs", "", 200, ""},
		{"POST /api/run_code", `{"code":`, 400, fault.Invalid},
		{"POST /api/run_code", `{"source": "1"}`, 400, fault.Invalid},
		{"POST /api/list_runs?limit=1", "", 400, fault.Invalid},
		{"POST /api/fetch", `{"url": "http://127.0.0.2:9"}`, 403, fault.Denied},
		{"POST /api/run_code", code(`await fetch("http://127.0.0.2:9")`), 403, fault.Denied},
		{"POST /api/absent", "", 404, fault.NotFound},
		{"POST /api/state_get", "", 404, fault.NotFound}, // guests' plumbing
		{"GET /api/runs/run_absent/rows", "", 404, fault.NotFound},
		{"GET /api/runs/run_absent/rows?format=pdf", "", 400, fault.Invalid},
		{"GET /api/runs/run_absent/rows?limit=1", "", 400, fault.Invalid},
		{"GET /api/runs/run_absent/rows?partial=true;format=csv", "", 400, fault.Invalid},
		{"GET /api/artifacts/..%2Fglovebox.db", "", 404, fault.NotFound},
		{"GET /api/status", "", 405, fault.Invalid},
		{"POST /api/run_code", code(strings.Repeat(" ", maxTestRequest)), 413, fault.TooLarge},
		{"POST /api/run_code", code("throw new Error()"), 422, fault.ScriptError},
		{"POST /api/run_code", `{"code": "for (;;);", "limits": {"fuel": 1000000}}`, 422, fault.OutOfFuel},
		{"POST /api/run_code", `{"code": "await new Promise(done => setTimeout(done, 9000))", "limits": {"timeout": "50ms"}}`, 504, fault.Timeout},
	} {
		if got := c.want(test.status, test.route, test.body); got.get("error.code").Str != string(test.code) || !gjson.Valid(got.body) {
			t.Errorf("%s %.100s: got %.300s, want the code %q", test.route, test.body, got.body, test.code)
		}
	}
}

func TestEveryCodeInTheManualHasAStatus(t *testing.T) {
	codes := regexp.MustCompile("(?m)^\\| `([a-z_]+)` \\|").FindAllStringSubmatch(string(must.Get(os.ReadFile("../../docs/errors.md"))), -1)
	for _, found := range codes {
		if statuses[fault.Code(found[1])] == 0 {
			t.Errorf("%s has no status", found[1])
		}
	}
	if len(codes) != len(statuses) {
		t.Errorf("the manual has %d codes, and %d have a status", len(codes), len(statuses))
	}
}

func TestEveryOperationIsDescribed(t *testing.T) {
	description := soleClient(t).want(200, "GET /openapi.json", "")
	for _, op := range hostfuncs.Operations(hostfuncs.Unlisted, safety.Full) {
		if got := description.get("paths./api/" + op.Name + ".post.operationId").Str; got != op.Name {
			t.Errorf("%s: got the operation %q", op.Name, got)
		}
	}
	for _, route := range []string{"runs/{run_id}/rows", "artifacts/{name}"} {
		responses := description.get("paths").Map()[Prefix+route].Get("get.responses")
		if types := responses.Get("200.content.@keys").Raw; types != `["*/*"]` || responses.Get("default").Exists() {
			t.Errorf("%s: a generated client would parse the file, by %s", route, responses.Raw)
		}
	}
	for _, found := range regexp.MustCompile(`"\$ref":"#/([^"]+)"`).FindAllStringSubmatch(description.body, -1) {
		if !description.get(strings.ReplaceAll(found[1], "/", ".")).Exists() {
			t.Errorf("%s refers to nothing", found[0])
		}
	}
}

func TestALongResultComesWholeOrSaysThatItDoesNot(t *testing.T) {
	c := soleClient(t)
	whole := c.want(200, "POST /api/run_code", code(`for (let i = 0; i < 5000; i++) emit({i, text: "x".repeat(100)})`))
	again := c.want(200, "POST /api/get_run_report", `{"run_id": `+whole.get("run_id").Raw+`}`)
	if whole.get("rows.#").Int() != 5000 || again.get("rows.#").Int() != 5000 {
		t.Errorf("got %s and %s rows, want 5000", whole.get("rows.#"), again.get("rows.#"))
	}
	cut := c.want(200, "POST /api/run_code", code(`const text = "x".repeat(500_000); for (let i = 0; i < 34; i++) emit(text)`))
	if cut.get("rows").Exists() || cut.get("partial.row_count").Int() != 34 || !strings.Contains(cut.get("note").Str, "cut short") {
		t.Errorf("got %.300s, want a partial report", cut.body)
	}
	c.wantAsDescribed("run_code", cut)
}

// wantAsDescribed holds an operation's answer to its schema, in which each member at its top must be declared.
func (c client) wantAsDescribed(operation string, got reply) {
	c.t.Helper()
	description := c.want(200, "GET /openapi.json", "")
	response := description.get("paths./api/" + operation + ".post.responses." + strconv.Itoa(got.StatusCode))
	if !response.Exists() {
		response = description.get("components.responses.Failure")
	}
	reference := response.Get("content.application/json.schema.$ref").Str
	text := fmt.Sprintf(`{"$ref": %q, "$defs": %s}`, reference, description.get("components.schemas").Raw)
	var schema jsonschema.Schema
	must.Do(json.Unmarshal([]byte(strings.ReplaceAll(text, "#/components/schemas/", "#/$defs/")), &schema))
	if err := must.Get(schema.Resolve(nil)).Validate(gjson.Parse(got.body).Value()); err != nil {
		c.t.Errorf("%s: %.500v", operation, err)
	}
	declared := schema.Defs[path.Base(reference)]
	for name := range gjson.Parse(got.body).Map() {
		if declared.Properties[name] == nil && declared.AdditionalProperties == nil {
			c.t.Errorf("%s: %s does not declare %s", operation, reference, name)
		}
	}
}

func TestAnswersAreAsDescribed(t *testing.T) {
	c := soleClient(t)
	check := func(status int, operation, args string) string {
		got := c.want(status, "POST /api/"+operation, args)
		c.wantAsDescribed(operation, got)
		return `{"run_id": ` + got.get("run_id").Raw + `}`
	}
	started := check(202, "start_run", code(`await new Promise(done => setTimeout(done, 60_000))`))
	check(202, "get_run_report", started)
	for _, run := range []string{
		check(200, "cancel_run", started),
		check(200, "run_code", `{"code": "emit(null); console.log(1); return null", "dry_run": true}`),
		check(403, "run_code", code(`await fetch("http://127.0.0.2:9")`)),
	} {
		check(200, "get_run_status", run)
		check(200, "get_run_report", run)
	}
}

func TestRowsDownloadInEveryFormat(t *testing.T) {
	c := soleClient(t)
	rowsOf := func(script string) string {
		response := must.Get(c.open(t.Context(), "POST /api/run_code", code(script)))
		defer response.Body.Close()
		return "GET /api/runs/" + gjson.GetBytes(must.Get(io.ReadAll(response.Body)), "run_id").Str + "/rows"
	}
	rows := rowsOf(`emit({name: "Lamp"}); emit({name: "=1+1", price: 2})`)
	for _, name := range format.Names {
		got := c.want(200, rows+"?format="+name, "")
		_, mediaType := format.FileType(name)
		if mediaType == "" || got.Header.Get("Content-Type") != mediaType || got.Header.Get(healthHeader) != "ok" || name != "xlsx" && !strings.Contains(got.body, "Lamp") {
			t.Errorf("%s: got %v %.100q", name, got.Header, got.body)
		}
	}
	failed := rowsOf(`emit(1); throw new Error("halfway")`)
	for route, want := range map[string]string{
		rows + "?format=csv":                    "name,price\nLamp,\n'=1+1,2\n",
		rowsOf(`return {a: 1}`) + "?format=csv": "a\n1\n",
		rowsOf(`let unused`):                    "[]\n",
		failed + "?partial=true&format=jsonl":   "1\n",
	} {
		if got := c.want(200, route, "").body; got != want {
			t.Errorf("%s: got %q, want %q", route, got, want)
		}
	}
	if got := c.want(422, failed, "").body; !strings.Contains(got, "halfway") || !strings.Contains(got, "partial=true") {
		t.Errorf("got %s, want the run's error and the way to its rows", got)
	}
}

func TestALiveRunsRowsStreamAndAreCutOffIfItFails(t *testing.T) {
	c := soleClient(t)
	for _, session := range []string{"", "named"} { // one is queued, and the other starts at once
		args := plainjson.Must(map[string]string{"session": session, "code": `emit(1); await new Promise(done => setTimeout(done, 60_000))`})
		run := c.want(202, "POST /api/start_run", string(args)).get("run_id")
		response := must.Get(c.open(t.Context(), "GET /api/runs/"+run.Str+"/rows?format=jsonl", ""))
		defer response.Body.Close()
		lines := bufio.NewReader(response.Body)
		if first, err := lines.ReadString('\n'); first != "1\n" {
			t.Fatalf("got %q and %v, want the first row", first, err)
		}
		c.want(200, "POST /api/cancel_run", `{"run_id": `+run.Raw+`}`)
		if _, err := io.ReadAll(lines); err == nil {
			t.Error("the rows of a cancelled run ended as if they were whole")
		}
	}
	run := c.want(202, "POST /api/start_run", code(`emit(1); await new Promise(done => setTimeout(done, 900)); emit(2)`)).get("run_id")
	got := c.want(200, "GET /api/runs/"+run.Str+"/rows?format=jsonl", "")
	if status := got.Header.Get(statusHeader) + got.Trailer.Get(statusHeader); got.body != "1\n2\n" || status != "completed" {
		t.Errorf("got %q and the status %q", got.body, status)
	}
}

func TestOverHTTP10RowsComeWholeOrNotAtAll(t *testing.T) {
	c := soleClient(t)
	rowsOf := func(args string) reply {
		run := c.want(202, "POST /api/start_run", args).get("run_id").Str
		connection := must.Get(net.Dial("tcp", strings.TrimPrefix(c.origin, "http://")))
		defer connection.Close()
		fmt.Fprintf(connection, "GET /api/runs/%s/rows?format=jsonl HTTP/1.0\r\n\r\n", run)
		response := must.Get(http.ReadResponse(bufio.NewReader(connection), nil))
		defer response.Body.Close()
		return reply{response, string(must.Get(io.ReadAll(response.Body)))}
	}
	if got := rowsOf(code(`emit(1); await new Promise(done => setTimeout(done, 1500)); throw new Error()`)); got.StatusCode != http.StatusUnprocessableEntity {
		t.Errorf("got %d %q for a run that failed", got.StatusCode, got.body)
	}
	got := rowsOf(`{"code": "emit('x'.repeat(9997))", "dry_run": true}`)
	if got.ContentLength != 10_000 || got.Header.Get(statusHeader) != "completed" || got.Header.Get(dryRunHeader) != "true" {
		t.Errorf("got %v", got.Header)
	}
}

func TestFilesAndRowsAreOnlyTheirClients(t *testing.T) {
	box := openBox(t, t.TempDir())
	owner := newClient(t, box, "http-2")
	other := newClient(t, box, "http-3")
	report := owner.want(200, "POST /api/run_code", code(`return await host.call("write_artifact", {name: "my page.html", base64: btoa("<script>1</script>")})`))
	file := "GET /api/artifacts/" + strings.ReplaceAll(report.get("result.artifact").Str, " ", "%20")
	got := owner.want(200, file, "")
	if got.body != "<script>1</script>" || !strings.HasPrefix(got.Header.Get("Content-Disposition"), "attachment") {
		t.Errorf("got %v %q", got.Header, got.body)
	}
	if got := owner.want(206, file, "", "Range", "bytes=8-8").body; got != "1" {
		t.Errorf("got the range %q", got)
	}
	other.want(404, file, "")
	other.want(404, "GET /api/runs/"+report.get("run_id").Str+"/rows", "")
}
