package dashboard

import (
	"context"
	"encoding/json"
	"net/http"

	"glovebox/configs"
	"glovebox/internal/base/lazy"
	"glovebox/internal/heal"
	"glovebox/internal/runs/history"
	"glovebox/internal/scripts"
	"glovebox/internal/store"
	"glovebox/runtime/fault"
	"glovebox/safety"
)

// candidate is an element that a failed step offered in place of its target's.
type candidate struct {
	heal.Heal
	ID     string
	Chosen bool
}

var candidateID = lazy.Regexp(`\bc[0-9a-f]{7}\b`)

// addHeals takes only ids from the error's text, which a page may have had a part in. What is shown of each is what a choice would store.
func (p *runPage) addHeals(ctx context.Context, record history.Record) error {
	p.Heals = make([]heal.Heal, len(p.Outcome.Healed))
	for i, encoded := range p.Outcome.Healed {
		if err := json.Unmarshal(encoded, &p.Heals[i]); err != nil {
			return err
		}
	}
	if failure := p.Outcome.Error; record.ScriptID == 0 || failure == nil || failure.Code != fault.NotFound {
		return nil
	}
	stored, err := record.DB.Fingerprints(ctx, store.State{Script: record.Name, Profile: record.Profile, Owner: record.Owner})
	for _, id := range candidateID().FindAllString(p.Outcome.Error.Message, -1) {
		entries, offered := heal.Choose(stored, id)
		for key := range entries {
			var now heal.Fingerprint
			chosen := json.Unmarshal(stored[key], &now) == nil && now.Chosen && now.Selector() == offered.Selector
			p.Candidates = append(p.Candidates, candidate{offered, id, chosen})
		}
	}
	return err
}

func (d *dashboard) choose(r *http.Request, record history.Record) (done, error) {
	if err := d.Glovebox.Profile().Policy.Require(safety.Automation, "choosing a candidate"); err != nil {
		return done{}, err
	}
	// Only another machine may have the run's profile. Its name is enough, since the offer was redacted there.
	author := scripts.Author{Profile: &configs.Profile{Name: record.Profile, Policy: d.Glovebox.Profile().Policy}, Owner: record.Owner}
	choice, err := d.parts.Scripts.ChooseCandidate(r.Context(), author, record.Name, r.PostForm.Get("candidate"))
	return done{Address: "/runs/" + record.ID, Notice: "Later runs of " + record.Name + " take " + choice.Element + " for " + choice.Target + "."}, err
}
