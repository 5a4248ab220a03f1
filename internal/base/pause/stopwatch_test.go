package pause

import (
	"context"
	"errors"
	"testing"
	"testing/synctest"
	"time"
)

func TestExcusedTimeDoesNotCount(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var waited Stopwatch
		late := errors.New("late")
		began := time.Now()
		ctx, cancel := WithTimeout(t.Context(), time.Minute, late, waited.Total)
		defer cancel()
		time.Sleep(time.Second)
		stopFirst := waited.Start()
		time.Sleep(time.Hour)
		stopSecond := waited.Start()
		time.Sleep(time.Hour)
		stopFirst()
		stopSecond()
		<-ctx.Done()
		if took := time.Since(began); took != 2*time.Hour+time.Minute || !errors.Is(context.Cause(ctx), late) {
			t.Errorf("it ended after %v with %v", took, context.Cause(ctx))
		}
	})
}
