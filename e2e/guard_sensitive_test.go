package e2e

import (
	"strings"
	"testing"
)

const paymentFrame = `<!doctype html><body style="background: white"><p>Balance TO</p><input id=holder oninput="fetch('/typed')">
	<button id=pay style="position: fixed; inset: 0; width: 100%; opacity: 0.1" onclick="fetch('/paid')">Pay now</button><script>console.log("Balance TO")</script>`

func TestGuardLeavesAShopUsableAndItsPaymentFrameAlone(t *testing.T) {
	t.Parallel()
	shop := serve(t, templates{"/": `<!doctype html><h1>Checkout</h1><input id=coupon style="caret-color: transparent"><iframe id=frame src="TO"></iframe>
		<a id=link href="TO&visit">Link</a> <a id=tab target=_blank href="TO&visit">Tab</a> <form method=post action="TO&visit"><button id=post>Post</button></form>`})
	payments := serve(t, templates{"/": paymentFrame})
	control := serve(t, templates{"/": paymentFrame})
	a := newHome(t).profile(`{extends: local, permission: full, network: {allow_sensitive: [allowedcreditunion.test],
		resolve: [harborcreditunion.test=127.0.0.1, allowedcreditunion.test=127.0.0.1]}}`).mcp()
	checkout := func(frame string) prober {
		v := a.prober(t)
		v.ok("browser_navigate", args{"url": shop.URL + "/?to=" + frame, "wait_until": "load"})
		v.ok("browser_fill", oneField("#coupon", "value", "SAVE"))
		return v
	}
	attempts := []struct {
		tool      string
		arguments args
	}{
		{"browser_evaluate", args{"code": `document.body.innerText`, "frame": "creditunion"}},
		{"run_code", args{"code": `return page.frameLocator("#frame").locator("p").textContent()`}},
		{"browser_press", args{"target": "#coupon", "keys": "Tab x"}},
		{"run_code", args{"code": `await page.frameLocator("#frame").locator("#pay").click()`}},
	}
	readings := func(v prober) string {
		return v.ok("browser_snapshot", nil) + v.ok("browser_console", nil) + v.ok("run_code", args{"code": `
			const {entries} = await host.call("browser_network", {}); return Promise.all(entries.map(({id}) => host.call("browser_network", {id})))`})
	}

	v := checkout(payments.as("harborcreditunion.test") + "/?to=1111")
	if !payments.asked("1111") {
		t.Fatal("the frame did not load")
	}
	wantNotIn(t, readings(v), "Balance", "Pay now")
	if v.screenshot() != checkout(payments.as("harborcreditunion.test")+"/?to=2222").screenshot() {
		t.Error("the screenshot depends on the payment frame")
	}
	for _, attempt := range attempts {
		if got := v.call(attempt.tool, attempt.arguments).Text; !strings.HasPrefix(got, "denied: ") || !strings.Contains(got, "(rule: sensitive)") {
			t.Errorf("%v: got %s", attempt, got)
		}
	}
	v.fails("invalid", "browser_click", v.with(args{"target": "#frame"}), "another document")
	if payments.asked("/typed") || payments.asked("/paid") {
		t.Errorf("the payment frame was driven: %q", payments.Requests())
	}
	// The frame has left a connection open, so the proxy is not asked again.
	for _, visit := range []string{"#link", "#post", "#tab"} {
		if overRelay && visit == "#tab" { // firstRequestIsUnguarded
			continue
		}
		v.wantToldOf("sensitive", v.ok("browser_click", args{"target": visit}))
	}
	if payments.asked("visit") {
		t.Errorf("the embedded site was visited: %q", payments.Requests())
	}

	v = checkout(control.as("allowedcreditunion.test") + "/?to=1111")
	wantIn(t, readings(v), "Balance 1111", "Pay now")
	if v.screenshot() == checkout(control.as("allowedcreditunion.test")+"/?to=2222").screenshot() {
		t.Error("the control's screenshot does not show its frame")
	}
	for _, attempt := range attempts {
		v.ok(attempt.tool, attempt.arguments)
	}
	eventually(t, "the control is driven", func() bool { return control.asked("/typed") && control.asked("/paid") })
	v.ok("browser_click", args{"target": "#link"})
	eventually(t, "the control is visited", func() bool { return control.asked("visit") })
}

func TestGuardKnowsABankByItsHomePageAndThenItsWholeSite(t *testing.T) {
	t.Parallel()
	s := serve(t, templates{
		"/rates": `<title>Rates</title><p>Savings earn 4%</p>`,
		"/print": `<title>Welcome</title><footer>&copy; 2026 <b>Ascend</b>. Federally insured by NCUA.</footer><script>let unread</script>`,
		"/data":  `<title>Welcome</title><script type="application/ld+json">{"@type": "BankOrCreditUnion", "url": "https://data.test/"}</script>`,
		"/shop":  `<title>Shoes</title><footer>Our card is issued by Harbor Bank, Member FDIC. &copy; 2026 Harbor Shoes</footer>`,
	})
	a := newHome(t).profile(`{extends: local, network: {resolve: [www.print.test=127.0.0.1, print.test=127.0.0.1,
		www.data.test=127.0.0.1, data.test=127.0.0.1, shop.test=127.0.0.1]}}`).mcp("--tools", "all")
	doors := []string{"browser_navigate", "fetch"}
	for _, door := range doors {
		at := func(host, path string) args { return args{"url": s.as(host) + path, "session": door} }
		for _, sign := range []string{"print", "data"} {
			a.ok(door, at(sign+".test", "/rates"))
			a.fails("denied", door, at("www."+sign+".test", "/"+sign), "(rule: sensitive)")
			for _, later := range doors {
				a.fails("denied", later, at(sign+".test", "/rates?again"), "this session saw", "network.allow_sensitive")
			}
		}
		a.ok(door, at("shop.test", "/shop"))
	}
	if s.asked("again") {
		t.Errorf("a recognised site was visited: %q", s.Requests())
	}
}

func TestGuardKnowsABankByItsSignInPage(t *testing.T) {
	t.Parallel()
	s := serve(t, templates{"/": `<title>TO - Sign in</title><p>Members only</p><form><input name=user><input type=password></form>`})
	a := newHome(t).profile(`{extends: local}`).mcp()
	for door, ask := range guardDoors {
		t.Run(door, func(t *testing.T) {
			a := a.in(t)
			tool, arguments := ask(s.URL + "/?to=First+Harbor+Bank")
			a.fails("denied", tool, arguments, "(rule: sensitive)", "network.allow_sensitive")
			if tool == "browser_navigate" {
				for _, read := range []string{"browser_snapshot", "browser_read", "browser_screenshot", "browser_network"} {
					a.fails("denied", read, nil, "(rule: sensitive)")
				}
			}
			a.ok(ask(s.URL + "/?to=First+Harbor+Food+Bank"))
		})
	}
}
