package interfaces

// Most of these features take an input that has no size, so they are sized by how many there are.

const (
	closeSession = `browser_close {}`
	openTabs     = `$each(browser_tabs {"action": "open", "url": "$site/item/#"};;)$`
	fillCache    = `run_code {"code": "for (let i = 0; i < $n; i++) await host.call('cache_set', {key: 'Lamp ' + i, value: i})"}`
	clearCache   = `cache_clear {}`
	useSessions  = `$each(cache_get {"session": "Lamp-#"};;)$`
	endSessions  = `$each(browser_close {"session": "Lamp-#"};;)$`
	writeLamps   = `require("fs").writeFileSync("lamps-$n.txt", "$each(Lamp #,)$")`
	unintercept  = `intercept_remove {}`

	saveScripts     = `$each(save_script {"name": "lamp-#", "code": "return 1"};;)$`
	deleteScripts   = `$each(delete_script {"name": "lamp-#"};;)$`
	createSchedules = `$each(create_schedule {"name": "lamp-#", "script": "saved", "cron": "@every 1000h"};;)$`
	deleteSchedules = `$each(delete_schedule {"name": "lamp-#"};;)$`
)

var inTabs = []feature{
	{
		name: "Open and close tabs", size: 1, unit: "tabs", page: "script",
		tool: openTabs + `$each(browser_tabs {"action": "close", "snapshot": false};;)$`,
		guest: `const tabs = [];
			for (let i = 0; i < $n; i++) { tabs.push(await browser.open("$site/item/" + i)); emit(await tabs[i].snapshot()) }
			for (const tab of tabs) await tab.close()`,
	},
	{
		name: "List tabs", size: 1, unit: "tabs", given: openTabs, undo: closeSession, check: counts("/item/"), fresh: true,
		tool: `browser_tabs {}`, guest: `return host.call("browser_tabs")`,
	},
	{
		name: "Switch tabs, and look", size: 2, unit: "times there and back", fresh: true, undo: closeSession, check: counts("Lamp 1"),
		given: each(2, `browser_tabs {"action": "open", "url": "$site/item/#"};;`),
		tool:  `$each(browser_tabs {"action": "select", "match": "/item/0"};; browser_tabs {"action": "select", "match": "/item/1"};;)$`,
		guest: `const tabs = page.context().pages().slice(-2); for (let i = 0; i < $n; i++) for (const tab of tabs) emit(await tab.snapshot())`,
	},
	{
		name: "Drag", size: 1, unit: "cards", page: "board", reset: `goal.replaceChildren()`, effect: `goal.textContent`,
		tool:  `$each(browser_drag {"target": "[id=card#]", "to": "[id=goal]", "snapshot": false};;)$`,
		guest: `for (let i = 0; i < $n; i++) await page.dragAndDrop("#card" + i, "#goal")`,
	},
	{
		name: "Answer dialogs", size: 1, unit: "prompts", page: "prompts", reset: emptied, effect: values,
		tool: `browser_click {"target": "button", "snapshot": false};; $each(browser_dialog {"accept": true, "text": "Lamp #", "snapshot": false};;)$`,
		guest: `let i = 0; page.on("dialog", (dialog) => dialog.accept("Lamp " + i++));
			await page.click("button"); await page.getByText("Lamp $last").waitFor()`,
	},
	{
		name: "Type", size: 3, unit: "names", page: "controls", reset: emptied, effect: values,
		tool:  `browser_type {"target": "#field", "text": "$each(Lamp #,)$", "snapshot": false}`,
		guest: `await page.locator("#field").pressSequentially("$each(Lamp #,)$")`,
	},
	{
		name: "Set and read the clipboard", size: 500, unit: "names", page: "item",
		tool: `browser_clipboard {"text": "$each(Lamp #,)$"};; browser_clipboard {}`,
	},
	{
		name: "Choose a file", size: 500, unit: "names", page: "upload", recorded: writeLamps, reset: emptied, effect: `field.files[0].text()`,
		tool: `browser_click {"target": "#field", "snapshot": false};; browser_choose_files {"files": [{"name": "lamps-$n.txt"}]}`,
	},
	{
		name: "List a page's tools", size: 5, unit: "tools", page: "tools",
		tool: `browser_page_tools {}`, guest: `return host.call("browser_page_tools")`,
	},
	{
		name: "Call a page's tools", size: 2, unit: "calls", page: "tools",
		tool:  `$each(browser_call_page_tool {"name": "lamp#", "snapshot": false};;)$`,
		guest: `for (let i = 0; i < $n; i++) emit(await host.call("browser_call_page_tool", {name: "lamp" + i}))`,
	},
	{
		name: "List downloads", size: 1, unit: "downloads", fresh: true, check: counts("/file/"),
		given: `$each(browser_navigate {"url": "$site/file/#"};;)$`,
		tool:  `browser_downloads {}`, guest: `return host.call("browser_downloads")`,
	},
	{
		name: "Set cookies", size: 10, unit: "cookies", page: "item", anew: `browser_cookies {"action": "clear"}`, proof: `browser_cookies {}`, undo: closeSession,
		tool:  `browser_cookies {"action": "set", "cookies": [$each({"name": "Lamp-#", "value": "1", "url": "$site"},)$]}`,
		guest: `await page.context().addCookies(Array.from({length: $n}, (_, i) => ({name: "Lamp-" + i, value: "1", url: "$site"})))`,
	},
	{
		name: "Emulate a screen", size: 20, unit: "products", page: "list", anew: `browser_emulate {"width": 1280, "height": 720}`, undo: closeSession,
		effect: `innerWidth + " wide"`, check: holds("400 wide"),
		tool: `browser_emulate {"width": 400, "height": 800}`, guest: `await page.setViewportSize({width: 400, height: 800})`,
	},
	{
		name: "Skip media", size: 10, unit: "pictures", page: "item", undo: closeSession,
		effect: `[...document.images].filter((image) => image.complete && !image.naturalWidth).length + " skipped"`, check: holds("$n skipped"),
		tool:  `intercept_media {"skip": true};; browser_navigate {"url": "$site/pictures/$n", "wait_until": "load", "snapshot": false}`,
		guest: `await host.call("intercept_media", {skip: true}); await page.goto("$site/pictures/$n")`,
	},
	{
		name: "A page's title", size: 200, unit: "products", page: "list", check: holds("Shop"),
		tool: `browser_page {"property": "title"}`, guest: `return page.title()`, query: `SELECT dom.title`,
	},
	{
		name: "Describe an element", size: 200, unit: "products", page: "list", check: holds("Lamp $last"),
		tool: `browser_pick {"target": "li:last-child h2"}`,
	},
}

