package dryrun

import (
	"fmt"
	"strings"

	"glovebox/internal/approvals"
	"glovebox/internal/base/plainjson"
)

// Report is what a dry run would have done. Its text is masked, and a page or the script may have written any of it.
type Report struct {
	Writes        []Write  `json:"writes"`
	WritesLeftOut int      `json:"writes_left_out,omitempty"` // Meta counts them all the same
	Changes       []string `json:"changes,omitempty"`         // to what Glovebox itself stores
	Hosts         []string `json:"hosts"`
	Secrets       []string `json:"secrets"`
	SignIns       []string `json:"sign_ins,omitempty"`
	Meta          Meta     `json:"meta"`
	Caveats       []string `json:"caveats,omitempty"` // why a real run may go otherwise
}

// Write is a request that was not sent.
type Write struct {
	Method      string `json:"method"`
	URL         string `json:"url"`
	Body        string `json:"body,omitempty"`
	ContentType string `json:"content_type,omitempty"`
	BodySize    int    `json:"body_size,omitempty"`
	Unseen      string `json:"unseen,omitempty"` // what it holds that is not in Body
	Step        string `json:"step,omitempty"`   // the last action before it
	Kind        string `json:"kind"`
	Otherwise   Fate   `json:"otherwise"`
}

// Fate is what a real run would do with a write, under the profile and the meta that the script has now.
type Fate string

// The fates.
const (
	Sent    Fate = "sent"
	Held    Fate = "held"
	Refused Fate = "refused"
	Dropped Fate = "dropped" // as telemetry, once the script has meta.writes
)

// Meta are the keys of a script's meta that admit what the dry run did, and as little else as they can.
type Meta struct {
	Allow  []string `json:"allow"`
	Writes []string `json:"writes"`
}

// Describe returns the report for a person. No text of a page starts a line.
func (r *Report) Describe() string {
	var out strings.Builder
	line := func(label, text string) {
		if text != "" {
			fmt.Fprintf(&out, "  %-9s %s\n", label, approvals.Visible(text))
		}
	}
	if len(r.Writes) == 0 {
		line("Writes:", "none")
	}
	for _, w := range r.Writes {
		line("Withheld:", w.Method+" "+w.URL)
		for _, field := range (approvals.Request{ContentType: w.ContentType, Body: w.Body, Unseen: w.Unseen}).Preview() {
			line("", "| "+field)
		}
	}
	if r.WritesLeftOut > 0 {
		line("Withheld:", fmt.Sprintf("%d more", r.WritesLeftOut))
	}
	for _, change := range r.Changes {
		line("Withheld:", change)
	}
	line("Hosts:", strings.Join(r.Hosts, ", "))
	line("Secrets:", strings.Join(r.Secrets, ", "))
	line("Sign-ins:", strings.Join(r.SignIns, ", "))
	line("Meta:", string(plainjson.Must(r.Meta)))
	for _, caveat := range r.Caveats {
		line("Caveat:", caveat)
	}
	return out.String()
}
