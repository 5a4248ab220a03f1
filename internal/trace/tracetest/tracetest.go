// Package tracetest serves small sites on which the source of a value is known.
//
// A file in pages/ holds cases. Each starts with a line
//
//	=== name | target | kind url path | rows
//
// where the third part is the right source, or "html" or "unknown". Several that are all right are joined by " or ", and
// [*] in a path stands for any index. rows is how many the generated script must return: 0 for one record, and none
// if it is not checked. Lines such as
//
//	> browser_click {"target": "#more"}
//
// may follow, for the calls to make before the trace. Then come the site's files, each under a line
//
//	--- path [type] [text that the request's body must hold]
//
// A path with a query answers only that query. The type ws sends its lines as
// messages once the page has sent one, and a stream stays open. A first line that
// starts "Link: " or "X-Name: " is sent as that header, and one such as "Status: 404" as the status.
//
// The files in sets/ are alike. The benchmark runs them all, and the tests only the cases whose name starts with "* ".
package tracetest

import (
	"cmp"
	"embed"
	"encoding/json"
	"fmt"
	"io"
	"io/fs"
	"mime"
	"net/http"
	"net/url"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/coder/websocket"
	esbuild "github.com/evanw/esbuild/pkg/api"
	"github.com/tidwall/gjson"

	"glovebox/internal/dev/must"
)

//go:embed pages sets
var pages embed.FS

// Case is a site, and what a trace of one of its elements must say.
type Case struct {
	Set          string // "pages", or its file in sets/
	Name, Target string
	Want         string
	Rows         int // -1 if there can be no script
	Framework    bool
	Calls        []Call // to make before the trace
	files        []file
}

// Call is one of a tool.
type Call struct {
	Tool      string
	Arguments map[string]any
}

type file struct {
	path, kind, asked string
	body              func() string
}

// Cases are those that the tests run. modules is the folder that has React and Vue.
func Cases(modules string) []Case {
	return slices.DeleteFunc(All(modules), func(c Case) bool { return !strings.HasPrefix(c.Name, "* ") })
}

// All has the cases of the benchmark too.
func All(modules string) []Case { return Read(pages, "*/*.txt", modules) }

// Read returns the cases in the files that match a pattern.
func Read(folder fs.FS, pattern, modules string) (cases []Case) {
	for _, name := range must.Get(fs.Glob(folder, pattern)) {
		set := strings.TrimSuffix(name, ".txt")
		if path.Dir(name) == "pages" {
			set = "pages"
		}
		cases = append(cases, parse(set, string(must.Get(fs.ReadFile(folder, name))), modules)...)
	}
	return cases
}

func parse(set, text, modules string) (cases []Case) {
	for _, one := range strings.Split("\n"+text, "\n=== ")[1:] {
		parts := strings.Split(one, "\n--- ")
		lines := strings.Split(parts[0], "\n> ")
		head := append(strings.Split(lines[0], " | "), "-1")
		c := Case{Set: set, Name: head[0], Target: head[1], Want: head[2]}
		c.Rows, _ = strconv.Atoi(head[3])
		for _, line := range lines[1:] {
			tool, arguments, _ := strings.Cut(line, " ")
			c.Calls = append(c.Calls, Call{tool, gjson.Parse(arguments).Value().(map[string]any)})
		}
		for _, part := range parts[1:] {
			title, body, _ := strings.Cut(part, "\n")
			words := append(strings.SplitN(title, " ", 3), "", "")
			f := file{words[0], words[1], words[2], func() string { return strings.TrimSpace(body) }}
			if path.Ext(f.path) == ".jsx" {
				c.Framework = true
				f.kind = "text/javascript"
				f.body = sync.OnceValue(func() string { return bundle(body, modules) })
			}
			c.files = append(c.files, f)
		}
		cases = append(cases, c)
	}
	return cases
}

func bundle(source, modules string) string {
	built := esbuild.Build(esbuild.BuildOptions{
		Stdin: &esbuild.StdinOptions{Contents: source, Loader: esbuild.LoaderJSX, ResolveDir: modules}, AbsWorkingDir: modules, Bundle: true, JSX: esbuild.JSXAutomatic,
		MinifyWhitespace: true, MinifySyntax: true,
		Alias: map[string]string{"vue": "vue/dist/vue.esm-bundler.js"}, Define: map[string]string{"process.env.NODE_ENV": `"production"`},
	})
	if len(built.Errors) > 0 {
		panic("building with the packages that `make lint` installs: " + built.Errors[0].Text)
	}
	return string(built.OutputFiles[0].Contents)
}