var inSessions = []feature{
	{
		name: "Fetch in new sessions", size: 1, unit: "sessions", check: counts(`Lamp `),
		tool: `$each(fetch {"url": "$site/item/#", "session": "Lamp-#"};;)$` + endSessions,
		guest: `for (let i = 0; i < $n; i++) {
			const context = await browser.newContext();
			emit(await (await context.request.get("$site/item/" + i)).text()); await context.close() }`,
	},
	{
		name: "List sessions", size: 1, unit: "sessions", given: useSessions, undo: endSessions,
		tool: `browser_sessions {}`, guest: `return host.call("browser_sessions")`,
	},
	{
		name: "Status", size: 1, unit: "sessions", given: useSessions, undo: endSessions,
		tool: `status {}`, guest: `return host.call("status")`,
	},
	{
		name: "Write and read cache entries", size: 1, unit: "entries", full: true, anew: clearCache, undo: clearCache,
		tool: `$each(cache_set {"key": "key#", "value": "Lamp #"};; cache_get {"key": "key#"};;)$`,
		guest: `for (let i = 0; i < $n; i++) {
			await host.call("cache_set", {key: "key" + i, value: "Lamp " + i}); emit(await host.call("cache_get", {key: "key" + i})) }`,
	},
	{
		name: "List the cache", size: 100, unit: "entries", full: true, given: fillCache, undo: clearCache,
		tool: `cache_get {}`, guest: `return host.call("cache_get")`, query: `SHOW cache`,
	},
	{
		name: "Clear the cache", size: 100, unit: "entries", full: true, anew: fillCache, check: holds(`"removed":$n}`),
		tool: `cache_clear {"pattern": "Lamp *"}`, guest: `return host.call("cache_clear", {pattern: "Lamp *"})`,
	},
	{
		name: "Add interceptors", size: 1, unit: "rules", full: true, page: "item", anew: unintercept, undo: unintercept,
		proof: `run_code {"code": "for (let i = 0; i < $n; i++) emit(await (await fetch('$site/mock/' + i)).text())"}`,
		tool:  `$each(intercept_add {"pattern": "*/mock/#", "action": "mock", "body": "Lamp #"};;)$`,
		guest: `for (let i = 0; i < $n; i++) await host.call("intercept_add", {pattern: "*/mock/" + i, action: "mock", body: "Lamp " + i})`,
	},
	{
		name: "Remove interceptors", size: 10, unit: "rules", full: true, page: "item", check: holds(`"removed":$n}`),
		anew: `run_code {"code": "for (let i = 0; i < $n; i++) await host.call('intercept_add', {pattern: '*/mock/' + i, action: 'block'})"}`,
		tool: unintercept, guest: `return host.call("intercept_remove")`,
	},
	{
		name: "Navigate, with mocks", size: 10, unit: "requests", full: true, page: "item", undo: unintercept,
		given: `intercept_add {"pattern": "*/script/*", "action": "mock", "body": "document.title += ' mocked'"}`,
		reset: `document.title = ""`, effect: `document.title`, check: counts("mocked"),
		tool:  `browser_navigate {"url": "$site/requests/$n", "snapshot": false}`,
		guest: `await page.goto("$site/requests/$n")`,
		query: `NAVIGATE TO "$site/requests/$n"`,
	},
}

