package hostfuncs

import (
	"encoding/json"
	"strings"

	"glovebox/internal/browser"
	"glovebox/internal/session"
	"glovebox/safety/confine"
)

// flow is where an operation lets a guest's arguments go.
type flow int

const (
	// broadcasts is for what any page of the session can see. It is also the flow of an operation that has none.
	broadcasts flow = iota
	// gives is for what a site gets, once the policy has judged the address or the page.
	gives
	// keeps is for what reaches no site as text. Page JS is here too, since a side effect seals its session.
	keeps
)

// flows has each operation that is open to guests, which a test checks. Sessions, artifacts, runs, state and
// fingerprints give the caller their mark by themselves; any other store of what a guest writes must do the same.
var flows = map[flow][]string{
	broadcasts: {"browser_clipboard", "browser_dialog", "browser_emulate"},
	gives: {
		"browser_call_page_tool", "browser_choose_files", "browser_cookies", "browser_fill", "browser_navigate", "browser_press",
		"browser_tabs", "browser_type", "crawl_start", "fetch",
	},
	keeps: {
		// These act on a page or read it.
		"browser_ask", "browser_click", "browser_close", "browser_console", "browser_context", "browser_downloads", "browser_drag", "browser_extract",
		"browser_focus", "browser_frames", "browser_handle", "browser_hover", "browser_messages", "browser_mouse", "browser_network", "browser_open",
		"browser_page", "browser_page_tools", "browser_pdf", "browser_read", "browser_request", "browser_route", "browser_screenshot", "browser_scroll",
		"browser_snapshot", "browser_watch", "browser_workers", "cache_clear", "cache_get", "crawl_await_whole", "crawl_is_growing",
		"intercept_media", "intercept_remove", "trace_source",
		// These call Session.Plant.
		"browser_add_script", "browser_evaluate", "browser_plant", "browser_return", "browser_route_answer", "browser_set_content", "browser_wait",
		"cache_set", "intercept_add",
		// These store or read data together with its mark.
		"browser_sessions", "browser_storage", "cancel_run", "copy_artifact", "get_run_report", "get_run_status", "list_runs", "read_artifact",
		"state_clear", "state_get", "state_keys", "state_set", "status", "write_artifact",
		// A crawl's requests pass the run's policy as it stands.
		"crawl_answer", "crawl_enqueue", "crawl_next",
		// These compute, or read what only an agent or the operator can store.
		"describe_script", "document_convert", "document_extract", "document_parse", "document_read", "document_select", "help",
		"list_schedules", "list_scripts", "parse_date", "parse_number", "parse_yaml",
	},
}

var flowOf = func() map[string]flow {
	byName := map[string]flow{}
	for kind, names := range flows {
		for _, name := range names {
			byName[name] = kind
		}
	}
	return byName
}()

// Mark returns the mark of what the call may store.
func (c *call) Mark() confine.Mark {
	if c.run != nil {
		return c.run.Mark()
	}
	if c.used != nil {
		c.mark.Narrow(c.used.Mark()) // it may have signed in during the call
	}
	return c.mark.Mark()
}

// Narrow comes before the call uses data that has a mark. A guest's run is confined from then
// on. An agent is not, but what its call stores has the mark.
func (c *call) Narrow(mark confine.Mark) {
	if c.run == nil {
		c.mark.Narrow(mark)
		return
	}
	c.run.Narrow(mark)
	c.run.Sessions.Confine()
	c.policy = c.policy.Confine(c.run.Mark())
}

// enter comes before the call uses a session that it has taken.
func (c *call) enter(s *session.Session) {
	c.Narrow(s.Mark())
	if c.run == nil || !c.policy.IsConfined() || c.entered == s {
		return
	}
	c.entered = s
	flow := flowOf[c.operation]
	if flow == broadcasts {
		s.Broadcast()
	}
	if flow != keeps && !c.aimsOutside() {
		s.NoteGiven(string(c.args))
	}
}

// aimsOutside reports whether the call is a request that will be refused, and so gives no site anything.
func (c *call) aimsOutside() bool {
	var url string
	isRequest := c.operation == "fetch" || c.operation == "browser_navigate"
	return isRequest && json.Unmarshal(c.audit.subject, &url) == nil && strings.HasPrefix(url, "http") && !c.policy.Within(url)
}

// noteReading comes before the call reads from urls in its session.
func (c *call) noteReading(urls ...string) {
	c.Narrow(c.used.Mark().Join(c.used.MarkOfReading(c.policy, urls...)))
}

// noteTab comes before the call reads a tab, and again after it has acted there.
func (c *call) noteTab(tab browser.Tab) {
	if c.used.IsPersons() {
		c.noteReading(tab.Origins()...)
	}
}

// listSessions describes the caller's sessions. A run chooses the names of those that it starts.
func listSessions(c *call) []session.Summary {
	summaries := c.parts.Sessions.List(c.Client)
	for _, summary := range summaries {
		c.Narrow(summary.NameMark)
	}
	return summaries
}
