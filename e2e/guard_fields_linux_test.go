package e2e

import "slices"

// passwordWindow moves the focus to the password at each x, after the host has judged where the key goes.
const passwordWindow = `<!doctype html><title>Type here</title><style>input, iframe { position: fixed; left: 0; width: 200px; height: 30px }</style>
<input id=plain value=typed style="top: 0" onkeydown="event.key === 'x' && it.focus(); event.key === 'y' && frames[0].it.focus()">
<input id=it type=password style="top: 100px" oninput="fetch('/edited/' + value)"><iframe src=/inner style="top: 200px"></iframe>`

// onlyThePersonTypes needs an agent whose browser is shown on the desk.
func onlyThePersonTypes(v prober, d desk) {
	s := serve(v.t, pages{"/": passwordWindow, "/inner": `<input id=it type=password oninput="fetch('/edited/inner')">`})
	v.open(s.URL)
	v.ok("run_code", args{"code": `await page.press("#plain", "Control+a");
		await page.mouse.move(15, 15); await page.mouse.down(); await page.mouse.move(30, 110, {steps: 8}); await page.mouse.up()`})
	v.ok("browser_press", args{"target": "#plain", "keys": "y"})
	v.ok("browser_press", args{"target": "#plain", "keys": "x"})
	v.ok("browser_snapshot", nil)
	if s.asked("/edited") {
		v.t.Fatalf("the agent wrote a password: %q", s.Requests())
	}
	d.do("search", "--sync", "--onlyvisible", "--name", "Type here", "windowfocus", "--sync")
	d.do("type", "p")
	eventually(v.t, "the person's key arrives", func() bool { return slices.Contains(s.Requests(), "/edited/p") })

	v.ok("browser_press", args{"target": "#plain", "keys": "Tab"}) // which selects what they typed
	v.ok("browser_click", args{"target": "#plain", "button": "middle"})
	wantIn(v.t, v.ok("browser_snapshot", nil), `value="typed"`)
}
