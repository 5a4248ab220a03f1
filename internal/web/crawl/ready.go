package crawl

// A selector such as ".product" matches the first product, and a page may draw more later. So one page of each
// kind is watched after its match. If more matches follow, the kind's pages get the usual wait from then on.

// setReady tells a task what ends the wait for its page. Call noteReady with the answer.
func (ks *kinds) setReady(k *kind, task *Task, selector string) {
	ks.mu.Lock()
	defer ks.mu.Unlock()
	if selector == "" || k.readyEarlyOn != "" {
		return
	}
	task.Ready = selector
	task.CheckReady = !k.readyChecked
	k.readyChecked = true
}

func (ks *kinds) noteReady(k *kind, task *Task, shown Answer) {
	ks.mu.Lock()
	defer ks.mu.Unlock()
	switch {
	case shown.Early:
		k.readyEarlyOn = task.URL
	case task.CheckReady:
		k.readyChecked = shown.Ready // one that failed or had no match shows nothing
	case shown.Ready:
		k.readyUnchecked++
	}
}

// readEarly returns, by the page that showed it, how many pages may have been read before they were whole.
func (ks *kinds) readEarly() map[string]int {
	ks.mu.Lock()
	defer ks.mu.Unlock()
	counts := map[string]int{}
	for _, k := range ks.byKey {
		if k.readyEarlyOn != "" && k.readyUnchecked > 0 {
			counts[k.readyEarlyOn] = k.readyUnchecked
		}
	}
	return counts
}

func (c *Crawl) noteNeverReady(url string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.tally.neverReady.add(url)
}