// prelude is what the pages' scripts have in common.
const prelude = `<!doctype html><meta charset=utf-8><link rel=icon href=data:,><script>
function get(url, init) { return fetch(url, init).then((r) => r.json()) }
function post(url, body) { return get(url, {method: "POST", headers: {"content-type": "application/json"}, body: JSON.stringify(body)}) }
function show(html) { document.body.insertAdjacentHTML("beforeend", html) }
function each(rows, render) { return rows.map(render).join("") }
function dollars(n) { return n.toLocaleString("en-US", {style: "currency", currency: "USD"}) }
function socket(path, first, hear) {
  const s = new WebSocket("ws://" + location.host + path);
  s.onopen = () => s.send(first);
  s.onmessage = (e) => hear(e.data, s);
}
</script><body>`

func (c Case) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	sent, _ := io.ReadAll(r.Body)
	for _, f := range c.files {
		name, query, _ := strings.Cut(f.path, "?")
		if wanted, _ := url.ParseQuery(query); name == r.URL.Path && (query == "" || wanted.Encode() == r.URL.Query().Encode()) && strings.Contains(string(sent), f.asked) {
			f.serve(w, r)
			return
		}
	}
	http.NotFound(w, r)
}

var headerLine = regexp.MustCompile(`^(Link|Status|X-[\w-]+): (.*)\n?`)

func (f file) serve(w http.ResponseWriter, r *http.Request) {
	body := f.body()
	kind := cmp.Or(f.kind, mime.TypeByExtension(path.Ext(r.URL.Path)), "application/json")
	if r.URL.Path == "/" {
		body = prelude + body
		kind = "text/html"
	}
	status := http.StatusOK
	if found := headerLine.FindStringSubmatch(body); found != nil {
		if found[1] == "Status" {
			status = must.Get(strconv.Atoi(found[2]))
		} else {
			w.Header().Set(found[1], found[2])
		}
		body = body[len(found[0]):]
	}
	if kind != "ws" {
		w.Header().Set("Content-Type", kind)
		w.WriteHeader(status)
		_, _ = io.WriteString(w, body)
		if kind == "text/event-stream" {
			_, _ = io.WriteString(w, "\n\n")
			_ = http.NewResponseController(w).Flush()
			<-r.Context().Done()
		}
		return
	}
	socket, err := websocket.Accept(w, r, nil)
	if err != nil {
		return
	}
	defer socket.CloseNow() //nolint:errcheck // the page has left
	for greeted := false; ; greeted = true {
		if _, _, err := socket.Read(r.Context()); err != nil {
			return
		}
		for line := range strings.SplitSeq(body, "\n") {
			if !greeted {
				_ = socket.Write(r.Context(), websocket.MessageText, []byte(line)) // the next read fails too
			}
		}
	}
}

// Answer is trace_source's.
type Answer struct {
	Sources []struct {
		Kind, URL, Path string
		Confidence      float64
		Confirmed       bool
		JoinedWith      []string `json:"joined_with"`
	}
	Code, Unknown, Unconfirmed string
	NoCode                     string `json:"no_code"`
	NeedsChrome                string `json:"needs_chrome"`
}

// Judge reports whether the top source at the usual confidence is the right one, and the
// highest confidence of a wrong one. The answer must be for a min_confidence of 0.
func (c Case) Judge(answer Answer) (right bool, wrongest float64) {
	right = c.Want == "unknown"
	for i, s := range answer.Sources {
		address, _ := url.Parse(s.URL)
		// A text that is made from several values may be labelled with any of them.
		wanted := slices.ContainsFunc(strings.Split(c.Want, " or "), func(want string) bool {
			return s.Kind == "html" && want == "html" || slices.ContainsFunc(append(s.JoinedWith, s.Path), func(part string) bool {
				got := fmt.Sprint(s.Kind, " ", address.Path, " ", part)
				return covers(got, want) || covers(want, got)
			})
		})
		if i == 0 && s.Confidence >= 0.5 {
			right = wanted
		}
		if !wanted {
			wrongest = max(wrongest, s.Confidence)
		}
	}
	return right, wrongest
}

// covers reports whether a source, in which [*] is any index, stands for another.
func covers(general, source string) bool {
	return regexp.MustCompile("^" + strings.ReplaceAll(regexp.QuoteMeta(general), `\[\*\]`, `\[(\d+|\*)\]`) + "$").MatchString(source)
}

// CountRows is the length of a script's result, or 0 if that is no list.
func CountRows(result json.RawMessage) int {
	var rows []json.RawMessage
	_ = json.Unmarshal(result, &rows)
	return len(rows)
}
