package fault_test

import (
	"context"
	"errors"
	"fmt"
	"testing"

	"glovebox/runtime/fault"
)

func TestFromGivesEveryErrorACodeAndANextStep(t *testing.T) {
	cases := []struct {
		err  error
		want fault.Code
	}{
		{fmt.Errorf("dial: %w", fault.New(fault.Denied, "no").Try("Ask.")), fault.Denied},
		{fmt.Errorf("read: %w", context.DeadlineExceeded), fault.Timeout},
		{context.Canceled, fault.Cancelled},
		{errors.New("disk on fire"), fault.Internal},
	}
	for _, c := range cases {
		if got := fault.From(c.err); got.Code != c.want || got.Next == "" {
			t.Errorf("From(%v): got %+v, want code %s and a next step", c.err, got, c.want)
		}
	}
}

func TestTextStartsWithTheCode(t *testing.T) {
	got := fault.New(fault.NotFound, "no %s", "button").Try("Take a snapshot.").Error()
	if want := "not_found: no button\nnext: Take a snapshot."; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}