var inLibrary = []feature{
	{
		name: "List runs", size: 10, unit: "runs", saved: `return 1`, given: `$each(run_script {"name": "saved"};;)$`, check: counts(`"name":"saved"`),
		tool: `list_runs {"name": "saved", "limit": $n}`, guest: `return host.call("list_runs", {name: "saved", limit: $n})`,
	},
	{
		name: "Start and cancel runs", size: 1, unit: "runs", saved: `await new Promise((resolve) => setTimeout(resolve, 60000))`,
		proof: `list_runs {"name": "saved", "limit": $n}`, check: counts(`"status":"cancelled"`),
		tool: `$each(start_run {"name": "saved", "session": "default"};; cancel_run {"run_id": "$run"};;)$`,
	},
	{
		name: "Read an artifact", size: 2000, unit: "names", recorded: writeLamps,
		tool: `read_artifact {"name": "lamps-$n.txt"}`, guest: `return (await host.call("read_artifact", {name: "lamps-$n.txt"})).text`,
	},
	{
		name: "List scripts", size: 5, unit: "scripts", given: saveScripts, undo: deleteScripts, check: counts("lamp-"),
		tool: `list_scripts {}`, guest: `return host.call("list_scripts")`, command: "scripts list",
	},
	{
		name: "Describe a script", size: 200, unit: "lines", saved: "$each(emit('Lamp #');\n)$",
		tool: `describe_script {"name": "saved"}`, guest: `return host.call("describe_script", {name: "saved"})`,
	},
	{
		name: "Delete scripts", size: 1, unit: "scripts", anew: saveScripts, check: counts("lamp-"),
		tool: deleteScripts,
	},
	{
		name: "Save a session's steps", size: 2, unit: "steps", fresh: true, page: "form", proof: `describe_script {"name": "steps"}`,
		given: `$each(browser_fill {"fields": [{"target": "[id=f#]", "value": "Lamp #"}], "snapshot": false};;)$`,
		tool:  `save_script {"name": "steps", "from_session": "default"}`,
	},
	{
		name: "Create and delete schedules", size: 1, unit: "schedules", saved: `return 1`, check: counts(`"next_run"`),
		tool: createSchedules + deleteSchedules,
	},
	{
		name: "List schedules", size: 5, unit: "schedules", saved: `return 1`, given: createSchedules, undo: deleteSchedules, check: counts("lamp-"),
		tool: `list_schedules {}`, guest: `return host.call("list_schedules")`, command: "schedules list",
	},
	{
		name: "Pause and resume schedules", size: 1, unit: "schedules", saved: `return 1`, given: createSchedules, undo: deleteSchedules, check: counts(`"paused":true`),
		tool: `$each(pause_schedule {"name": "lamp-#"};; resume_schedule {"name": "lamp-#"};;)$`,
	},
	{
		name: "Run schedules now, and wait", size: 1, unit: "schedules", saved: `return 1`, given: createSchedules, undo: deleteSchedules,
		check: counts(`"completed"`),
		tool:  `$each(run_schedule {"name": "lamp-#"};; get_run_status {"run_id": "$run", "wait_ms": 30000};;)$`,
	},
	{
		name: "Help", size: 1, unit: "topics", check: counts("Click an element once"),
		tool: `$each(help {"topic": "browser_click"};;)$`, guest: `for (let i = 0; i < $n; i++) emit(await host.call("help", {topic: "browser_click"}))`,
	},
	{
		name: "Fetch through call_tool", size: 500, unit: "products",
		tool: `call_tool {"name": "fetch", "args": {"url": "$site/list/$n"}}`,
	},
}
