package runtime

import (
	"cmp"
	"strings"
	"time"

	"github.com/dustin/go-humanize"
)

// Limits bound one run. docs/limits.md lists them beside the fixed limits on
// a module's shape.
type Limits struct {
	Fuel      uint64        // units of work in the whole run; docs/abi.md has the prices
	FuelBurst uint64        // units between two waits on a page, the network or a timer
	Memory    uint64        // bytes of linear memory
	Timeout   time.Duration // wall time, sleeping included

	Input   int // bytes of input
	Result  int // bytes of result, and of one emitted row
	Logs    int // bytes of log lines; later lines are dropped, and the report says so
	Message int // bytes in the arguments of one host call, and in its reply

	HostCalls     int // host calls in the whole run
	CallsInFlight int // host calls and timers started and not yet delivered

	// What the host holds for a guest. The operations that hold it enforce these.
	Documents int // parsed documents and unread bodies
	HeldBytes int // their size in total
	Tabs      int // open tabs
}

// DefaultLimits end an endless loop in seconds, and leave room for a
// crawl of an hour, or for a bundled parser to read a page of 1.5 MB.
func DefaultLimits() Limits {
	return Limits{
		Fuel:          2_000_000_000_000,
		FuelBurst:     40_000_000_000,
		Memory:        128 << 20,
		Timeout:       time.Hour,
		Input:         16 << 20,
		Result:        16 << 20,
		Logs:          1 << 20,
		Message:       32 << 20,
		HostCalls:     10_000_000,
		CallsInFlight: 1024,
		Documents:     1024,
		HeldBytes:     256 << 20,
		Tabs:          16,
	}
}

// Lower returns l with each limit lowered to the one in wanted. A field of
// wanted that is zero, or above l's, changes nothing.
func (l Limits) Lower(wanted Limits) Limits {
	return l.merge(wanted, true)
}

// OrDefaults returns l with the default in place of each zero field.
func (l Limits) OrDefaults() Limits {
	return DefaultLimits().merge(l, false)
}

func (l Limits) merge(other Limits, lowerOnly bool) Limits {
	return Limits{
		Fuel:          mergeLimit(l.Fuel, other.Fuel, lowerOnly),
		FuelBurst:     mergeLimit(l.FuelBurst, other.FuelBurst, lowerOnly),
		Memory:        mergeLimit(l.Memory, other.Memory, lowerOnly),
		Timeout:       mergeLimit(l.Timeout, other.Timeout, lowerOnly),
		Input:         mergeLimit(l.Input, other.Input, lowerOnly),
		Result:        mergeLimit(l.Result, other.Result, lowerOnly),
		Logs:          mergeLimit(l.Logs, other.Logs, lowerOnly),
		Message:       mergeLimit(l.Message, other.Message, lowerOnly),
		HostCalls:     mergeLimit(l.HostCalls, other.HostCalls, lowerOnly),
		CallsInFlight: mergeLimit(l.CallsInFlight, other.CallsInFlight, lowerOnly),
		Documents:     mergeLimit(l.Documents, other.Documents, lowerOnly),
		HeldBytes:     mergeLimit(l.HeldBytes, other.HeldBytes, lowerOnly),
		Tabs:          mergeLimit(l.Tabs, other.Tabs, lowerOnly),
	}
}

func mergeLimit[T cmp.Ordered](current, wanted T, lowerOnly bool) T {
	var zero T
	if wanted <= zero || lowerOnly && wanted > current {
		return current
	}
	return wanted
}

// ParseSize reads an amount of bytes such as "128MiB" or "1.5GB".
func ParseSize(text string) (bytes uint64, ok bool) {
	bytes, err := humanize.ParseBytes(text)
	// humanize drops commas, and would read 1,5GB as 15 GB.
	return bytes, err == nil && !strings.Contains(text, ",")
}
