package hostfuncs

import (
	"cmp"
	"context"
	"encoding/json"

	"glovebox/hostfuncs/internal/arguments"
	"glovebox/internal/runs"
	"glovebox/safety"
)

func init() {
	declare(Operation{
		Name:        "create_schedule",
		Description: "Run a saved script at set times, under this profile.",
		Details: "`will_fire` says whether a `glovebox serve` or `glovebox worker` is running that will fire it. A tick that finds the last " +
			"run still going is skipped, and any number of missed ticks make one run.",
		Permission: safety.Automation,
	}, createSchedule)
	declare(Operation{
		Name:        "list_schedules",
		Description: "List this profile's schedules, each with its input, next time and last run, and whether it is paused.",
		Guests:      true,
		Local:       true,
	}, listSchedules)
	declare(Operation{
		Name:        "delete_schedule",
		Description: "Delete a schedule. Its runs stay.",
		Permission:  safety.Automation,
	}, deleteSchedule)
	declare(Operation{
		Name:        "pause_schedule",
		Description: "Keep a schedule from firing until it is resumed.",
		Details:     "A run that it has queued already goes on.",
		Permission:  safety.Automation,
	}, setPaused(true))
	declare(Operation{
		Name:        "resume_schedule",
		Description: "Let a paused schedule fire again, from its next time. It does not catch up.",
		Permission:  safety.Automation,
	}, setPaused(false))
	declare(Operation{
		Name:        "run_schedule",
		Description: "Queue a run of a schedule now, with its own version and input. Returns the run's status.",
		Details:     "It counts as one of the schedule's runs, paused or not, and the next time stays. It is `busy` while the last run is still going.",
		Permission:  safety.Automation,
		Result:      runs.Summary{},
	}, runSchedule)
}

type createScheduleArgs struct {
	Name     string          `json:"name" jsonschema:"The schedule's, and by default the script's"`
	Cron     string          `json:"cron" jsonschema:"Like 30 9 * * MON-FRI, @hourly or @every 10m. A sixth field, first, gives seconds"`
	Timezone string          `json:"timezone,omitempty" jsonschema:"Like Europe/Paris; UTC by default"`
	Input    json.RawMessage `json:"input,omitempty" type:"object"`
	Script   string          `json:"script,omitempty" jsonschema:"The saved script, if its name is another"`
}

func createSchedule(ctx context.Context, c *call, args createScheduleArgs) (any, error) {
	return c.parts.Schedules.Create(ctx, c.requester(), runs.Schedule{
		Name: args.Name, Script: cmp.Or(args.Script, args.Name), Input: arguments.OrNil(args.Input),
		Cron: args.Cron, Timezone: cmp.Or(args.Timezone, "UTC"),
	})
}

func listSchedules(ctx context.Context, c *call, _ struct{}) (any, error) {
	return c.parts.Schedules.List(ctx, c.requester())
}

func deleteSchedule(ctx context.Context, c *call, args nameArgs) (any, error) {
	return map[string]string{"deleted": args.Name}, c.parts.Schedules.Delete(ctx, c.requester(), args.Name)
}

func setPaused(paused bool) func(context.Context, *call, nameArgs) (any, error) {
	return func(ctx context.Context, c *call, args nameArgs) (any, error) {
		return c.parts.Schedules.SetPaused(ctx, c.requester(), args.Name, paused)
	}
}

func runSchedule(ctx context.Context, c *call, args nameArgs) (any, error) {
	run, advice, err := c.parts.Schedules.RunNow(ctx, c.requester(), args.Name)
	if err != nil {
		return nil, err
	}
	status := statusOf(c, run)
	status.Next = cmp.Or(advice, status.Next)
	return status, nil
}
