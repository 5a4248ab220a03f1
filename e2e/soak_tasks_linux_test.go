//go:build soak

package e2e

import (
	"cmp"
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"glovebox/runtime/fault"
)

// A task is one piece of an agent's work, with a known answer.
type task struct {
	*soak
	kind
	number   int
	session  string
	mischief mischief // the zero value is none
	queued   bool
	began    time.Time
}

// A kind of task is a guest that lists the shop's products, or else steps.
// Steps return nil, the product's own error, or a wrong answer as any other error.
type kind struct {
	name           string
	chrome         bool
	cookies        bool // it opens no tab, but asks its session's Chrome for them
	language, code string
	steps          func(*task) error
}

const (
	productFields = `".product", {name: "h2", price: {css: ".price", type: "number"}}`
	productQuery  = `SELECT TEXT("h2") AS name, NUMBER(TEXT(".price")) AS price FROM %s input.urls EACH ".product"`
	productCrawl  = `await crawl(input.urls[0], ({doc, enqueue}) => { doc.extract(` + productFields + `).forEach((row) => emit(row)); enqueue() }, {render: %t, retries: 1})`
)

func (s *soak) kinds() []kind {
	return []kind{
		{name: "JS in a page", chrome: true, code: `for (const url of input.urls) { await page.goto(url); for (const row of await page.extract(` + productFields + `)) emit(row) }`},
		{name: "JS by links", chrome: true, code: `await page.goto(input.urls[0]); for (const n of [2, 3, 1]) { await page.click("a[href='" + n + "']"); for (const row of await page.extract(` + productFields + `)) emit(row) }`},
		{name: "JS in tabs", chrome: true, code: `return (await Promise.all(input.urls.map(async (url) => (await browser.open(url)).extract(` + productFields + `)))).flat()`},
		{name: "TypeScript", language: "ts", code: s.example("prices.ts")},
		{name: "Go", language: "go", code: s.example("go/prices.go")},
		{name: "static query", cookies: true, language: "query", code: fmt.Sprintf(productQuery, "STATIC")},
		{name: "rendered query", chrome: true, language: "query", code: fmt.Sprintf(productQuery, "")},
		{name: "static crawl", code: fmt.Sprintf(productCrawl, false)},
		{name: "rendered crawl", chrome: true, code: fmt.Sprintf(productCrawl, true)},
		{name: "runaway guests", steps: (*task).runAway},
		{name: "cancelled run", chrome: true, steps: (*task).cancelRun},
		{name: "extract", chrome: true, steps: (*task).extract},
		{name: "form", chrome: true, steps: (*task).order},
		{name: "nested frames", chrome: true, steps: (*task).clickInFrames},
		{name: "popup and dialog", chrome: true, steps: (*task).popUp},
		{name: "download", chrome: true, steps: (*task).download},
	}
}

func (k *task) url(page any) string {
	return fmt.Sprintf("%s/%s/%d/%v", k.shop.URL, cmp.Or(k.mischief.name, "none"), k.number, page)
}

// stallPatience is how long a task waits for a page that is known to stall.
const stallPatience = 3 * time.Second

// lossNoted matches a reply to an action that was done, but whose page or frame was lost before it could be read.
var lossNoted = regexp.MustCompile(`(No snapshot|\(lost): (the (tab|frame) crashed|Chrome has ended)|\((not loaded|did not answer)`)

// browse calls browser_operation, and requires each of wants in the reply.
func (k *task) browse(operation string, arguments args, wants ...string) (string, error) {
	arguments["session"] = k.session
	arguments["timeout_ms"] = 20_000
	if k.mischief.stalls {
		arguments["timeout_ms"] = stallPatience.Milliseconds()
	}
	text, err := k.ask("browser_"+operation, arguments)
	for _, want := range wants {
		if err == nil && !strings.Contains(text, want) {
			err = fmt.Errorf("browser_%s: want %q in %.1000s", operation, want, text)
			if lossNoted.MatchString(text) {
				err = fault.New(fault.BrowserLost, "%v", err).Try("Navigate again.")
			}
		}
	}
	return text, err
}

// A step is a browser operation, and a text that its reply must hold.
type step struct {
	operation string
	arguments args
	want      string
}

