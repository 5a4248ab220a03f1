// Package configs turns the operator's config file, environment and flags into
// a profile: a safety.Policy and limits. It is strict, because a setting that
// is ignored is a rule that is not enforced. [Load] is the way in, and is safe
// for concurrent use.
package configs

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"maps"
	"os"
	"slices"
	"time"

	"glovebox/runtime"
	"glovebox/safety"
)

// Options are the command line's shared flags. A zero field sets nothing.
type Options struct {
	File         string        // --config
	Profile      string        // --profile
	AllowPrivate []string      // adds to network.allow_private
	Fuel         uint64        // sets limits.fuel and limits.fuel_burst
	Memory       string        // sets limits.memory, like "128MiB"
	Timeout      time.Duration // sets limits.timeout
	Headed       bool          // sets browser.headed
	ReadOnly     bool          // sets permission to readonly
}

// Profile is what the operator has set, checked and ready to use. Goroutines may
// share it, and none may change it: a reload makes a new one.
type Profile struct {
	Name        string
	File        string // the config file, if there is one
	Policy      *safety.Policy
	Limits      runtime.Limits
	Sessions    int
	State       string   // the saved sign-in that sessions start from
	AllowStates []string // others that an agent may ask for
	OutputDir   string
	UploadDirs  []string
	Browser     Browser
	Library     Library
	Approvals   Approvals
	Healing     bool

	settings Settings
	source   profileSource
}

// profileSource is what a profile was loaded from.
type profileSource struct {
	options      Options
	files        fileVersions
	emptyFile    bool // there was no config file, or it set nothing
	profiles     profileSet
	selected     bool   // a flag, the environment or the file named the profile
	overridesSum string // see overrides.digest
}

func newProfile(name, file string, policy *safety.Policy, s Settings) *Profile {
	return &Profile{
		Name:        name,
		File:        file,
		Policy:      policy,
		Limits:      s.Limits.forRun(),
		Sessions:    int(s.Limits.Sessions),
		State:       s.State,
		AllowStates: s.AllowStates,
		OutputDir:   string(s.OutputDir),
		UploadDirs:  pathStrings(s.UploadDirs),
		Browser:     s.Browser.resolved(),
		Library:     s.library(),
		Approvals:   s.Approvals.resolved(),
		Healing:     s.Healing,
		settings:    s,
	}
}

// Names lists every profile that could be loaded as p was: the file's and the built-in ones.
func (p *Profile) Names() []string {
	names := p.source.profiles.names()
	slices.Sort(names)
	return slices.Compact(names)
}

// Unselected lists the file's profiles if nothing selected a profile, so that none of them is in force.
func (p *Profile) Unselected() []string {
	inFile := p.source.profiles.file
	if _, inForce := inFile[p.Name]; inForce || p.source.selected {
		return nil
	}
	return slices.Sorted(maps.Keys(inFile))
}

// Effective is a profile with all that it inherits and all that overrides it.
// It holds no secret's value, so an agent may read it.
type Effective struct {
	Profile string `json:"profile"`
	File    string `json:"file,omitempty"`
	Settings
	SecretProblems map[string]string `json:"secret_problems,omitempty"`
}

// Effective returns the settings in force, for `policy show` and help.
func (p *Profile) Effective() Effective {
	e := Effective{Profile: p.Name, File: p.File, Settings: p.settings, SecretProblems: p.Policy.SecretProblems()}
	e.Rates.Client, e.Rates.Host = p.Policy.Rates()
	e.Network.Proxy = e.Network.Proxy.masked()
	e.Webhook = e.Webhook.masked()
	return e
}

// Fingerprint is the same for two profiles that would behave alike, so that
// one background server can serve both.
func (p *Profile) Fingerprint() string {
	hash := sha256.New()
	_ = json.NewEncoder(hash).Encode([]any{p.Name, p.File, p.settings}) // Settings always encode.
	for _, secret := range p.settings.Secrets {
		// Two bytes tell a changed value apart, and are too few to confirm a guess at it.
		sum := sha256.Sum256([]byte(os.Getenv(secret.Env)))
		hash.Write(sum[:2])
	}
	return hex.EncodeToString(hash.Sum(nil)[:8])
}
