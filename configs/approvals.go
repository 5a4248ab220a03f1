package configs

import "time"

var defaultApprovals = approvals{Timeout: duration(5 * time.Minute), Elicit: true}

type approvals struct {
	Timeout duration `json:"timeout,omitempty" jsonschema:"How long a write waits. No answer by then is a refusal."`
	Elicit  bool     `json:"elicit" jsonschema:"Whether to ask through an MCP client that can show a form. Turn it off for one that answers forms without a person."`
}

// Approvals says how a person is asked about a write.
type Approvals struct {
	Timeout time.Duration
	Elicit  bool
}

func (a approvals) resolved() Approvals {
	return Approvals{Timeout: time.Duration(a.Timeout), Elicit: a.Elicit}
}
