package runs

import (
	"cmp"
	"context"
	"encoding/json"
	"time"

	"glovebox/internal/runs/jobs"
	"glovebox/internal/store"
)

// Schedules has saved scripts queued at set times. Workers fire them. It is safe for concurrent use.
type Schedules struct {
	parts *Parts
	queue *Queue
}

// NewSchedules returns the schedules whose runs go to queue.
func NewSchedules(queue *Queue) *Schedules { return &Schedules{parts: queue.parts, queue: queue} }

// Schedule asks for the latest version of a script to be run at the times of a cron expression.
type Schedule struct {
	Name, Script   string
	Cron, Timezone string
	Input          json.RawMessage
}

// ScheduleSummary is a schedule as lists show it.
type ScheduleSummary struct {
	Name       string          `json:"name"`
	Script     string          `json:"script"`
	Version    int             `json:"version"`
	Profile    string          `json:"profile"`
	Cron       string          `json:"cron"`
	Timezone   string          `json:"timezone"`
	Paused     bool            `json:"paused"`
	NextRun    time.Time       `json:"next_run,omitzero"`
	WillFire   bool            `json:"will_fire"`
	Skipped    int             `json:"skipped,omitempty"`
	LastRun    string          `json:"last_run,omitempty"`
	LastRunAt  time.Time       `json:"last_run_at,omitzero"`
	LastStatus string          `json:"last_status,omitempty"`
	LastHealth string          `json:"last_health,omitempty"`
	Input      json.RawMessage `json:"input,omitempty"`
	Next       string          `json:"next,omitempty"`
}

// Create stores a schedule under the requester's profile, unless its runs can be known to fail.
func (ss *Schedules) Create(ctx context.Context, by Requester, asked Schedule) (ScheduleSummary, error) {
	times, err := jobs.ParseCron(asked.Cron, asked.Timezone)
	if err != nil {
		return ScheduleSummary{}, err
	}
	script, err := ss.parts.Scripts.Get(ctx, by.owner(), asked.Script, 0)
	if err != nil {
		return ScheduleSummary{}, err
	}
	job := JobFor(script)
	job.Input = asked.Input
	if _, err := ss.queue.check(ctx, by.Profile.Policy, job); err != nil {
		return ScheduleSummary{}, err
	}
	schedule := &store.Schedule{
		Profile: by.Profile.Name, Name: asked.Name, Queue: ss.queue.Name(), Owner: by.owner(),
		Script: asked.Script, Version: script.Version, Input: asked.Input,
		Cron: asked.Cron, Timezone: asked.Timezone, NextAt: times.Next(time.Now()),
	}
	if err := ss.parts.DB.AddSchedule(ctx, schedule); err != nil {
		return ScheduleSummary{}, err
	}
	return ss.summarise(ctx, schedule)
}

// List returns the requester's schedules.
func (ss *Schedules) List(ctx context.Context, by Requester) ([]ScheduleSummary, error) {
	profile, owner := by.scope()
	schedules, err := ss.parts.DB.Schedules(ctx, profile, owner)
	if err != nil {
		return nil, err
	}
	summaries := make([]ScheduleSummary, len(schedules))
	for i := range schedules {
		if summaries[i], err = ss.summarise(ctx, &schedules[i]); err != nil {
			return nil, err
		}
	}
	return summaries, nil
}

// Delete removes one of the requester's schedules. Its runs stay.
func (ss *Schedules) Delete(ctx context.Context, by Requester, name string) error {
	return ss.parts.DB.DeleteSchedule(ctx, by.Profile.Name, by.owner(), name)
}

// SetPaused pauses or resumes one of the requester's schedules. It resumes from now, so the ticks of the pause are not caught up.
func (ss *Schedules) SetPaused(ctx context.Context, by Requester, name string, paused bool) (ScheduleSummary, error) {
	s, err := ss.parts.DB.Schedule(ctx, by.Profile.Name, by.owner(), name)
	if err != nil {
		return ScheduleSummary{}, err
	}
	times, err := jobs.ParseCron(s.Cron, s.Timezone)
	if err != nil {
		return ScheduleSummary{}, err
	}
	if err := ss.parts.DB.SetSchedulePaused(ctx, s, paused, times.Next(time.Now())); err != nil {
		return ScheduleSummary{}, err
	}
	if s, err = ss.parts.DB.Schedule(ctx, s.Profile, s.Owner, s.Name); err != nil {
		return ScheduleSummary{}, err
	}
	return ss.summarise(ctx, s)
}

// RunNow queues a run of one of the requester's schedules, as a tick would. advice says what to start if nothing will execute it.
func (ss *Schedules) RunNow(ctx context.Context, by Requester, name string) (_ *store.Run, advice string, _ error) {
	s, err := ss.parts.DB.Schedule(ctx, by.Profile.Name, by.owner(), name)
	if err != nil {
		return nil, "", err
	}
	if !by.Operator && s.Queue == ss.queue.Name() { // as in Queue.Add
		err = ss.queue.serveHere(ctx)
	} else if attended, err := ss.parts.Jobs.Attended(ctx, s.Queue); err == nil && !attended {
		advice = adviseWorker("execute", s.Profile, s.Queue)
	}
	if err != nil {
		return nil, "", err
	}
	run, err := ss.parts.Jobs.FireNow(ctx, s)
	return run, advice, err
}

func (ss *Schedules) summarise(ctx context.Context, s *store.Schedule) (summary ScheduleSummary, err error) {
	summary = ScheduleSummary{
		Name: s.Name, Script: s.Script, Version: s.Version, Profile: s.Profile, Cron: s.Cron, Timezone: s.Timezone,
		Paused: s.Paused, Skipped: s.Skipped, Input: s.Input,
	}
	zone, err := time.LoadLocation(s.Timezone)
	if err != nil {
		zone = time.UTC
	}
	if !s.Paused {
		summary.NextRun = s.NextAt.In(zone)
		if summary.WillFire, err = ss.parts.Jobs.Attended(ctx, s.Queue); err != nil {
			return summary, err
		}
		if !summary.WillFire {
			summary.Next = adviseWorker("fire", s.Profile, s.Queue)
		}
	}
	last, err := ss.parts.DB.Runs(ctx, store.RunFilter{Profile: s.Profile, Owner: s.Owner, Schedule: s.Name, Limit: 1})
	if len(last) > 0 {
		summary.LastRun = last[0].ID
		summary.LastRunAt = cmp.Or(last[0].StartedAt, last[0].CreatedAt).Truncate(time.Second).In(zone)
		summary.LastStatus = last[0].Status
		summary.LastHealth = last[0].Health
	}
	return summary, err
}
