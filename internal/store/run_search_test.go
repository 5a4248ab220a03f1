package store

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"glovebox/internal/dev/must"
	"glovebox/internal/store/storetest"
)

var firstDay = time.Date(2026, time.March, 1, 0, 0, 0, 0, time.UTC)

func day(number int) time.Time { return firstDay.AddDate(0, 0, number) }

// addRuns stores runs that are written as "ID NAME PROFILE SCHEDULE STATUS HEALTH DAY". A name without a dot is a saved script's.
func addRuns(t *testing.T, db *DB, lines ...string) {
	for _, line := range lines {
		var run Run
		var number int
		must.Get(fmt.Sscan(line, &run.ID, &run.Name, &run.Profile, &run.Schedule, &run.Status, &run.Health, &number))
		run.Schedule = strings.Trim(run.Schedule, "-")
		run.CreatedAt = day(number)
		if !strings.Contains(run.Name, ".") {
			script := &Script{Name: run.Name, Meta: []byte("{}"), Code: []byte("1")}
			must.Get(db.SaveScript(t.Context(), script))
			run.ScriptID = script.ID
		}
		must.Succeed(t, db.Write(t.Context(), func(tx *Tx) error { return tx.InsertRun(&run) }))
		must.Get(db.exec(t.Context(), "UPDATE runs SET health = $2 WHERE id = $1", run.ID, run.Health))
	}
}

func idsOf(runs []Run) (ids string) {
	for _, run := range runs {
		ids += run.ID
	}
	return ids
}

func TestSearchesCombineAndCount(t *testing.T) {
	storetest.OnBoth(t, func(t *testing.T, url string) {
		db := open(t, t.TempDir(), url)
		addRuns(t, db, "a beta-prices p nightly completed ok 0", "b beta-prices p nightly failed degraded 1", "c beta-prices q - completed degraded 1",
			"d Ölpreis_100%.js p - completed ok 3", "e alphabet p - queued - 2")
		for _, c := range []struct {
			search RunSearch
			want   string
		}{
			{RunSearch{}, "decba"},
			{RunSearch{NamePart: "BET"}, "ecba"},
			{RunSearch{NamePart: "ölPREIS"}, "d"},
			{RunSearch{NamePart: "%"}, "d"},
			{RunSearch{NamePart: "a_p"}, ""},
			{RunSearch{NamePart: "\x00", Schedule: "\xff"}, ""},
			{RunSearch{Name: "beta"}, ""},
			{RunSearch{Schedule: "nightly", Status: Failed}, "b"},
			{RunSearch{Status: Degraded}, "c"},
			{RunSearch{Name: "beta-prices", Profile: "p"}, "ba"},
			{RunSearch{From: day(1), Until: day(3)}, "ecb"},
			{RunSearch{NamePart: "beta", Status: Completed, From: day(1)}, "c"},
		} {
			var got string
			for c.search.Limit = 2; ; {
				page, total, err := db.SearchRuns(t.Context(), c.search)
				if err != nil || total != len(c.want) {
					t.Fatalf("%+v: got a total of %d, %v", c, total, err)
				}
				if len(page) == 0 {
					break
				}
				got += idsOf(page)
				c.search.After = page[len(page)-1].Place()
			}
			if got != c.want {
				t.Errorf("%+v: got %q", c, got)
			}
		}
		if got := must.Get(db.RunProfiles(t.Context())); !slices.Equal(got, []string{"p", "q"}) {
			t.Errorf("got the profiles %q", got)
		}
	})
}

func TestAScriptIsDegradedUntilItRecoversOrIsAccepted(t *testing.T) {
	storetest.OnBoth(t, func(t *testing.T, url string) {
		ctx := t.Context()
		db := open(t, t.TempDir(), url)
		addRuns(t, db, "a recovers p - completed degraded 0", "b recovers p - completed ok 0",
			"c stays p nightly completed degraded 0", "d stays p nightly completed degraded 0", "e stays p nightly failed degraded 0",
			"f stays p - completed ok 0", "g stays q nightly completed ok 0",
			"h unsaved.js p - completed degraded 0", "i deleted p - completed degraded 0", "j accepted p - completed degraded 0",
			"k stays p nightly completed ok 0", "l recovers p - completed degraded 0")
		must.Get(db.exec(ctx, "UPDATE runs SET dry_run = TRUE WHERE id IN ('k', 'l')"))
		if got := idsOf(must.Get(db.DegradedScripts(ctx))); got != "dij" {
			t.Errorf("got %q, want dij", got)
		}
		must.Succeed(t, db.DeleteScript(ctx, "deleted", ""))
		must.Succeed(t, db.MarkAccepted(ctx, must.Get(db.Run(ctx, "j"))))
		if got := idsOf(must.Get(db.DegradedScripts(ctx))); got != "d" {
			t.Errorf("got %q, want d", got)
		}
	})
}

// SQLite plans without statistics, so its plan for no runs is its plan for many.
func TestSQLiteSearchesOnlyItsIndexes(t *testing.T) {
	db := open(t, t.TempDir(), "")
	count, list := db.searchQueries(RunSearch{Status: Degraded, Profile: "p", Schedule: "s", Until: day(1), After: RunPlace{1, 1}, Limit: 1}, []string{"a", "b"})
	for _, c := range []struct {
		query statement
		index string
		uses  int
	}{{count, "runs_searched", 1}, {list, "runs_searched", 1}, {statement{text: selectDegradedScripts}, "runs_judged", 2}} {
		steps := must.Get(queryAll(t.Context(), db, func(step *string) []any { return []any{new(int), new(int), new(int), step} },
			"EXPLAIN QUERY PLAN "+c.query.text, c.query.args...))
		if plan := strings.Join(steps, "\n"); strings.Count(plan, "INDEX "+c.index) != c.uses || strings.Contains(plan, "SCAN runs\n") {
			t.Errorf("%s\nhas the plan\n%s", c.query.text, plan)
		}
	}
}
