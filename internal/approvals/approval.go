// Package approvals holds a write until a person has allowed or refused it. The process
// that has the write asks, and any process on the same database may answer.
//
// Answering is for a person's own doors: the command line, the dashboard and an
// MCP client's form. No operation of the catalogue may reach it.
package approvals

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"time"

	"glovebox/internal/base/plainjson"
	"glovebox/internal/store"
)

// Status is where an approval stands.
type Status = store.ApprovalStatus

// The statuses that a person can give.
const (
	AllowOnce = store.AllowedOnce
	AllowKind = store.AllowedKind // and every write of its kind by this version of the script
	Refuse    = store.Refused
)

// Script is the code that sends a write. It is zero for an agent's own tool call.
type Script struct {
	Name    string `json:"name"`
	Version int    `json:"version,omitempty"` // 0 unless it is saved
	Digest  string `json:"digest"`            // SHA-256 of its code and meta
}

// String names the script for a person.
func (s Script) String() string {
	switch {
	case s == Script{}:
		return "an agent, with no script"
	case s.Version == 0:
		return fmt.Sprintf("unsaved code %s (%.8s)", s.Name, s.Digest)
	}
	return fmt.Sprintf("%s, version %d", s.Name, s.Version)
}

// Request is what a person is asked. Its text is masked, and a page or a script may have written any of it: show it through [Visible].
type Request struct {
	Profile     string `json:"profile"`
	Client      string `json:"client"`
	Session     string `json:"session"`
	Run         string `json:"run_id,omitempty"`
	Script      Script `json:"script,omitzero"`
	Step        string `json:"step,omitempty"` // the last action before the write
	Page        string `json:"page,omitempty"` // the address of the page that sends it
	Method      string `json:"method"`
	URL         string `json:"url"`
	Kind        string `json:"kind"` // the rule that AllowKind grants
	ContentType string `json:"content_type,omitempty"`
	BodySize    int    `json:"body_size"`        // in bytes, as it is sent
	Unseen      string `json:"unseen,omitempty"` // what it sends that is not in Body, in our own words
	Body        string `json:"-"`                // lists leave it out
}

// CanGrant reports whether its kind can be allowed. An agent is not code, so it is asked about each time.
func (r Request) CanGrant() bool { return r.Script != Script{} }

// grantID differs for another profile, owner, script, version, code or kind.
func (r Request) grantID() string {
	if !r.CanGrant() {
		return ""
	}
	sum := sha256.Sum256(plainjson.Must([]any{store.NamespaceOf(r.Profile, store.OwnerOf(r.Client)), r.Script, []byte(r.Kind)}))
	return fmt.Sprintf("grant_%x", sum[:16])
}

// Approval is a request, and what became of it.
type Approval struct {
	ID     string `json:"id"`
	Status Status `json:"status"`
	Request
	AskedAt    time.Time `json:"asked_at"`
	ExpiresAt  time.Time `json:"expires_at"`
	AnsweredBy string    `json:"answered_by,omitempty"`
	Picture    []byte    `json:"-"` // a JPEG of the page, if there is one; lists leave it out
}

// Ending says what became of one that no longer waits.
func (a Approval) Ending() string {
	switch a.Status {
	case AllowOnce, AllowKind:
		return a.AnsweredBy + " allowed it"
	case Refuse:
		return a.AnsweredBy + " refused it"
	case store.Expired:
		return "nobody answered in time"
	}
	return "its page, run or process has gone"
}

func (a Approval) is(other Approval) bool { return a.ID == other.ID }

func approvalOf(row *store.Approval) Approval {
	request := decodeRequest(row.Request)
	request.Body = string(row.Body)
	return Approval{ID: row.ID, Status: row.Status, Request: request, AskedAt: row.AskedAt, ExpiresAt: row.ExpiresAt, AnsweredBy: row.AnsweredBy, Picture: row.Picture}
}

func decodeRequest(encoded []byte) (request Request) {
	_ = json.Unmarshal(encoded, &request) // this package wrote it
	return request
}

// Grant is a kind of write that one version of a script sends without asking.
type Grant struct {
	ID        string    `json:"id"`
	Profile   string    `json:"profile"`
	Script    Script    `json:"script"`
	Kind      string    `json:"kind"`
	GrantedBy string    `json:"granted_by"`
	GrantedAt time.Time `json:"granted_at"`
}

func grantOf(row *store.Grant) Grant {
	request := decodeRequest(row.Request)
	return Grant{ID: row.ID, Profile: request.Profile, Script: request.Script, Kind: request.Kind, GrantedBy: row.GrantedBy, GrantedAt: row.GrantedAt}
}
