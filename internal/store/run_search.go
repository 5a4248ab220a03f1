package store

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"glovebox/runtime/fault"
)

// maxNamesMatched keeps a search within the number of parameters that a statement may have.
const maxNamesMatched = 5000

// RunSearch chooses runs as a person asks for them. Its fields combine, and an empty one chooses all.
type RunSearch struct {
	NamePart                        string // in any case
	Name, Profile, Schedule, Status string // Status may be Degraded
	From, Until                     time.Time

	After RunPlace // where the last page ended
	Limit int
}

// RunPlace is a run's place in the results of a search. It still serves once that run is pruned.
type RunPlace struct{ CreatedAt, Seq int64 }

// Place returns where the run stands in a search.
func (r *Run) Place() RunPlace { return RunPlace{milliseconds(r.CreatedAt), r.Seq} }

// SearchRuns returns a page of the runs that match, newest first, and how many match on all pages.
func (db *DB) SearchRuns(ctx context.Context, s RunSearch) (page []Run, total int, err error) {
	var names []string
	if s.NamePart != "" {
		if names, err = db.runNamesWith(ctx, s.NamePart); len(names) == 0 {
			return nil, 0, err
		}
	}
	count, list := db.searchQueries(s, names)
	counted, err := queryOne(ctx, db, oneColumn[int], count.text, count.args...)
	if err != nil || *counted == 0 {
		return nil, 0, err
	}
	page, err = queryAll(ctx, db, runFields, list.text, list.args...)
	return page, *counted, err
}

// statement is SQL that is being put together, with its arguments.
type statement struct {
	text string
	args []any
}

// add appends SQL in which one %s stands for a list of values.
func (s *statement) add(text string, values ...any) {
	marks := make([]string, len(values))
	for i, value := range values {
		s.args = append(s.args, value)
		marks[i] = fmt.Sprint("$", len(s.args))
	}
	s.text += fmt.Sprintf(text, strings.Join(marks, ", "))
}

// searchQueries read only the index runs_searched, but for the page itself. So no mix of filters costs more than a scan of that.
func (db *DB) searchQueries(s RunSearch, names []string) (count, list statement) {
	from := statement{text: " FROM runs INDEXED BY runs_searched WHERE TRUE"} // left alone, SQLite takes a narrower index and reads each row
	if db.Shared() {
		from.text = " FROM runs WHERE TRUE"
	}
	var health string
	if s.Status == Degraded {
		s.Status = Completed
		health = Degraded
	}
	for _, column := range []struct{ name, value string }{{"health", health}, {"schedule", s.Schedule}, {"name", s.Name}, {"status", s.Status}, {"profile", s.Profile}} {
		if column.value != "" {
			from.add(" AND "+column.name+" = %s", validText(column.value))
		}
	}
	if len(names) > 0 {
		values := make([]any, len(names))
		for i, name := range names {
			values[i] = name
		}
		from.add(" AND name IN (%s)", values...)
	}
	if !s.From.IsZero() {
		from.add(" AND created_at >= %s", s.From.UnixMilli())
	}
	if !s.Until.IsZero() {
		from.add(" AND created_at < %s", s.Until.UnixMilli())
	}
	count = statement{"SELECT count(*)" + from.text, slices.Clone(from.args)}
	if len(from.args) == 0 {
		count.text = "SELECT count(*) FROM runs" // for which SQLite visits no entry
	}
	if s.After != (RunPlace{}) {
		from.add(" AND (created_at, seq) < (%s)", s.After.CreatedAt, s.After.Seq)
	}
	const newestFirst = " ORDER BY created_at DESC, seq DESC"
	from.add(newestFirst+" LIMIT %s", s.Limit)
	return count, statement{"SELECT " + runColumns + " FROM runs WHERE seq IN (SELECT seq" + from.text + ")" + newestFirst, from.args}
}

// runNamesWith returns the names that hold part. They are matched here, since SQLite knows the case of ASCII letters only.
func (db *DB) runNamesWith(ctx context.Context, part string) ([]string, error) {
	names, err := db.distinctOfRuns(ctx, "name")
	lower := strings.ToLower(part)
	names = slices.DeleteFunc(names, func(name string) bool { return !strings.Contains(strings.ToLower(name), lower) })
	if len(names) > maxNamesMatched {
		return nil, fault.New(fault.TooLarge, "more than %d names of runs hold %.60q", maxNamesMatched, part).Try("Give more of the name.")
	}
	return names, err
}

// RunProfiles lists the profiles that have runs.
func (db *DB) RunProfiles(ctx context.Context) ([]string, error) {
	return db.distinctOfRuns(ctx, "profile")
}

// distinctOfRuns skips from value to value along the column's index, which neither database does for DISTINCT.
func (db *DB) distinctOfRuns(ctx context.Context, column string) ([]string, error) {
	return queryAll(ctx, db, oneColumn[string], fmt.Sprintf(`WITH RECURSIVE found (value) AS (SELECT min(%[1]s) FROM runs
		UNION ALL SELECT (SELECT min(%[1]s) FROM runs WHERE %[1]s > value) FROM found WHERE value IS NOT NULL)
		SELECT value FROM found WHERE value IS NOT NULL`, column))
}

// judgedRun has the condition of the index runs_judged. A dry run's health says nothing of a real one's.
const judgedRun = "status = 'completed' AND script_id <> 0 AND NOT dry_run"

const selectDegradedScripts = "SELECT " + runColumns + ` FROM runs WHERE seq IN (
	SELECT latest FROM (SELECT name, profile, owner, schedule, max(seq) AS latest FROM runs
		WHERE ` + judgedRun + ` AND health = 'degraded' GROUP BY name, profile, owner, schedule) AS d
	WHERE latest > coalesce((SELECT max(seq) FROM runs WHERE ` + judgedRun + ` AND health = 'ok'
			AND name = d.name AND profile = d.profile AND owner = d.owner AND schedule = d.schedule), 0)
		AND EXISTS (SELECT 1 FROM scripts WHERE name = d.name)
		AND NOT EXISTS (SELECT 1 FROM run_parts WHERE run = latest AND kind = '` + string(AcceptedPart) + `'))
	ORDER BY seq`

// DegradedScripts returns the last completed run of each saved script, if that is degraded and has not been
// accepted, oldest first. Each profile, owner and schedule counts apart.
func (db *DB) DegradedScripts(ctx context.Context) ([]Run, error) {
	return queryAll(ctx, db, runFields, selectDegradedScripts)
}

// QueuedBefore counts the runs that wait ahead of a run in its queue, up to limit.
func (db *DB) QueuedBefore(ctx context.Context, run *Run, limit int) (int, error) {
	count, err := queryOne(ctx, db, oneColumn[int],
		"SELECT count(*) FROM (SELECT 1 FROM runs WHERE status = 'queued' AND seq < $1 AND queue = $2 LIMIT $3) AS ahead", run.Seq, run.Queue, limit)
	if err != nil {
		return 0, err
	}
	return *count, nil
}
