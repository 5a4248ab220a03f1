package dashboard

import (
	"strings"
	"testing"

	"glovebox/internal/approvals"
	"glovebox/internal/dev/must"
	"glovebox/internal/store"
)

// A template meets a field's name only when it takes that branch, so each branch is taken here.
func TestEveryKindOfApprovalRenders(t *testing.T) {
	for want, approval := range map[string]approvals.Approval{
		"Allow once":            {Status: store.Waiting},
		"Allow its kind":        {Status: store.Waiting, Request: approvals.Request{Script: approvals.Script{Name: "order"}, Run: "run_1", Step: "click", Page: "/"}},
		"every message":         {Request: approvals.Request{Method: "WS"}, Picture: []byte{1}},
		"All of it":             {Request: approvals.Request{Body: "a", BodySize: 1, ContentType: "text/plain"}},
		"is here: a large file": {Request: approvals.Request{Body: "a", BodySize: 1, Unseen: "a large file"}},
	} {
		var text strings.Builder
		must.Succeed(t, parsePages().ExecuteTemplate(&text, "approval", page{Body: approvalPage{cardOf(approval, "/"), approval.Body}}))
		if !strings.Contains(text.String(), want) {
			t.Errorf("want %q in:\n%s", want, &text)
		}
	}
}
