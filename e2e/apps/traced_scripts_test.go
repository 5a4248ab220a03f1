//go:build apps

package apps

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"glovebox/internal/dev/must"
)

// A tracedScript is a value to trace, a change to the application, and what the trace's script must give after that.
type tracedScript struct {
	name   string
	steps  []Step
	target string
	change string // a shell script, which runs as the application's own do; empty if the list is no data
	// cells are paths in a row of the result. Their values must be the answer to the question, in any order of rows.
	cells    []string
	question string
	notes    []string // that the run must have, and no others
}

const (
	giteaIssue = `curl -fsS -o /dev/null -u "$LOGIN:$PASSWORD" --json '{"title": "New today"}' "$URL/api/v1/repos/tester/shop/issues"`
	// restock rewrites a series, and waits until Prometheus has scraped that.
	restock = `sed -i 's/"lamp"} .*/"lamp"} '$stock/ files/shop.txt
		until "$APP/usr/bin/promtool" query instant "$URL" shop_stock | grep -q "=> $stock "; do sleep 0.2; done`
)

var tracedScripts = map[*App][]tracedScript{
	Prometheus: {{
		name: "a query at the present time", steps: []Step{open("/classic/graph?g0.expr=shop_stock&g0.tab=1")}, target: "text=4172",
		change: "stock=5530; " + restock,
		cells:  []string{"metric.item", "value.1"}, question: `query shop_stock | sed 's/.*item="\([a-z]*\)".*=> /\1\t/'`,
	}, {
		name: "a graph of the last minute", steps: []Step{open("/classic/graph?g0.expr=shop_stock&g0.tab=0&g0.range_input=1m")},
		target: ".legend .line .label >> nth=0",
		change: `echo 'shop_stock{item="stool"} 1' >>files/shop.txt; stock=6642; ` + restock + "\nsleep 1 # for a step of the graph to fall after that",
		cells:  []string{"metric.item"}, question: `query shop_stock | sed 's/.*item="\([a-z]*\)".*/\1/'`,
	}},
	Gitea: {{
		name: "issues, from their second page", steps: []Step{open("/tester/shop/issues?state=open&page=2")}, target: "#issue-list a.issue-title >> nth=3",
		change: giteaIssue,
		cells:  []string{"value"}, question: "SELECT name FROM issue WHERE NOT is_closed",
	}, {
		name:   "the dashboard's repositories",
		steps:  []Step{open("/user/login"), submit("#user_name", User, "#password", Password)},
		target: ".repo-owner-name-list .text.truncate",
		change: `for n in $(seq 17); do curl -fsS -o /dev/null -u "$LOGIN:$PASSWORD" --json '{"name": "shed'$n'"}' "$URL/api/v1/user/repos"; done`,
		cells:  []string{"repository.full_name"}, question: "SELECT owner_name || '/' || name FROM repository",
	}, {
		name: "repositories' names, each beside its owner's", steps: []Step{open("/explore/repos")}, target: ".flex-item-title a.name >> nth=1",
		change: `curl -fsS -o /dev/null -u "$LOGIN:$PASSWORD" --json '{"name": "yard"}' "$URL/api/v1/user/repos"`,
		cells:  []string{"value"}, question: "SELECT name FROM repository",
	}},
	SwaggerUI: {{
		name: "operations under their paths", steps: []Step{open("/")}, target: "text=List the open orders",
		change: "node seed.cjs later",
		cells:  []string{"key", "get.summary"}, question: `Object.entries(spec.paths).map(([path, {get}]) => path + '\t' + (get?.summary ?? ''))`,
	}},
	Verdaccio: {{
		name: "packages", steps: []Step{open("/")}, target: ".package-title >> nth=2",
		change: `sed -i 's/A lamp/A brighter lamp/' storage/lamp-140/package.json`,
		cells:  []string{"name", "description"}, question: `packages.map((p) => p.name + '\t' + p.versions['1.0.0'].description)`,
	}},
	WordPress: {{
		name: "categories, behind a nonce", target: `.editor-post-taxonomies__hierarchical-terms-choice label:has-text("Timber")`,
		steps: []Step{open("/wp-admin/post.php?action=edit&post=101"), click(the("button", "Categories"))},
		// Another lifetime ends every nonce, and leaves the session.
		change: `mkdir -p www/wp-content/mu-plugins && echo '<?php add_filter("nonce_life", fn() => 999999);' >www/wp-content/mu-plugins/nonce.php
			php -r 'require "www/wp-load.php"; wp_insert_term("Glues", "category");'`,
		cells: []string{"name"}, question: "SELECT name FROM wp_terms JOIN wp_term_taxonomy USING (term_id) WHERE taxonomy = 'category'",
	}, {
		name: "the list of posts", steps: []Step{open("/wp-admin/edit.php")}, target: "#post-103 .row-title",
		change: `php -r 'require "www/wp-load.php"; wp_insert_post(["post_title" => "Oiling a bench", "post_status" => "publish"]);'`,
		cells:  []string{"value"}, question: "SELECT post_title FROM wp_posts WHERE post_type = 'post' AND post_status = 'publish'",
	}, {
		name: "the blog", steps: []Step{open("/")}, target: ".entry-title a >> nth=2",
		change: `php -r 'require "www/wp-load.php"; wp_delete_post(107, true);'`,
		cells:  []string{"value"}, question: "SELECT post_title FROM wp_posts WHERE post_type = 'post' AND post_status = 'publish'",
	}},
	Django: {{
		name: "books", steps: []Step{open("/admin/library/book/")}, target: "#result_list tbody tr:nth-child(4) th a",
		change: `python manage.py shell -c 'from library.models import Book; Book.objects.filter(id=40).update(title="Renamed today")'`,
		cells:  []string{"value"}, question: "SELECT title FROM library_book",
	}, {
		name: "models, each with its own class", steps: []Step{open("/admin/")}, target: "#content-main .model-book th a",
		cells: []string{"value"}, question: "VALUES ('Books'), ('Publishers'), ('Shelfs'), ('Subjects')", notes: []string{"showed 6 elements"},
	}, {
		name: "a column of inputs", steps: []Step{open("/admin/library/book/")}, target: "#id_form-2-copies",
		change: `python manage.py shell -c 'from library.models import Book; Book.objects.filter(id=41).update(copies=77)'`,
		cells:  []string{"a", "value"}, question: "SELECT title, copies FROM library_book",
	}, {
		name:   "suggestions",
		steps:  []Step{open("/admin/library/book/add/"), click(".field-publisher [role=combobox]"), await(".select2-results__option >> nth=5")},
		target: ".select2-results__option >> nth=1",
		change: `python manage.py shell -c 'from library.models import Publisher; Publisher.objects.create(name="Yew Press")'`,
		cells:  []string{"text"}, question: "SELECT name FROM library_publisher",
	}},
}

