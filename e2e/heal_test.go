package e2e

import (
	"encoding/json"
	"fmt"
	"net/http"
	"regexp"
	"strings"
	"sync/atomic"
	"testing"
)

// changingSite serves one page that a test can replace. The page keeps the `is` of what was last clicked in its title.
type changingSite struct {
	*site
	html atomic.Value
}

func serveChanging(t *testing.T, html string) *changingSite {
	s := new(changingSite)
	s.html.Store(html)
	s.site = serve(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/framed" {
			fmt.Fprint(w, `<!doctype html><iframe src="/" width=600 height=400></iframe>`)
			return
		}
		html := s.html.Load()
		if strings.HasPrefix(r.URL.Path, "/inner/") {
			html = `<button id=save data-is=save>Save</button>`
		}
		fmt.Fprint(w, `<!doctype html><meta charset=utf-8><title>none</title><script>onclick = (e) => {
			e.preventDefault(); top.document.title = e.target.closest("[data-is]")?.dataset.is }</script>`, html)
	}))
	return s
}

type healedReport struct {
	Result json.RawMessage
	Healed []struct {
		Target, Field, Selector string
		Evidence                []string
	}
}

func healRows(class string, names ...string) (html string) {
	for _, name := range names {
		html += fmt.Sprintf(`<li class=%q><b>%s</b> <button class="%[1]s-x" data-is=%[2]q>Delete</button></li>`, class, name)
	}
	return "<ul>" + html + "</ul>"
}

func healLinks(class string, names ...string) (html string) {
	for _, name := range names {
		html += fmt.Sprintf(`<li><a class=%q href="/item/%s" data-is=%[2]q>%[2]s</a></li>`, class, name)
	}
	return "<ul>" + html + "</ul>"
}

