package dashboard

import (
	"context"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"glovebox/internal/runs"
	"glovebox/internal/store"
	"glovebox/runtime/fault"
)

const runsShown = 50

var statuses = []string{store.Queued, store.Running, store.Completed, store.Degraded, store.Failed, store.Cancelled, store.Interrupted}

// runList is one page of the runs that an address's query chooses.
type runList struct {
	Runs     []runs.Summary
	Total    int
	Charts   []chart
	Filtered bool
	OfScript bool // it stands below the script's form
	pager
}

// pager has the addresses of a list's other pages. Either may be empty.
type pager struct{ Newest, Older string }

// pagerFor takes the place where the next page starts, if there is one.
func pagerFor(path string, query url.Values, next string) (p pager) {
	kept := url.Values{}
	for name := range query {
		if value := query.Get(name); value != "" && name != "after" {
			kept.Set(name, value)
		}
	}
	if query.Has("after") {
		p.Newest = path + "?" + kept.Encode()
	}
	if next != "" {
		kept.Set("after", next)
		p.Older = path + "?" + kept.Encode()
	}
	return p
}

func searchOf(query url.Values) (search store.RunSearch, err error) {
	search = store.RunSearch{
		NamePart: strings.TrimSpace(query.Get("name")), Name: query.Get("script"),
		Status: query.Get("status"), Schedule: query.Get("schedule"), Profile: query.Get("profile"),
	}
	const advice = "Choose the filters in the form above the list of runs."
	if search.Status != "" && !slices.Contains(statuses, search.Status) {
		return search, fault.New(fault.Invalid, "status: got %.40q, want one of %s", search.Status, strings.Join(statuses, ", ")).Try(advice)
	}
	for name, day := range map[string]*time.Time{"from": &search.From, "to": &search.Until} {
		if query.Get(name) == "" {
			continue
		}
		if *day, err = time.Parse(time.DateOnly, query.Get(name)); err != nil {
			return search, fault.New(fault.Invalid, "%s: got %.40q, want a date like 2026-03-31", name, query.Get(name)).Try(advice)
		}
	}
	if query.Get("to") != "" {
		search.Until = search.Until.AddDate(0, 0, 1)
	}
	if query.Has("after") {
		if _, err := fmt.Sscanf(query.Get("after"), "%d-%d", &search.After.CreatedAt, &search.After.Seq); err != nil {
			return search, errNoPage
		}
	}
	return search, nil
}

func (d *dashboard) listRuns(ctx context.Context, query url.Values) (list runList, err error) {
	search, err := searchOf(query)
	if err != nil {
		return list, err
	}
	list.Filtered = search != store.RunSearch{After: search.After}
	search.Limit = runsShown + 1
	found, total, err := d.parts.DB.SearchRuns(ctx, search)
	var next string
	if len(found) > runsShown {
		found = found[:runsShown]
		last := found[runsShown-1].Place()
		next = fmt.Sprintf("%d-%d", last.CreatedAt, last.Seq)
	}
	for i := range found {
		list.Runs = append(list.Runs, runs.SummaryOf(&found[i]))
	}
	list.Total = total
	list.Charts = chartsOf(list.Runs)
	list.pager = pagerFor("/", query, next)
	return list, err
}

type runsPage struct {
	Attention       attention
	List            runList
	Query           url.Values
	Menus           []menu
	Queued, Running int
}

// menu is a filter with a few choices.
type menu struct {
	Label, Name, Chosen string
	Choices             []string
}

func (d *dashboard) runs(w http.ResponseWriter, r *http.Request) (err error) {
	ctx := r.Context()
	shown := runsPage{Query: r.URL.Query()}
	if id := strings.TrimSpace(shown.Query.Get("name")); strings.HasPrefix(id, "run_") {
		if run, err := d.parts.DB.Run(ctx, id); err == nil { // or else it is part of a name
			visitOf(r).redirect(w, r, "/runs/"+run.ID)
			return nil
		}
	}
	if shown.List, err = d.listRuns(ctx, shown.Query); err != nil {
		return err
	}
	if shown.Attention, err = d.attention(ctx); err != nil {
		return err
	}
	if shown.Menus, err = d.menus(ctx, shown.Query); err != nil {
		return err
	}
	if shown.Queued, shown.Running, err = d.parts.DB.CountLive(ctx); err != nil {
		return err
	}
	d.render(w, r, page{Template: "runs", Section: "Runs", Title: "Runs", Body: shown})
	return nil
}

// menus leaves out a filter that has nothing to choose between, unless the query uses it.
func (d *dashboard) menus(ctx context.Context, query url.Values) ([]menu, error) {
	profiles, err := d.parts.DB.RunProfiles(ctx)
	if err != nil {
		return nil, err
	}
	if len(profiles) == 1 {
		profiles = nil
	}
	schedules, err := d.parts.DB.Schedules(ctx, "", "")
	var names []string
	for _, schedule := range schedules {
		names = append(names, schedule.Name)
	}
	slices.Sort(names)
	menus := []menu{{Label: "Status", Choices: statuses}, {Label: "Script"}, {Label: "Schedule", Choices: slices.Compact(names)}, {Label: "Profile", Choices: profiles}}
	for i := range menus {
		m := &menus[i]
		m.Name = strings.ToLower(m.Label)
		m.Chosen = query.Get(m.Name)
		if m.Chosen != "" && !slices.Contains(m.Choices, m.Chosen) {
			m.Choices = append(m.Choices, m.Chosen)
		}
	}
	return slices.DeleteFunc(menus, func(m menu) bool { return len(m.Choices) == 0 }), err
}
