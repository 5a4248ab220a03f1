package crawl

import (
	"cmp"
	"net/http"
	"strings"

	"glovebox/internal/document"
	"glovebox/internal/web/fetch"
)

// visitAuto fetches a page, and renders it too unless samples of its kind have shown that to be needless.
func (v *visit) visitAuto() error {
	if strings.Contains(v.url, "#") { // a route
		return v.visitRendered()
	}
	fetched, err := v.load(v.fetch)
	if err != nil {
		return err
	}
	if mayAdmitBrowsers(fetched) {
		return v.visitRendered()
	}
	if !fetched.OK() || !isHTML(fetched) {
		return v.handle(fetched, nil)
	}
	var page document.Scripting
	var has content
	err = v.withParsed([]*fetch.Response{fetched}, func(tasks []*Task) error {
		page = tasks[0].Doc.Scripting()
		has, err = v.contentOf(tasks[0].Doc)
		return err
	})
	if err != nil {
		return err
	}
	k := v.kinds.of(fetched.URL, page.Scripts)
	chosen := v.kinds.choose(k, page, has)
	for ; chosen == holdBack; chosen = v.kinds.choose(k, page, has) {
		if err := v.waitAside(len(fetched.Body), func() { v.kinds.awaitSamples(k) }); err != nil {
			return err
		}
	}
	switch chosen {
	case useFetched:
		v.unrendered = true
		return v.handle(fetched, nil)
	case useRendered:
		return v.renderAndHandle(k, nil)
	}
	defer v.kinds.endSample(k)
	err = v.renderAndHandle(k, fetched)
	if v.differs || err == nil {
		v.kinds.noteSample(k, v.url, page, !v.differs)
	}
	return err
}

func (v *visit) contentOf(page *document.Document) (content, error) {
	if v.options.Ready == "" {
		return contentUnknown, nil
	}
	found, err := page.Select(v.options.Ready, 1)
	if len(found) == 0 {
		return contentMissing, err
	}
	return contentPresent, err
}

func isHTML(response *fetch.Response) bool {
	return strings.HasSuffix(response.MediaType(), "html") || response.Header.Get("Content-Type") == "" && response.IsText()
}

// mayAdmitBrowsers reports whether a failure is of the sort with which sites turn away other clients.
func mayAdmitBrowsers(response *fetch.Response) bool {
	switch response.Status {
	case http.StatusNotFound, http.StatusGone, http.StatusTooManyRequests:
		return false
	}
	return !response.OK() && retryAfter(response) <= 0
}

func (v *visit) visitRendered() error {
	return v.renderAndHandle(v.kinds.of(v.url, ""), nil)
}

// renderAndHandle has the guest load the page in a tab, and keep that for the handler. fetched is set for a sample.
func (v *visit) renderAndHandle(k *kind, fetched *fetch.Response) error {
	if err := v.tabs.Acquire(v.ctx, 1); err != nil {
		return err
	}
	defer v.tabs.Release(1)
	defer v.releaseTab()
	rendered, err := v.load(func() (*fetch.Response, error) { return v.render(k) })
	if fetched != nil && (err == nil && rendered.URL != fetched.URL || IsSkip(err)) {
		v.differs = true // a script led elsewhere
	}
	if err != nil {
		return err
	}
	return v.handle(rendered, fetched)
}

// render gives what a tab showed as a response.
func (v *visit) render(k *kind) (*fetch.Response, error) {
	v.releaseTab() // of an earlier try
	v.tab = int(v.lastTab.Add(1))
	task := &Task{URL: v.url, Render: true, Tab: v.tab, Patient: v.kinds.mayPause(k)}
	v.kinds.setReady(k, task, v.options.Ready)
	shown, err := v.ask(task)
	v.kinds.noteReady(k, task, shown)
	if err != nil {
		return nil, err
	}
	url, err := v.options.normalise(shown.URL)
	if err != nil {
		return nil, err
	}
	header := http.Header{"Content-Type": {shown.Type}, "Retry-After": {shown.RetryAfter}}
	body := []byte("\uFEFF" + shown.Text) // the mark says UTF-8, and leaves the served charset for the page's links
	response := &fetch.Response{URL: url, Status: cmp.Or(shown.Status, http.StatusOK), Header: header, Body: body}
	if response.OK() && !shown.Ready {
		v.kinds.noteLoad(k, shown.Paused)
		if task.Ready != "" && !shown.Early && isHTML(response) {
			v.noteNeverReady(url)
		}
	}
	return response, v.follow(url)
}

func (v *visit) releaseTab() {
	if v.tab != 0 {
		_, _ = v.ask(&Task{Release: true, Tab: v.tab}) // a crawl that has ended closes all its tabs
		v.tab = 0
	}
}