func (k *task) follow(steps ...step) (last string, err error) {
	for _, s := range steps {
		if last, err = k.browse(s.operation, s.arguments, s.want); err != nil {
			break
		}
	}
	return last, err
}

func (k *task) request() args {
	request := args{"code": k.code, "language": cmp.Or(k.language, "js"), "input": args{"urls": []string{k.url(1), k.url(2), k.url(3)}}}
	if k.mischief.stalls {
		request["limits"] = args{"timeout": stallPatience.String()}
	}
	if !k.queued {
		request["session"] = k.session
	}
	return request
}

// runGuest runs the kind's guest, and checks its products.
func (k *task) runGuest() error {
	run, err := k.execute(k.request())
	if k.name == "JS by links" && len(run.Incomplete) > 0 { // a click succeeds though its page fails, and the report says so
		return fault.New(fault.NavigationFailed, "%s", run.Incomplete).Try("Run it again.")
	}
	if err != nil {
		return err
	}
	rows := run.Result
	if run.Rows != nil {
		rows, _ = json.Marshal(run.Rows)
	}
	var pages []int
	for page := 1; page <= listPages; page++ {
		// A crawl goes on past a page that failed, and must name it.
		i := slices.IndexFunc(run.Incomplete, func(note string) bool { return strings.Contains(note, k.url(page)+" failed: ") })
		if i < 0 {
			pages = append(pages, page)
			continue
		}
		_, cause, _ := strings.Cut(run.Incomplete[i], " failed: ")
		if failure := parseFailure(cause + "\nnext: none"); !k.explains(failure.Code) {
			return failure
		}
	}
	return k.wantProducts(rows, pages...)
}

// execute returns the report of a run that has completed.
func (k *task) execute(request args) (run report, err error) {
	operation := "run_code"
	if k.queued {
		operation = "start_run"
	}
	text, err := k.ask(operation, request)
	if json.Unmarshal([]byte(text[max(0, strings.Index(text, "{")):]), &run) != nil {
		return run, cmp.Or(err, fmt.Errorf("%s gave no report: %.1000s", operation, text))
	}
	return k.conclude(run)
}

// conclude waits for a run to end, and notes how it did.
func (k *task) conclude(run report) (report, error) {
	if run.Status == "queued" || run.Status == "running" {
		id := args{"run_id": run.RunID}
		for deadline := time.Now().Add(hangAfter); run.Status == "queued" || run.Status == "running"; {
			if time.Now().After(deadline) {
				return run, fmt.Errorf("a lost run: %s is still %s after %v", run.RunID, run.Status, hangAfter)
			}
			if err := k.askFor(&run, "get_run_status", args{"run_id": run.RunID, "wait_ms": 10_000}); err != nil {
				return run, err
			}
		}
		if err := k.askFor(&run, "get_run_report", id); err != nil {
			return run, err
		}
	}
	k.runs.Store(run.RunID, run.Status)
	switch run.Status {
	case "completed":
		return run, nil
	case "interrupted":
		run.Error.Code = interrupted
	}
	return run, &fault.Error{Code: fault.Code(run.Error.Code), Message: run.Error.Message, Next: run.Error.Next}
}

func (k *task) wantProducts(rows []byte, pages ...int) error {
	var got, want []product
	for _, page := range pages {
		want = append(want, productsOn(k.number, page)...)
	}
	err := json.Unmarshal(rows, &got)
	slices.SortFunc(got, func(a, b product) int { return cmp.Compare(a.Price, b.Price) })
	if err != nil || !slices.Equal(got, want) {
		return fmt.Errorf("got %d products, want the %d of the pages %v: %.300s", len(got), len(want), pages, rows)
	}
	return nil
}

func (k *task) runAway() error {
	for want, code := range map[fault.Code]string{
		fault.OutOfFuel:   `for (;;);`,
		fault.OutOfMemory: `for (const all = []; ; ) all.push(new Uint8Array(1 << 20))`,
		fault.ScriptError: `fetch(input.url); throw Error("in mid-flight")`,
	} {
		_, err := k.execute(args{"code": code, "input": args{"url": k.url(1)}, "session": k.session, "limits": args{"fuel": 100_000_000, "memory": "16MiB"}})
		if !fault.Is(err, want) {
			return fmt.Errorf("%s: got %v, want %s", code, err, want) //nolint:errorlint // it is a wrong answer, whatever its code
		}
	}
	return nil
}

