package child

import (
	"strings"
	"testing"
	"time"

	"glovebox/runtime/fault"
)

func recurse(depth int) int {
	var frame [1 << 10]int
	frame[depth%len(frame)] = depth
	return recurse(depth+1) + frame[0] //nolint:staticcheck // it is meant to overflow
}

var (
	work = NewTask("working", time.Minute, func(how string) (int, error) {
		switch how {
		case "refuse":
			return 0, fault.New(fault.Denied, "refused")
		case "panic":
			panic("broken")
		case "recurse":
			return recurse(0), nil
		case "bloat":
			kept := make([]byte, MaxMemory)
			time.Sleep(time.Hour)
			return int(kept[len(how)]), nil
		}
		return len(how), nil
	})
	stall = NewTask("stalling", 100*time.Millisecond, func(bool) (bool, error) {
		time.Sleep(time.Hour)
		return true, nil
	})
)

func TestATaskThatGoesWrongCostsOneRefusal(t *testing.T) {
	for how, want := range map[string]string{
		"refuse": "denied: refused", "panic": "invalid: working failed: panic: broken",
		"recurse": "too_large: working recursed too deeply", "bloat": "too_large: working took more than 1024 MiB",
	} {
		if _, err := work.Run(t.Context(), how); err == nil || !strings.HasPrefix(err.Error(), want) {
			t.Errorf("%s: got %v, want %s", how, err, want)
		}
	}
	if _, err := stall.Run(t.Context(), true); !fault.Is(err, fault.Timeout) {
		t.Errorf("got %v, want timeout", err)
	}
	if got, err := work.Run(t.Context(), "well"); got != 4 || err != nil {
		t.Errorf("got %d, %v, want 4", got, err)
	}
}
