package configs

import (
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"maps"
	"net/url"
	"path/filepath"
	"slices"

	"glovebox/safety"
)

const defaultState = 16 << 20

var defaultHistory = history{MaxRuns: 10_000, MaxSize: 1 << 30, Journal: 32 << 20}

type history struct {
	MaxRuns count `json:"max_runs,omitempty" jsonschema:"Ended runs that are kept. The oldest go first."`
	MaxSize size  `json:"max_size,omitempty" jsonschema:"Their size in all, with rows, logs and journals."`
	Journal size  `json:"journal,omitempty" jsonschema:"One run's journal. A run that needs more cannot be replayed."`
}

type webhook string

func (w *webhook) UnmarshalText(text []byte) error {
	if address, err := url.Parse(string(text)); err != nil || address.Hostname() == "" || address.Scheme != "http" && address.Scheme != "https" {
		return errors.New("want an http or https URL")
	}
	*w = webhook(text)
	return nil
}

// masked hides the path and the rest, where services put the key.
func (w webhook) masked() webhook {
	address, err := url.Parse(string(w))
	if w == "" || err != nil {
		return ""
	}
	return webhook(address.Scheme + "://" + address.Host + "/masked")
}

// Library holds the settings of saved scripts, recorded runs and schedules.
type Library struct {
	MaxRuns, MaxJournal int
	MaxSize, MaxState   int64
	RunsPerDay          int // 0 for no limit
	Webhook             string
}

func (s *Settings) library() Library {
	return Library{
		MaxRuns: int(s.History.MaxRuns), MaxJournal: int(s.History.Journal), MaxSize: int64(s.History.MaxSize),
		MaxState: int64(s.Limits.State), RunsPerDay: int(s.Limits.RunsPerDay), Webhook: string(s.Webhook),
	}
}

// WebhookPolicy reaches the webhook's host and no other. The operator named it,
// so it may be private, and guests gain no way to it.
func (p *Profile) WebhookPolicy() (*safety.Policy, error) {
	address, err := url.Parse(p.Library.Webhook)
	if err != nil {
		return nil, err
	}
	host, own := []string{address.Host}, p.settings.rules()
	return safety.NewPolicy(safety.Rules{
		Allow: host, AllowPrivate: host, AllowSensitive: host,
		Resolve: own.Resolve, Proxy: own.Proxy, ProxyBypass: own.ProxyBypass, ProxyResolves: own.ProxyResolves, ExtraCA: own.ExtraCA,
	})
}

// Queues names the queue of the work that is asked for under p, and that of
// the same profile without flags and environment. A run must not escape what
// its caller was held to, so a caller with overrides has a queue of its own.
// Across machines a name is all that identifies a profile; on one machine, so
// does a config file from outside the home.
func (p *Profile) Queues(acrossMachines bool) (own, plain string) {
	plain = p.Name
	if !acrossMachines && p.File != "" && filepath.Dir(p.File) != Home().Config {
		plain += "@" + shortDigest(p.File)
	}
	if p.overrides == "" {
		return plain, plain
	}
	return plain + "+" + p.overrides, plain
}

// digest stands for the overrides that bear on what a run may do.
func (o Options) digest() string {
	layers, _ := overrideLayers(o) // the profile has loaded, so they parse
	var settings []string
	for _, a := range slices.Concat(layers...) {
		if a.key != "browser.headed" && a.key != "webhook" {
			settings = append(settings, fmt.Sprintf("%s=%v", a.key, a.value))
		}
	}
	if len(settings) == 0 {
		return ""
	}
	slices.Sort(settings)
	return shortDigest(fmt.Sprintf("%q", slices.Compact(settings)))
}

func shortDigest(text string) string {
	sum := sha256.Sum256([]byte(text))
	return hex.EncodeToString(sum[:6])
}

// Unselected lists the file's profiles, if none of them is in force only because nothing chose one.
func (p *Profile) Unselected() []string {
	if p.chosen || slices.Contains(p.names, p.Name) {
		return nil
	}
	return slices.Sorted(slices.Values(p.names))
}

// Names lists every profile that could be loaded as p was: the file's and the built-in ones.
func (p *Profile) Names() []string {
	builtin, _ := parseSource("built-in profiles", builtinProfiles) // p has loaded, so they parse
	names := slices.AppendSeq(slices.Clone(p.names), maps.Keys(builtin.profiles))
	slices.Sort(names)
	return slices.Compact(names)
}