// TestTracedScripts traces a value, changes the application's data, and runs the script.
func TestTracedScripts(t *testing.T) {
	for app, scripts := range tracedScripts {
		t.Run(app.Name, func(t *testing.T) {
			site := app.StartFor(t)
			agent := site.Glovebox(t, binary())
			_, err := Follow(t.Context(), agent, site.SignIn)
			must.Succeed(t, err)
			for _, script := range scripts {
				t.Run(script.name, func(t *testing.T) { checkTracedScript(t, site, agent, script) })
			}
		})
	}
}

func checkTracedScript(t *testing.T, site *Site, agent Driver, script tracedScript) {
	before, err := site.Answer(t.Context(), script.question)
	must.Succeed(t, err)
	traced := replyOf(t, agent, append(script.steps, await(script.target), Step{"trace_source", Args{"target": script.target}})...)
	code := traced.Get("code").Str
	if code == "" || traced.Get("needs_chrome").Exists() {
		t.Fatalf("want a script that needs no Chrome, got %s", traced.Raw)
	}
	t.Logf("%d lines:\n%s", strings.Count(code, "\n"), code)

	if output, err := site.command(t.Context(), script.change).CombinedOutput(); err != nil {
		t.Fatalf("changing the data: %v\n%s", err, output)
	}
	after, err := site.Answer(t.Context(), script.question)
	must.Succeed(t, err)
	if after == before && script.change != "" {
		t.Fatal("the change left the answer as it was")
	}
	// Only the cells are returned, so that the reply is not cut.
	cut := "const rows = await (async () => {\n" + code + "})();\nreturn rows.map((row) => " + string(must.Get(json.Marshal(script.cells))) +
		`.map((path) => path.split(".").reduce((value, key) => value?.[key], row)).join("\t").trim());`
	report := replyOf(t, agent, Step{"run_code", Args{"code": cut}})
	var got, want []string
	for _, row := range report.Get("result").Array() {
		got = append(got, row.Str)
	}
	for line := range strings.Lines(after) {
		want = append(want, strings.TrimSpace(line))
	}
	slices.Sort(got)
	slices.Sort(want)
	if !slices.Equal(got, want) {
		t.Errorf("got  %d rows: %q\nwant %d rows: %q", len(got), got, len(want), want)
	}
	notes := report.Get("incomplete")
	if len(notes.Array()) != len(script.notes) || slices.ContainsFunc(script.notes, func(note string) bool { return !strings.Contains(notes.Raw, note) }) {
		t.Errorf("got the notes %s, want %q", notes.Raw, script.notes)
	}
	t.Logf("%d rows", len(got))
}

// replyOf takes the steps, and returns the JSON in the last reply.
func replyOf(t *testing.T, agent Driver, steps ...Step) gjson.Result {
	reply, err := Follow(t.Context(), agent, steps)
	must.Succeed(t, err)
	return gjson.Parse(reply[strings.Index(reply, `{"`):])
}
