package crawl

import (
	"maps"
	"testing"
)

func TestReadyIsCheckedOnceAndGivenUpIfEarly(t *testing.T) {
	ks := newKinds()
	k := ks.of(home+"/lamps/1", "")
	start := func(url, wantReady string, wantCheck bool) *Task {
		t.Helper()
		task := &Task{URL: url}
		ks.setReady(k, task, "li")
		if task.Ready != wantReady || task.CheckReady != wantCheck {
			t.Errorf("%s: got %q with check %v, want %q with %v", url, task.Ready, task.CheckReady, wantReady, wantCheck)
		}
		return task
	}
	ks.noteReady(k, start("empty", "li", true), Answer{})
	checked := start("checked", "li", true)
	ks.noteReady(k, start("meanwhile", "li", false), Answer{Ready: true})
	ks.noteReady(k, checked, Answer{Early: true})
	ks.noteReady(k, start("later", "", false), Answer{})
	if got, want := ks.readEarly(), map[string]int{"checked": 1}; !maps.Equal(got, want) {
		t.Errorf("got %v read early, want %v", got, want)
	}
}
