package browser

import (
	"context"
	"sync"
	"time"

	"github.com/go-rod/rod/lib/proto"

	"glovebox/internal/browser/devtools"
	"glovebox/safety/writes"
)

// writeFilter pauses the requests of a whole Chrome that may be writes, while any of its contexts guards them. It is safe for concurrent use.
//
// A tab's own interception would not do. Chrome sends what that has paused when the tab closes, and never pauses what a
// page sends as it goes. The browser's outlasts every tab and worker, and sees a request last, as routes and interceptors have left it.
type writeFilter struct {
	mu      sync.Mutex
	users   int  // contexts that guard writes, and writes that are held
	wide    bool // it pauses every request
	started *devtools.Pending
}

// writePatterns are the requests that can have another method than GET, or an address that makes a write of one.
var writePatterns = append([]*proto.FetchRequestPattern{
	{ResourceType: proto.NetworkResourceTypeDocument},
	{ResourceType: proto.NetworkResourceTypeXHR},
	{ResourceType: proto.NetworkResourceTypeFetch},
	{ResourceType: proto.NetworkResourceTypePing},
	{ResourceType: proto.NetworkResourceTypeCSPViolationReport},
	{ResourceType: proto.NetworkResourceTypeOther},
	{URLPattern: `*\?*query=*`},
	{URLPattern: `*\?*ethod*`},
	{URLPattern: `*\?*ETHOD*`},
	{URLPattern: `*\?*%*=*`}, // a name in another spelling
}, forgeryTokenPatterns()...)

func forgeryTokenPatterns() (patterns []*proto.FetchRequestPattern) {
	for _, part := range writes.ForgeryTokenPatterns {
		patterns = append(patterns, &proto.FetchRequestPattern{URLPattern: `*\?*` + part + `*=*`})
	}
	return patterns
}

// filterWrites turns the filter on until release is called, once. It applies to the documents and workers that come after started.
func (i *instance) filterWrites() (started *devtools.Pending, release func()) {
	f := &i.writeFilter
	f.mu.Lock()
	defer f.mu.Unlock()
	f.users++
	if f.users == 1 {
		f.started = i.Start(proto.FetchEnable{Patterns: writePatterns})
	}
	return f.started, func() {
		f.mu.Lock()
		defer f.mu.Unlock()
		f.users--
		if f.users == 0 {
			f.wide = false
			i.Start(proto.FetchDisable{})
		}
	}
}

// widenWriteFilter goes before any command that changes a request's method or headers, which could make a write of an image.
func (i *instance) widenWriteFilter() {
	f := &i.writeFilter
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.users > 0 && !f.wide {
		f.wide = true
		i.Start(proto.FetchEnable{})
	}
}

const (
	// ownerWait is how long a write waits for Chrome to announce its frame, which may come second.
	ownerWait   = time.Second
	ownerPeriod = 5 * time.Millisecond
)

// requestFiltered gives a request to the context that has made it. Chrome names only the frame or the worker.
func requestFiltered(i *instance, r *filteredRequest) {
	r.instance = i
	if !r.isWrite() {
		r.send()
		return
	}
	if r.giveToOwner() {
		return
	}
	_, release := i.filterWrites() // or its end would send the request
	go func() {
		defer release()
		ctx, cancel := context.WithTimeout(i.Life, ownerWait)
		defer cancel()
		ticks := time.NewTicker(ownerPeriod)
		defer ticks.Stop()
		for !r.giveToOwner() {
			select {
			case <-ticks.C:
			case <-ctx.Done():
				r.fail()
				return
			}
		}
	}()
}

func (r *filteredRequest) giveToOwner() (found bool) {
	for _, cc := range r.instance.router.contextsInUse() {
		c := cc.context
		c.update(func() {
			if found = c.writes.owns(cc, r.FrameID); found {
				c.writes.judge(r)
			}
		})
		if found {
			return true
		}
	}
	return false
}
