// Package dryrun keeps account of a run that may change nothing: the writes that it withheld, what
// it used, the narrowest meta that admits that, and where it cannot speak for a real run.
package dryrun

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/dustin/go-humanize/english"

	"glovebox/internal/approvals"
	"glovebox/internal/base/clip"
	"glovebox/safety"
	"glovebox/safety/writes"
)

const (
	maxWrites = 200      // that a report lists; it lists the first of each further kind too
	maxBody   = 16 << 10 // bytes of each
	maxNames  = 500      // hosts, kinds of write, changes or caveats

	// noHost stands in meta.allow for no host at all, since an empty list narrows nothing. The name cannot exist.
	noHost = "none.invalid"
)

// Ledger is a dry run's account, and the [writes.Judge] of its sessions. The zero value is ready, and it is safe for concurrent use.
type Ledger struct {
	mu      sync.Mutex
	writes  []Write
	leftOut int
	first   string // the first write whose answer somebody read

	kinds, hosts, secrets, signIns, changes, caveats names
}

// names is a bounded set, in the order of its making.
type names struct {
	list       []string
	overflowed bool
}

func (n *names) add(name string) (isNew bool) {
	if slices.Contains(n.list, name) {
		return false
	}
	if len(n.list) == maxNames {
		n.overflowed = true
		return false
	}
	n.list = append(n.list, name)
	return true
}

// sorted is never nil.
func (n *names) sorted() []string {
	sorted := append([]string{}, n.list...)
	slices.Sort(sorted)
	return sorted
}

func (l *Ledger) add(to *names, name string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	to.add(name)
}

// Reached notes a connection that the policy has allowed.
func (l *Ledger) Reached(hostPort string) {
	l.addHost(strings.TrimSuffix(strings.TrimSuffix(hostPort, ":443"), ":80"))
}

func (l *Ledger) addHost(entry string) {
	if isLiteral(entry) {
		l.add(&l.hosts, entry)
	}
}

// isLiteral reports whether a list would take a host for itself. A URL's host may be spelt like a pattern.
func isLiteral(host string) bool {
	return host != "" && !strings.ContainsAny(host, "*/") && safety.Rules{Allow: []string{host}}.Check() == nil
}

// UsedSecret notes a secret by its name.
func (l *Ledger) UsedSecret(name string) { l.add(&l.secrets, name) }

// UsedSignIn notes a saved sign-in by its name.
func (l *Ledger) UsedSignIn(name string) { l.add(&l.signIns, name) }

// Withheld notes a change to what Glovebox stores, like `state_set "seen"`.
func (l *Ledger) Withheld(operation, subject string) {
	l.add(&l.changes, fmt.Sprintf("%s %.200q", operation, subject))
}

// Caveat notes a reason for which a real run may go otherwise.
func (l *Ledger) Caveat(format string, args ...any) { l.add(&l.caveats, fmt.Sprintf(format, args...)) }

// Judge notes a write, and has its sender given an empty answer.
func (l *Ledger) Judge(_ context.Context, w *writes.Write) writes.Answer {
	shown := approvals.RequestOf(w)
	write := Write{
		Method: shown.Method, URL: shown.URL, Body: clip.Head(shown.Body, maxBody), ContentType: shown.ContentType, BodySize: shown.BodySize,
		Unseen: shown.Unseen, Step: shown.Step, Kind: shown.Kind, Otherwise: fateOf(w),
	}
	if len(write.Body) < len(shown.Body) {
		write.Unseen = fmt.Sprintf("only the first %d KiB of the body is shown", maxBody>>10)
	}
	l.noteCaveats(w, write)
	host, _, _ := strings.Cut(safety.WritePlace(w.URL, strings.Clone), "/")
	isAdmitted := write.Otherwise != Dropped && isLiteral(host)
	if isAdmitted {
		l.addHost(host)
	}

	l.mu.Lock()
	defer l.mu.Unlock()
	isNewKind := isAdmitted && l.kinds.add(write.Kind)
	if isNewKind || len(l.writes) < maxWrites {
		l.writes = append(l.writes, write)
	} else {
		l.leftOut++
	}
	if l.first == "" && write.Otherwise != Dropped && w.Source != writes.FromBeacon {
		l.first = w.String()
	}
	return writes.Answer{Action: writes.Pretend}
}

func fateOf(w *writes.Write) Fate {
	switch {
	case w.Telemetry:
		return Dropped
	case w.Decision.Mode == safety.DenyWrite:
		return Refused
	case w.Decision.Mode == safety.AskWrite:
		return Held
	}
	return Sent
}

func (l *Ledger) noteCaveats(w *writes.Write, write Write) {
	switch write.Otherwise {
	case Dropped:
		l.Caveat("%q looks like a report to a third party, so meta.writes leaves it out. Add it, and its host, if the site needs it.", write.Kind)
		return
	case Refused:
		reason, rule, next := w.Explain()
		l.Caveat("A real run would not send %q: %s (rule: %s). %s", write.Kind, reason, rule, next)
	case Held, Sent:
	}
	if w.Source == writes.FromSocket {
		l.Caveat("The socket %q was not opened, so its messages are not known. With that entry in meta.writes, all of them are sent.", write.Kind)
	}
	if strings.Contains(w.Owner.Redact(string(w.Body)), "[secret:") && l.usesSecrets() {
		l.Caveat("%q carries a secret. If it signs in, the script went on signed out: start it from a saved sign-in (`glovebox login`, meta.state).", write.Kind)
	}
}

func (l *Ledger) usesSecrets() bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	return len(l.secrets.list) > 0
}

// Report returns the account of a run that has ended, with all that redact hides taken out.
func (l *Ledger) Report(completed bool, redact func(string) string) *Report {
	l.mu.Lock()
	defer l.mu.Unlock()
	report := &Report{
		Writes: append([]Write{}, l.writes...), WritesLeftOut: l.leftOut, Changes: slices.Clone(l.changes.list),
		Hosts: l.hosts.sorted(), Secrets: l.secrets.sorted(), SignIns: l.signIns.sorted(),
		Meta:    Meta{Allow: l.hosts.sorted(), Writes: l.kinds.sorted()},
		Caveats: slices.Concat(l.howFar(completed), l.caveats.list),
	}
	if len(report.Meta.Allow) == 0 {
		report.Meta.Allow = []string{noHost}
	}
	if l.hosts.overflowed || l.kinds.overflowed || l.changes.overflowed {
		report.Caveats = append(report.Caveats, fmt.Sprintf("Only the first %d hosts, kinds of write and changes are counted.", maxNames))
	}
	for _, texts := range [][]string{report.Changes, report.Hosts, report.Meta.Allow, report.Caveats} {
		for i, text := range texts {
			texts[i] = redact(text)
		}
	}
	return report
}

// howFar says up to where the run has shown what a real one does.
func (l *Ledger) howFar(completed bool) []string {
	switch {
	case l.first == "" && completed:
		return nil
	case l.first == "":
		return []string{"The script did not reach its end, so what it would do later is not listed."}
	case completed:
		return []string{fmt.Sprintf("The site did not answer %s. From %s on, the script saw pages and replies without their effect, so its result may "+
			"not be the real one. What a real answer leads to is not listed, and this meta refuses it.", english.Plural(len(l.writes)+l.leftOut, "write", ""), l.first)}
	}
	return []string{fmt.Sprintf("The script stopped after %s was withheld, perhaps for want of the site's answer. "+
		"What it would do later is not listed, and this meta refuses any other write or host.", l.first)}
}
