package mcp

import (
	"context"
	"fmt"
	"io"
	"maps"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"

	"glovebox"
	"glovebox/internal/store"
)

// metrics serves the process's figures and the database's, in Prometheus's text format.
type metrics struct {
	box      *glovebox.Glovebox
	operator string // the client that sees every client's runs and schedules
}

func (m metrics) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	all := samples{}
	m.addProcess(all)
	owner := callerOf(r.Context()).Client
	if owner == m.operator {
		owner = ""
	}
	ctx, cancel := context.WithTimeout(r.Context(), databaseTimeout)
	defer cancel()
	stored := samples{}
	err := m.addQueues(ctx, stored, owner)
	if err == nil {
		err = m.addSchedules(ctx, stored, owner)
	}
	if err == nil { // otherwise they are absent, which no alert takes for zero
		maps.Copy(all, stored)
	} else {
		m.box.Parts().Log.Warn().Err(err).Msg("cannot read the database's metrics")
	}
	all.add("database_up", oneIf(err == nil))
	w.Header().Set("Content-Type", "text/plain; version=0.0.4; charset=utf-8")
	all.writeTo(w)
}

func (m metrics) addProcess(to samples) {
	for section, figures := range m.box.Parts().Dispatcher.Figures() {
		for figure, value := range figures {
			to.add(section+"_"+figure, value)
		}
	}
	for operation, figures := range m.box.Parts().Dispatcher.OperationFigures() {
		for figure, value := range figures {
			to.add("operation_"+figure, value, "operation", operation)
		}
	}
}

// addQueues gives each profile of the config its samples, so that an empty queue reads as 0.
func (m metrics) addQueues(ctx context.Context, to samples, owner string) error {
	live, err := m.box.Parts().DB.Backlogs(ctx, owner)
	backlogs := map[string]store.Backlog{m.box.Profile().Name: {}}
	if owner == "" {
		for _, profile := range m.box.Profile().Names() {
			backlogs[profile] = store.Backlog{}
		}
	}
	for _, backlog := range live {
		backlogs[backlog.Profile] = backlog
	}
	for profile, backlog := range backlogs {
		var age time.Duration
		if backlog.Queued > 0 {
			age = max(0, time.Since(backlog.OldestQueued))
		}
		to.add("queue_depth", float64(backlog.Queued), "profile", profile)
		to.add("queue_running", float64(backlog.Running), "profile", profile)
		to.add("queue_oldest_seconds", age.Round(time.Millisecond).Seconds(), "profile", profile)
	}
	return err
}

func (m metrics) addSchedules(ctx context.Context, to samples, owner string) error {
	schedules, err := m.box.Parts().DB.Schedules(ctx, "", owner)
	for _, s := range schedules {
		labels := []string{"profile", s.Profile, "schedule", s.Name}
		to.add("schedule_last_success_timestamp_seconds", float64(max(0, s.SucceededAt.Unix())), labels...)
		to.add("schedule_paused", oneIf(s.Paused), labels...)
		for _, outcome := range []string{store.Good, store.Degraded, store.Failed} {
			to.add("schedule_health", oneIf(s.Outcome == outcome), append(labels, "health", outcome)...)
		}
	}
	return err
}

func oneIf(condition bool) float64 {
	if condition {
		return 1
	}
	return 0
}

// samples are lines of the text format, by the name of their metric.
type samples map[string][]string

var labelEscaper = strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\n", `\n`)

// add takes labels as names and values in turn.
func (s samples) add(name string, value float64, labels ...string) {
	var pairs []string
	for label := range slices.Chunk(labels, 2) {
		pairs = append(pairs, label[0]+`="`+labelEscaper.Replace(label[1])+`"`)
	}
	line := metricPrefix + name
	if pairs != nil {
		line += "{" + strings.Join(pairs, ",") + "}"
	}
	s[name] = append(s[name], line+" "+strconv.FormatFloat(value, 'f', -1, 64))
}

func (s samples) writeTo(w io.Writer) {
	for _, name := range slices.Sorted(maps.Keys(s)) {
		kind := "gauge"
		if strings.HasSuffix(name, "_total") {
			kind = "counter"
		}
		slices.Sort(s[name])
		fmt.Fprintf(w, "# HELP %[1]s %[2]s.\n# TYPE %[1]s %[3]s\n%[4]s\n", metricPrefix+name, metricHelp[name], kind, strings.Join(s[name], "\n"))
	}
}
