package crawl

import "slices"

const (
	// The pages that stand aside have at most maxAsideBytes of bodies, and each counts for at least leastAsideBytes.
	maxAsideBytes   = 16 << 20
	leastAsideBytes = 64 << 10
)

// aside is the active pages that have given their place to others while they wait. The crawl's lock guards it.
type aside struct {
	pages, bytes int
	returning    []returningPage
}

// A returningPage has ended its wait, and needs a place again.
type returningPage struct {
	at     *host
	bytes  int
	placed chan struct{}
}

// waitAside calls wait, and lets other pages load and be handled meanwhile. The visit has a body of that size.
// If there is no room to keep that, it keeps its place. No wait may be for a page that is aside.
func (v *visit) waitAside(size int, wait func()) error {
	page := returningPage{at: v.at, bytes: max(size, leastAsideBytes), placed: make(chan struct{})}
	if !v.leavePlace(page) {
		wait()
		return nil
	}
	wait()
	v.mu.Lock()
	v.aside.returning = append(v.aside.returning, page)
	v.advance()
	v.mu.Unlock()
	select {
	case <-page.placed:
		return nil
	case <-v.ctx.Done():
		return v.ctx.Err()
	}
}

func (v *visit) leavePlace(page returningPage) bool {
	v.mu.Lock()
	defer v.mu.Unlock()
	// It may hold no part of the budget, or the page in its place could wait for that.
	if v.reservation.IsLarge() || v.aside.bytes+page.bytes > maxAsideBytes {
		return false
	}
	v.reservation.Release()
	v.aside.pages++
	v.aside.bytes += page.bytes
	v.frontier.release(v.at)
	v.advance()
	return true
}

// hasPlace needs the lock.
func (c *Crawl) hasPlace() bool { return c.active-c.aside.pages < c.maxActive }

// placeReturning gives the free places to returning pages, in their order. It needs the lock.
func (c *Crawl) placeReturning() {
	c.aside.returning = slices.DeleteFunc(c.aside.returning, func(page returningPage) bool {
		if !c.hasPlace() || !c.frontier.reenter(page.at) {
			return false
		}
		c.aside.pages--
		c.aside.bytes -= page.bytes
		close(page.placed)
		return true
	})
}
