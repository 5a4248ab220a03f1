package api

import (
	"bufio"
	"context"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"testing"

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
}

func newClient(t *testing.T, box *glovebox.Glovebox, name string) client {
	a := &API{Glovebox: box, MaxRequestBytes: maxTestRequest, Caller: func(context.Context) hostfuncs.Caller { return hostfuncs.Caller{Client: name} }}
	routes := http.NewServeMux()
	routes.Handle(Prefix, a.Handler())
	routes.HandleFunc("/openapi.json", a.Describe)
	server := httptest.NewServer(routes)
	t.Cleanup(server.Close)
	return client{t, server.URL}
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

func TestARepeatedStartRunsOnceOnAnyServer(t *testing.T) {
	for name, url := range map[string]string{"sqlite": "", "postgres": storetest.Postgres(t)} {
		t.Run(name, func(t *testing.T) {
			t.Setenv("GLOVEBOX_DATABASE_URL", url)
			data := t.TempDir()
			box := openBox(t, data)
			servers := []client{newClient(t, box, "http-1"), newClient(t, openBox(t, data), "http-1")}
			ids := make([]string, 8)
			var calls sync.WaitGroup
			for i := range ids {
				body := []string{`{"code": "return 1", "input": {}}`, `{"input":{},"code":"return 1"}`}[i/4]
				calls.Go(func() {
					ids[i] = servers[i%2].want(202, "POST /api/start_run", body, keyHeader, "one").get("run_id").Str
				})
			}
			calls.Wait()
			if runs := servers[0].want(200, "POST /api/list_runs", "").get("#.run_id").Array(); len(runs) != 1 || strings.Count(strings.Join(ids, " "), runs[0].Str) != len(ids) {
				t.Errorf("got the runs %v and the answers %v, want one run", runs, ids)
			}
			servers[0].want(400, "POST /api/start_run", code("return 2"), keyHeader, "one")
			if got := newClient(t, box, "http-2").want(202, "POST /api/start_run", code("return 2"), keyHeader, "one"); got.Header.Get(repeatedHeader) != "" {
				t.Error("a key of one client stood for another's call")
			}
		})
	}
}

func TestAKeyedRunOutlastsItsConnection(t *testing.T) {
	c := soleClient(t)
	script := code(`await new Promise(done => setTimeout(done, 300)); return "x".repeat(100_000)`) // too long an answer to keep
	ctx, drop := context.WithCancel(t.Context())
	go func() {
		defer drop()
		for c.want(200, "POST /api/list_runs", "").body == "[]" {
			c.want(200, "POST /api/status", "")
		}
	}()
	if response, err := c.open(ctx, "POST /api/run_code", script, keyHeader, "key"); err == nil {
		response.Body.Close()
	}
	<-ctx.Done()
	got := c.want(200, "POST /api/run_code", script, keyHeader, "key")
	if runs := c.want(200, "POST /api/list_runs", "").get("#").Int(); runs != 1 || len(got.get("result").Str) != 100_000 || got.Header.Get(repeatedHeader) != "true" {
		t.Errorf("got %d runs and %.200s", runs, got.body)
	}
}

func TestAKeyIsFreeAgainIfItsCallWasTurnedAway(t *testing.T) {
	c := soleClient(t)
	const forbidden = `{"url": "http://127.0.0.2:9"}`
	holder := c.want(202, "POST /api/start_run", `{"session": "default",
		"code": "await fetch('http://127.0.0.2:9').catch(() => emit(1)); await new Promise(done => setTimeout(done, 60_000))"}`).get("run_id")
	must.Get(c.open(t.Context(), "GET /api/runs/"+holder.Str+"/rows", "")).Body.Close() // it has the session by its first row
	c.want(409, "POST /api/fetch", forbidden, keyHeader, "key")
	c.want(200, "POST /api/cancel_run", `{"run_id": `+holder.Raw+`}`)
	c.want(403, "POST /api/fetch", forbidden, keyHeader, "key")
}
