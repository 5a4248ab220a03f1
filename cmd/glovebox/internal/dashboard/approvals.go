package dashboard

import (
	"context"
	"net/http"

	"glovebox/internal/approvals"
	"glovebox/internal/store"
)

// approvalsShown bounds a page, since each is read with its body.
const approvalsShown = 10

// approvalCard is an approval whose texts can be taken at face value.
type approvalCard struct {
	approvals.Approval
	Preview []string
	Back    string // where to go once it is answered
}

func cardOf(approval approvals.Approval, back string) approvalCard {
	card := approvalCard{approval, approval.Preview(), back}
	card.Request = approval.Visible()
	return card
}

// Waits reports whether it can still be answered.
func (c approvalCard) Waits() bool { return c.Status == store.Waiting }

// pending is the approvals that have waited longest.
type pending struct {
	Cards []approvalCard
	More  int
}

// pending takes a run's id, or "" for the approvals of all runs and agents.
func (d *dashboard) pending(ctx context.Context, run, back string) (p pending, err error) {
	waiting, err := d.parts.Approvals.List(ctx, approvals.Filter{Run: run})
	p.More = max(0, len(waiting)-approvalsShown)
	for _, listed := range waiting[:len(waiting)-p.More] {
		approval, err := d.parts.Approvals.Get(ctx, listed.ID)
		if err != nil {
			return p, err
		}
		p.Cards = append(p.Cards, cardOf(approval, back))
	}
	return p, err
}

// waitingCount is the part of every page's header that live.js asks for.
func (d *dashboard) waitingCount(w http.ResponseWriter, r *http.Request) error {
	waiting, err := d.parts.Approvals.List(r.Context(), approvals.Filter{})
	if err == nil {
		d.render(w, r, page{Template: "waiting-count", Waiting: len(waiting)})
	}
	return err
}

type approvalPage struct {
	Card approvalCard
	Body string // all that is kept
}

func (d *dashboard) approval(w http.ResponseWriter, r *http.Request) error {
	approval, err := d.parts.Approvals.Get(r.Context(), r.PathValue("id"))
	if err != nil {
		return err
	}
	shown := approvalPage{Card: cardOf(approval, "/")}
	if !isRefresh(r) {
		shown.Body = approvals.Visible(approval.Body)
	}
	d.render(w, r, page{Template: "approval", Section: "Runs", Title: "Approval", Body: shown})
	return nil
}

func (d *dashboard) approvalPicture(w http.ResponseWriter, r *http.Request) error {
	approval, err := d.parts.Approvals.Get(r.Context(), r.PathValue("id"))
	if err != nil {
		return err
	}
	return sendPicture(w, approval.Picture)
}

var answerNotices = map[approvals.Status]string{
	approvals.AllowOnce: "Allowed, this once.",
	approvals.AllowKind: "Allowed, and so are this version's later writes of that kind. You can revoke that under Scripts.",
	approvals.Refuse:    "Refused. It was not sent.",
}

func (d *dashboard) answer(r *http.Request) (done, error) {
	answer := approvals.Status(r.PostForm.Get("answer"))
	err := d.parts.Approvals.Answer(r.Context(), r.PathValue("id"), answer, operator.Client)
	return done{Address: localAddress(r.PostForm.Get("back")), Notice: answerNotices[answer]}, err
}

func (d *dashboard) revoke(r *http.Request) (done, error) {
	err := d.parts.Approvals.Revoke(r.Context(), r.PathValue("id"), operator.Client)
	return done{Address: "/scripts", Notice: "Revoked. The next write of that kind asks again."}, err
}