func TestSavedScriptsHeal(t *testing.T) {
	t.Parallel()
	const (
		bar      = `<h1>Draft</h1><div id=bar><button id=save class=primary data-is=save>Save</button><button data-is=delete>Delete</button></div>`
		newBar   = `<h1>Draft</h1><section><p><button class=b1 data-is=delete>Delete</button></p><p><button class=b2 data-is=save><span>Save</span></button></p></section>`
		products = `<div class=item><h2>Mug</h2><span class=price>$4</span><span class=ship>$1</span></div><div class=item><h2>Pot</h2><span class=price>$9</span><span class=ship>$2</span></div>`
		frame    = `<iframe id=pay src=/inner/pay></iframe>`
		ad       = `<iframe src=/inner/ad></iframe>`
		board    = `<p draggable=true>Card</p><h2>Doing</h2><h2 id=done ondragover="return false" ondrop="document.title = 'Done'">Done</h2>`
		menus    = `<nav class=top><a href=/>Home</a> <a class=help href=/help data-is=first>Help</a></nav><nav class=side><ul><li><a href=/help data-is=side>Help</a></ul></nav>`
		offer    = `<h1>Mug</h1><p><b class=price>$4</b> <b class=ship>$1</b></p>`
		order    = `<table><tr id=order-a><td>Order 1001<td><a href=/cancel/1001 data-is=1001>Cancel</a></table>`
		card     = `<div data-sku=a><h2>Mug</h2><button data-is=Mug>Buy</button></div>`
		follow   = `<button data-testid=follow data-is=follow>Follow</button>`
		votes    = `<h1>Vote</h1><p><button id=up data-is=up>+1</button><button data-is=down>-1</button></p>`
		stock    = `<h1>Mug</h1><p id=stock>In stock</p>`
		dialog   = `<div role=dialog><h2>Archive this?</h2><button id=archive data-is=archive>Go ahead</button></div>`
		banner   = `<h1>Inbox</h1><div><p>We use cookies</p><button id=cookies data-is=cookies>Accept</button></div>`
		join     = `<section id=join><h2>Join the club</h2><label>Email <input></label><button data-is=join>Submit</button></section>`
		billing  = `<fieldset class=billing><legend>Billing</legend><label>Street <input data-is=billing></label></fieldset>`
		shipping = `<fieldset><legend>Shipping</legend><label>Street <input data-is=shipping></label></fieldset>`
		plans    = `<div class="plan free"><h3>Free</h3><button data-is=Free>Choose</button></div><div class="plan pro"><h3>Pro</h3><button data-is=Pro>Choose</button></div>`
		icon     = `<h1>Note</h1><button class=edit data-is=edit><svg width=16 height=16><use href=#pen></svg></button>`
		drawn    = `<h1>Note</h1><button class=edit data-is=edit><svg width=16 height=16><path d="M0 0h24v24H0z"/><path d="M1 1h5"/></svg></button>`
		iconLink = `<h1>Note</h1><a role=button class=edit href=/edit><svg width=16 height=16><use href=#pen></svg></a>`
		counted  = `<label>Email <input id=field-1></label><label>City <input id=field-2></label>`
		wrap     = `<h1>Extras</h1><label><input type=checkbox name=extra data-is=extra> Gift wrap</label>`
		placed   = `<h1>Pay</h1><div class=thanks>Order placed</div>`
		price    = `return page.textContent(".price")`
		extract  = `return page.extract(".item", {name: "h2", price: {css: ".price", type: "number"}})`
	)
	replaced := func(html string, pairs ...string) string { return strings.NewReplacer(pairs...).Replace(html) }
	cases := []struct {
		name, code, before, after string
		path, input               string // the input of the second run; the first has "Ann"
		want                      string // the result, or else not_found
		selector                  string // of the heal, if there is one
	}{
		{name: "new ids, classes, wrappers and order", code: `await page.click("#save")`, before: bar, after: newBar, want: `"save"`, selector: `role=button[name="Save"]`},
		{name: "another element in its place", code: `await page.click("#bar > :first-child")`, before: bar,
			after: `<div id=bar><button data-is=delete>Delete</button><button data-is=save>Save</button></div>`, want: `"save"`, selector: `role=button[name="Save"]`},
		{name: "only another element", code: `await page.click("#bar > :first-child")`, before: bar, after: `<div id=bar><button data-is=delete>Delete</button></div>`},
		{name: "a new label", code: `await page.click("#save")`, before: bar, after: replaced(bar, ">Save", ">Keep"), want: `"save"`},
		{name: "a narrower label", code: `await page.click("#save")`, before: bar, after: replaced(bar, "id=save", "", ">Save", ">Save draft")},
		{
			name: "the same words in another order", code: `await page.getByRole("button", {name: "Price low to high"}).click()`,
			before: `<button id=sort data-is=up>Price low to high</button>`, after: `<button id=sort data-is=down>Price high to low</button>`,
		},
		{name: "the opposite sign", code: `await page.click("#up")`, before: votes, after: `<h1>Vote</h1><p><button data-is=down>-1</button></p>`},
		{name: "the opposite sign in its place", code: `await page.click("p > button:first-child")`, before: votes, after: `<h1>Vote</h1><p><button data-is=down>-1</button></p>`},
		{name: "another currency", code: `await page.click("#pay")`, before: `<h1>Tip</h1><button id=pay data-is=dollars>$10</button>`, after: `<h1>Tip</h1><button data-is=euros>€10</button>`},
		{name: "a number of the same digits", code: `await page.click("#get")`, before: `<h1>Get</h1><button id=get data-is=new>Version 2.2</button>`, after: `<h1>Get</h1><button data-is=old>Version 2</button>`},
		{name: "another arrow", code: `await page.click("#on")`, before: `<button id=on data-is=on>Next »</button>`, after: `<button data-is=on>Next →</button>`,
			want: `"on"`, selector: `role=button[name="Next →"]`},
		{name: "the opposite label", code: `await page.click("#save")`, before: bar, after: replaced(bar, "id=save", "", ">Save", ">Don't save")},
		{name: "two alike", code: `await page.click("#save")`, before: bar, after: `<h1>Draft</h1><button>Save</button><button>Save</button>`},
		{name: "in a frame", path: "/framed", code: `await page.frameLocator("iframe").locator("#save").click()`, before: bar, after: newBar,
			want: `"save"`, selector: `iframe >> enter-frame >> role=button[name="Save"]`},
		{name: "a frame", code: `await page.frameLocator("#pay").locator("#save").click()`, before: ad + frame, after: replaced(frame, "id=pay", "") + ad,
			want: `"save"`, selector: `iframe[src^="/inner/pay"]`},
		{name: "only another frame", code: `await page.frameLocator("#pay").locator("#save").click()`, before: frame, after: ad},
		{name: "the goal of a drag", code: `await page.locator("p").dragTo(page.locator("#done"))`, before: board, after: replaced(board, "id=done", "class=last"),
			want: `"Done"`, selector: `role=heading[name="Done"]`},
		{name: "a link that a second menu repeats", code: `await page.click(".top .help")`, before: menus, after: replaced(menus, "top", "up"), want: `"first"`, selector: "a.help"},
		{name: "only the second menu's link", code: `await page.click(".top .help")`, before: menus, after: menus[strings.Index(menus, "<nav class=side"):]},
		{name: "a field", code: `await page.fill("#q", "tea"); return page.$$eval("input", (all) => all.map((i) => i.value))`,
			before: `<label>Search <input id=q></label><label>City <input></label>`, after: `<p><label>City <input></label><p><label>Search <input></label>`,
			want: `["","tea"]`, selector: `role=textbox[name="Search"]`},
		{name: "a field that is now protected", code: `await page.fill("#q", "tea").catch((e) => { input.code = e.code }); return input.code ?? "filled"`,
			before: `<label>Word <input id=q name=w></label>`, after: `<label>Word <input name=w type=password></label>`, want: `"denied"`},
		{name: "a wait", code: `await page.locator("#save").waitFor()`, before: bar, after: newBar, want: `"none"`, selector: `role=button[name="Save"]`},
		{name: "a wait for a state", code: `await page.waitForSelector("#save.ready").catch(() => { input.late = true }); return !!input.late`,
			before: replaced(bar, "primary", "ready"), after: bar, want: "true"},
		{name: "presence and counts", code: `await page.click("#save"); return [await page.isVisible("#save"), await page.locator("#save").count(), await page.$("#save")]`,
			before: bar, after: newBar, want: `[false,0,null]`, selector: `role=button[name="Save"]`},
		{name: "a twin follows its row", code: `await page.click("li:has-text('Bob') .row-x")`, before: healRows("row", "Ann", "Bob", "Cy"), after: healRows("line", "Bob", "Cy", "Ann"),
			want: `"Bob"`, selector: `ul > li.line >> has-text="Bob" i >> button.line-x`},
		{name: "a twin whose row is gone", code: `await page.click("li:has-text('Bob') .row-x")`, before: healRows("row", "Ann", "Bob"), after: healRows("row", "Ann", "Cy")},
		{name: "the only row is another record", code: `await page.click("[data-is=Cy]")`, before: healRows("row", "Cy"), after: healRows("row", "Bob")},
		{name: "the only row is the same record", code: `await page.click(".row-x")`, before: healRows("row", "Ann"), after: healRows("line", "Ann"),
			want: `"Ann"`, selector: `role=button[name="Delete"]`},
		{name: "the only row links to another record", code: `await page.click("#order-a a")`, before: order, after: replaced(order, "order-a", "order-b", "1001", "1002")},
		{name: "the only card is another record", code: `await page.click("[data-sku=a] button")`, before: card, after: replaced(card, "sku=a", "sku=b", "Mug", "Pot")},
		{name: "the only card is the same record", code: `await page.click("[data-sku=a] button")`, before: card, after: replaced(card, "data-sku", "data-item"),
			want: `"Mug"`, selector: `role=button[name="Buy"]`},
		{name: "the same dialog", code: `await page.click("#archive")`, before: dialog, after: replaced(dialog, "id=archive", ""), want: `"archive"`, selector: `role=button[name="Go ahead"]`},
		{name: "another dialog", code: `await page.click("#archive")`, before: dialog, after: replaced(dialog, "archive", "erase", "Archive", "Erase")},
		{name: "another question", code: `await page.click("#cookies")`, before: banner, after: replaced(banner, "We use cookies", "Bob invites you", "cookies", "invitation")},
		{name: "the same form", code: `await page.click("#join button")`, before: join, after: replaced(join, "id=join", "id=start"), want: `"join"`, selector: `role=button[name="Submit"]`},
		{name: "another form", code: `await page.click("#join button")`, before: join, after: replaced(join, "join", "leave", "Join", "Leave")},
		{name: "a class that tells of stock", code: `return page.textContent(".in-stock")`, before: replaced(stock, "id=stock", "class=in-stock"),
			after: replaced(stock, "id=stock", "class=out-of-stock", "In stock", "Out of stock"), input: "Bob"},
		{name: "a field follows its group", code: `await page.click(".billing input")`, before: shipping + billing, after: replaced(billing, "class=billing", "class=payer") + shipping,
			want: `"billing"`, selector: "fieldset.payer > label > input"},
		{name: "only another group's field", code: `await page.click(".billing input")`, before: billing, after: shipping},
		{name: "a card with a class of its own", code: `await page.click(".pro button")`, before: plans, after: replaced(plans, "plan pro", "plan paid"),
			want: `"Pro"`, selector: "div.plan.paid > button"},
		{name: "another card in its place", code: `await page.click(".pro button")`, before: plans, after: replaced(plans, "pro", "max", "Pro", "Max")},
		{name: "the same icon", code: `await page.click(".edit")`, before: icon, after: replaced(icon, "class=edit", "class=change"), want: `"edit"`, selector: "button.change"},
		{name: "another icon", code: `await page.click(".edit")`, before: icon, after: replaced(icon, "edit", "erase", "pen", "bin")},
		{name: "another icon that starts alike", code: `await page.click(".edit")`, before: drawn, after: replaced(drawn, "edit", "erase", "M1 1h5", "M9 9v2")},
		{name: "the same icon on a link to elsewhere", code: `await page.click(".edit")`, before: iconLink, after: replaced(iconLink, "edit", "erase")},
		{name: "another dialog whose button has the same name", code: `await page.click("#archive")`, before: replaced(dialog, "<button", "<button name=go"),
			after: replaced(dialog, "<button", "<button name=go", "archive", "erase", "Archive", "Erase")},
		{name: "a failure with the confirmation's id", code: `await page.waitForSelector(".thanks")`, before: replaced(placed, "<div", "<div id=notice"),
			after: replaced(placed, "<div", "<div id=notice", "thanks", "note", "Order placed", "Card declined"), input: "Bob"},
		{name: "a counted id that has passed on", code: `await page.fill("#field-1", "ann")`, before: counted, after: `<label>City <input id=field-1></label>`},
		{name: "another checkbox", code: `await page.getByLabel("Gift wrap").click()`, before: wrap, after: replaced(wrap, "Gift wrap", "Insurance")},
		{name: "a failure in a confirmation's place", code: `return page.textContent(".thanks")`, before: placed, after: replaced(placed, "thanks", "note", "Order placed", "Card declined"), input: "Bob"},
		{name: "another notice ends no wait", code: `await page.waitForSelector(".thanks")`, before: placed, after: replaced(placed, "thanks", "note", "Order placed", "Sign in first"), input: "Bob"},
		{name: "a block with its text", code: `await page.click("div:has-text('Mug') button")`, before: card, after: replaced(card, "div", "section"), want: `"Mug"`, selector: `role=button[name="Buy"]`},
		{name: "a block with other text", code: `await page.click("div:has-text('Mug') button")`, before: card, after: replaced(card, "Mug", "Pot")},
		{name: "a flag that has flipped", code: `await page.click("[data-on=false]")`, before: `<button data-on=false data-is=mute>Mute</button>`, after: `<button data-on=true data-is=mute>Mute</button>`},
		{name: "a switch that is already on", code: `await page.getByRole("button", {name: "Follow", exact: true}).click()`, before: follow, after: replaced(follow, "Follow", "Unfollow")},
		{name: "a text that is not there", code: `return page.getByText("In stock").textContent()`, before: stock, after: replaced(stock, "In stock", "Sold out")},
		{name: "a wait for a text on another page", path: "/", code: `await page.goto(page.url() + input.who, {timeout: 30000}); await page.getByText("In stock").waitFor()`,
			before: stock, after: replaced(stock, "In stock", "Sold out"), input: "Bob"},
		{name: "a number in a label", code: `await page.click(".pay")`, before: `<button class=pay data-is=pay>Pay $10</button>`, after: `<button class=pay data-is=pay>Pay $25.50</button>`, want: `"pay"`},
		{name: "another input", code: "await page.click(`li:has-text('${input.who}') button`)", before: healRows("row", "Ann", "Bob"), after: healRows("row", "Ann", "Bob"), input: "Cy"},
		{name: "the first result is another", code: `await page.click(".hit")`, before: healLinks("hit", "Ann", "Bob"), after: healLinks("hit", "Bob", "Ann"), input: "Bob", want: `"Bob"`},
		{name: "the first result is not the old one", code: `await page.click(".hit")`, before: healLinks("hit", "Ann", "Bob"), after: healLinks("found", "Bob", "Ann"),
			input: "Bob", want: `"Bob"`, selector: "ul > li >> a.found >> nth=0"},
		{name: "a value that changes", code: `return page.textContent(".total")`, before: `<p class=total>$4</p><p>$5</p>`, after: `<p class=total>$5</p><p>$4</p>`, want: `"$5"`},
		{name: "a value under a new name", code: price, before: offer, after: replaced(offer, "price>$4", "cost>$7"), input: "Bob", want: `"$7"`, selector: "b.cost"},
		{name: "a neighbour in a value's place", code: price, before: offer, after: replaced(offer, "<b class=price>$4</b>", ""), input: "Bob"},
		{name: "a notice in a value's place", code: price, before: offer, after: replaced(offer, "price>$4", "out>Sold out"), input: "Bob"},
		{name: "a suggestion in the first result's place", code: `await page.click(".hit")`, before: healLinks("hit", "Ann", "Bob"), after: healLinks("tip", "Cy", "Di"), input: "Bob"},
		{name: "a field of every row", code: extract, before: products, after: replaced(products, "price", "cost", "$4", "$5", "$9", "$8"),
			want: `[{"name":"Mug","price":5},{"name":"Pot","price":8}]`, selector: "span.cost"},
		{name: "one item sold out", code: extract, before: products, after: replaced(products, "price>$4", "cost>$4"), want: `[{"name":"Mug","price":null},{"name":"Pot","price":9}]`},
		{name: "all items sold out", code: extract, before: products, after: replaced(products, "class=price>", "class=was>"), want: `[{"name":"Mug","price":null},{"name":"Pot","price":null}]`},
		{name: "shipping in the price's place", code: `return page.extract(".item", {price: ".price"})`, before: `<p class=item><b class=price>$4</b>`, after: `<p class=item><b class=shipping>$1</b>`, want: `[{"price":null}]`},
		{name: "the rows", code: extract, before: products, after: replaced(products, "item", "card"), want: `[{"name":"Mug","price":4},{"name":"Pot","price":9}]`, selector: "body > div.card"},
		{name: "no rows", code: extract, before: products, after: `<div class=tip><h2>Try again</h2></div>`, want: `[]`},
	}
	shared := newHome(t).profile("{extends: local}").mcp()
	for i, c := range cases {
		t.Run(c.name, func(t *testing.T) {
			a := shared.in(t)
			s := serveChanging(t, c.before)
			name := fmt.Sprint("heal-", i)
			a.ok("save_script", args{"name": name, "code": fmt.Sprintf("await page.goto(%q); page.setDefaultTimeout(input.wait); %s; return page.title()", s.URL+c.path, c.code)})
			run := args{"name": name, "session": "heal", "input": args{"who": "Ann", "wait": 0}}
			wantNotIn(t, a.ok("run_script", run), "healed")
			s.html.Store(c.after)
			run["input"] = (args{"who": "Ann", "wait": 100})
			if c.input != "" {
				run["input"] = args{"who": c.input, "wait": 100}
			} else if strings.Contains(c.code, "extract") {
				run["input"] = args{"who": "Ann", "wait": 0}
			}
			if c.want == "" {
				a.fails("not_found", "run_script", run)
				wantIn(t, a.ok("browser_evaluate", args{"session": "heal", "code": "document.title"}), "none")
				return
			}
			report := decode[healedReport](t, a.ok("run_script", run))
			wantJSON(t, string(report.Result), c.want)
			if c.selector == "" && len(report.Healed) > 0 ||
				c.selector != "" && (len(report.Healed) != 1 || report.Healed[0].Selector != c.selector || len(report.Healed[0].Evidence) == 0) {
				t.Errorf("healed: got %+v, want the selector %q", report.Healed, c.selector)
			}
		})
	}

	t.Run("the agent chooses after a refusal", func(t *testing.T) {
		a := shared.in(t)
		s := serveChanging(t, bar)
		a.ok("save_script", args{"name": "choose", "code": fmt.Sprintf(`await page.goto(%q); await page.click("#save", {timeout: 200}); return page.title()`, s.URL)})
		run := args{"name": "choose", "session": "heal"}
		a.ok("run_script", run)
		s.html.Store(strings.Replace(newBar, ">Save", ">Publish", 1))
		refusal := a.fails("not_found", "run_script", run, "choose_candidate", "Publish")
		a.fails("not_found", "choose_candidate", args{"name": "choose", "candidate": "c0"})
		id := regexp.MustCompile(`(c\w{7}): button \\*"Publish`).FindStringSubmatch(refusal)[1]
		wantIn(t, a.ok("choose_candidate", args{"name": "choose", "candidate": id}), "Publish")
		for range 2 {
			wantIn(t, a.ok("run_script", run), `"result":"save"`, `"healed"`)
		}
	})
}

func TestAProfileTurnsHealingOff(t *testing.T) {
	t.Parallel()
	s := serveChanging(t, `<button id=save>Save</button>`)
	h := newHome(t).profile("{extends: local}")
	a := h.mcp()
	a.ok("save_script", args{"name": "save", "code": fmt.Sprintf(`await page.goto(%q); await page.click("#save", {timeout: input.wait})`, s.URL)})
	a.ok("run_script", args{"name": "save", "input": args{"wait": 0}})
	s.html.Store(`<button>Save</button>`)
	run := args{"name": "save", "input": args{"wait": 100}}
	wantIn(t, a.ok("run_script", run), "healed")
	wantNotIn(t, h.profile("{extends: local, healing: false}").mcp().fails("not_found", "run_script", run), "candidates")
}
