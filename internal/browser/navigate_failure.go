package browser

import (
	"cmp"
	"errors"
	"strings"

	"glovebox/internal/browser/netlog"
	"glovebox/runtime/fault"
	"glovebox/safety/egress"
	"glovebox/safety/writes"
)

// errPageDropped is for a navigation that Chrome had accepted. It reports no crash, as the process was not yet the tab's.
var errPageDropped = fault.New(fault.BrowserLost, "Chrome dropped the page before showing it, as it does when the page's process dies").Try("Navigate again.")

// reportFailure is the error for a navigation of the agent's. A refusal then needs no note.
func (n *navigator) reportFailure(address, chromeError string) error {
	c := n.tab.context
	err := locked(c, func() error { return n.explain(address, chromeError) })
	if fault.Is(err, fault.Denied) {
		c.notes.Drop(fault.From(err).Message)
	}
	return err
}

// explain finds out why the last visit failed, which then counts as reported. Behind a proxy Chrome knows only that it did. It needs the lock.
func (n *navigator) explain(address, chromeError string) error {
	c := n.tab.context
	last := n.last
	n.reported = last
	if last != nil {
		address = cmp.Or(last.URL, address) // after any redirects
	}
	if n.refusal == nil && last != nil && chromeError == netlog.Aborted {
		if visit := (writes.Request{Method: last.Method, URL: address}); last.HasNoContent() && c.policy().IsDryRun() && visit.IsWrite() {
			return fault.New(fault.Denied, "%.300s is a write, so the dry run has withheld it, and there is no page to show (rule: dry_run)", c.policy().MaskTraffic(address)).
				Try("The tab is where it was. Catch this, or click the link, to go on.")
		}
		if last.HasNoContent() {
			return fault.New(fault.NavigationFailed, "%.300s answered %d, with no page to show", address, last.Status).
				Try("The tab is where it was. Use fetch to call such a URL.")
		}
		if last.Failure == "" {
			return fault.New(fault.NavigationFailed, "the navigation was interrupted by another, to %.300s", address).Try("Navigate again.")
		}
	}
	cause := n.refusal
	proxyError := c.guard.failures[hostPortOf(address)]
	// An upstream proxy that forwards requests can fail one after the connection is made, which Chrome sees as a reset.
	resetUpstream := chromeError == "net::ERR_CONNECTION_RESET" && errors.Is(proxyError, egress.ErrUpstream)
	// So does a site that refuses its client certificate, unless the proxy has left the handshake to Chrome.
	refusedCert := errors.Is(proxyError, egress.ErrClientCert) && chromeError != netlog.Aborted
	if resetUpstream || refusedCert || strings.Contains(chromeError, "SOCKS") {
		cause = proxyError
	}
	if fault.Is(cause, fault.Denied) {
		return cause
	}
	reason := chromeError
	if cause != nil {
		reason = fault.From(cause).Message
	}
	next := "Check the URL and that the site is up, then try again."
	if strings.Contains(reason, "ERR_CERT") {
		next = c.backend.traits().certificateAdvice
	} else if refusedCert || strings.Contains(reason, "CLIENT_AUTH") {
		next = "The operator can add or correct the site's entry in network.client_certs. A first entry needs a new session, and a person's Chrome uses none."
	}
	return fault.New(fault.NavigationFailed, "loading %s failed: %s", c.secrets.excerpt(address, 300), reason).Try("%s", next)
}

// noteFailure tells of a failed visit that no error has told of, such as a link to a site that is down. It needs the lock.
func (n *navigator) noteFailure() {
	c := n.tab.context
	d := n.tab.main.document
	last := n.last
	if d.errorPage && d.response != nil && last != nil && last.Pending && last.URL == d.response.URL {
		last = d.response // a person's Chrome tries such a page again by itself
	}
	if last == nil || last == n.reported {
		return
	}
	if doubt := n.doubtAbout(last); doubt != "" {
		n.reported = last
		c.notes.Add("%s", doubt)
		c.watcher.missed(doubt)
		return
	}
	if !last.Broke() {
		return
	}
	shown := "only part of the page"
	err := d.truncated()
	if err == nil {
		shown = "an error page"
		err = n.explain(last.URL, last.Failure)
	}
	if fault.Is(err, fault.Denied) { // a refusal has its own note
		return
	}
	c.notes.Add("The tab shows %s: %s", shown, fault.From(err).Message)
	c.watcher.missed(fault.From(err).Message)
}

// doubtAbout words what may be amiss with a visit in which Chrome saw no failure. It needs the lock.
func (n *navigator) doubtAbout(visit *netlog.Request) string {
	var doubt string
	switch d := n.tab.main.document; {
	case d.response == visit && visit.Ending == netlog.EndsOpen:
		doubt = " may have broken off before its end: its HTML stops with elements still open."
	case d.next == visit && n.refusal == nil && d.nextWasDropped():
		doubt = " was not shown: its process crashed, or the navigation was stopped. The tab is where it was."
	default:
		return ""
	}
	return n.tab.context.secrets.excerpt(visit.URL, 300) + doubt
}