func (k *task) cancelRun() error {
	var run report
	code := `await browser.open(input.urls[0]); for (;;) await page.goto(input.urls[1])`
	if err := k.askFor(&run, "start_run", args{"code": code, "input": k.request()["input"], "session": k.session}); err != nil {
		return err
	}
	time.Sleep(time.Duration(k.number%40) * 10 * time.Millisecond)
	_, cancelErr := k.ask("cancel_run", args{"run_id": run.RunID})
	if _, err := k.conclude(run); !fault.Is(err, fault.Cancelled) {
		return cmp.Or(err, fmt.Errorf("the endless run %s completed", run.RunID))
	}
	return cancelErr
}

func (k *task) extract() error {
	rows, err := k.follow(
		step{"navigate", args{"url": k.url(2)}, ""},
		step{"screenshot", args{"format": "jpeg"}, ""},
		step{"extract", args{"selector": ".product", "fields": args{"name": "h2", "price": args{"css": ".price", "type": "number"}}}, ""},
	)
	if err != nil {
		return err
	}
	return k.wantProducts([]byte(rows), 2)
}

func (k *task) order() error {
	_, err := k.follow(
		step{"navigate", args{"url": k.url("form")}, `button "Order"`},
		step{"fill", args{"fields": []args{{"target": "input", "value": k.session}, {"target": "select", "value": "L"}}}, ""},
		step{"click", args{"target": "button"}, fmt.Sprintf("Order %d: L for %s", k.number, k.session)},
	)
	if orders := k.shop.ordersOf(k.number); orders > 1 {
		return fmt.Errorf("one click made %d orders", orders)
	}
	return err
}

func (k *task) clickInFrames() error {
	snapshot, err := k.browse("navigate", args{"url": k.url("outer"), "wait_until": "load"}, `button "Deep"`)
	if err == nil {
		_, err = k.browse("click", args{"target": anyRef.FindString(snapshot[strings.Index(snapshot, `"Deep"`):])}, fmt.Sprintf("Pressed %d, time 1", k.number))
	}
	return err
}

// popUp ends by closing its session, so that sessions come and go as well.
func (k *task) popUp() error {
	_, err := k.follow(
		step{"navigate", args{"url": k.url("links")}, `link "List"`},
		step{"click", args{"target": "button"}, "Which?"},
		step{"dialog", args{"accept": true, "text": k.session}, "Answer " + k.session},
		step{"click", args{"target": "#tab"}, k.url(1)},
		step{"tabs", args{"action": "select", "match": k.url(1)}, ""},
		step{"wait", args{"text": productsOn(k.number, 1)[0].Name}, ""},
	)
	_, closeErr := k.ask("browser_close", args{"session": k.session})
	return cmp.Or(closeErr, err)
}

func (k *task) download() error {
	listed, err := k.follow(
		step{"navigate", args{"url": k.url("links")}, `link "Stock"`},
		step{"click", args{"target": "#file"}, ""},
		step{"downloads", args{}, ""},
	)
	if err != nil {
		return err
	}
	var downloads []struct{ URL, Artifact, Error, State string }
	_ = json.Unmarshal([]byte(listed), &downloads) // what is no list has no download
	for _, download := range downloads {
		if download.URL != k.url("stock.csv") {
			continue
		}
		if download.Artifact == "" {
			code := fault.NavigationFailed
			if download.State == "downloading" {
				code = fault.Timeout
			} else if strings.Contains(download.Error, "Chrome ended") {
				code = fault.BrowserLost
			}
			return fault.New(code, "the download is listed as %+v", download).Try("Download it again.")
		}
		text, err := k.ask("read_artifact", args{"name": download.Artifact})
		if err == nil && strings.TrimSpace(anyFence.ReplaceAllString(text, "")) != strings.TrimSpace(stockFile(k.number)) {
			return fmt.Errorf("the download has %d bytes: %.100s", len(text), text)
		}
		return err
	}
	if k.mischief.name == "stall" { // Chrome tells of a download only once its headers have come
		return fault.New(fault.Timeout, "the download has not begun").Try("Wait.")
	}
	return fmt.Errorf("the download is not in %.1000s", listed)
}
