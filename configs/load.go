package configs

import (
	_ "embed"
	"maps"
	"os"
	"slices"

	"glovebox/runtime/fault"
	"glovebox/safety"
)

//go:embed builtin.yaml
var builtinProfiles string

// The range of limits.memory: a bare "128" is a forgotten unit, and WebAssembly addresses 4 GiB.
const (
	minMemory = 64 << 10
	maxMemory = 4 << 30
)

// Load reads a profile from the config file, the environment and o. Every error
// has the code invalid, and names the line, variable or flag at fault.
func Load(o Options) (*Profile, error) { return load(o, fileVersions{}) }

// load adds each file to read before it reads it, even if it then fails.
func load(o Options, read fileVersions) (*Profile, error) {
	candidates, named := o.candidateFiles()
	read.add(candidates...)
	file, err := readConfig(candidates, named)
	if err != nil {
		return nil, err
	}
	profiles, err := checkedProfiles(file)
	if err != nil {
		return nil, err
	}
	outside, err := readOverrides(o)
	if err != nil {
		return nil, err
	}
	selected := o.selectProfile(file)
	settings, where, err := profiles.resolve(selected, outside)
	if err != nil {
		return nil, err
	}

	rules := settings.rules()
	read.add(slices.Concat(rules.DenyFiles, rules.ExtraCA)...)
	for _, secret := range rules.Secrets {
		read.add(secret.File)
	}
	for _, certificate := range rules.ClientCerts {
		read.add(certificate.Cert, certificate.Key)
	}
	policy, err := safety.NewPolicy(rules)
	if err != nil {
		return nil, where.explain(err)
	}
	if named && file.isEmpty() { // as a failed export leaves it
		return nil, fault.New(fault.Invalid, "%s is empty", file.path).Try("Restore it, or name no file to use the built-in defaults.")
	}

	p := newProfile(selected.name, file.path, policy, settings)
	p.source = profileSource{
		options:      o,
		files:        read,
		emptyFile:    file.isEmpty(),
		profiles:     profiles,
		selected:     selected.location != "",
		overridesSum: outside.digest(),
	}
	return p, nil
}

// selectProfile returns the profile to use. The default has no location.
func (o Options) selectProfile(file *configFile) profileRef {
	switch fromEnv := os.Getenv("GLOVEBOX_PROFILE"); {
	case o.Profile != "":
		return profileRef{o.Profile, "--profile"}
	case fromEnv != "":
		return profileRef{fromEnv, "GLOVEBOX_PROFILE"}
	case file.selected != nil:
		return *file.selected
	}
	return profileRef{name: defaultProfile}
}

// checkedProfiles resolves every profile of a file, so that a fault in one
// that is not in use is reported now, and not on the day that it is needed.
func checkedProfiles(file *configFile) (profileSet, error) {
	builtin, err := parseConfig("built-in profiles", builtinProfiles)
	if err != nil {
		return profileSet{}, err
	}
	profiles := profileSet{file: file.profiles, builtin: builtin.profiles}
	for _, name := range slices.Sorted(maps.Keys(file.profiles)) {
		if _, _, err := profiles.resolve(profileRef{name: name}, overrides{}); err != nil {
			return profileSet{}, err
		}
	}
	return profiles, nil
}

// resolve merges one profile and checks it. It reads none of the files that the settings name.
func (s profileSet) resolve(ref profileRef, outside overrides) (Settings, locations, error) {
	layers, err := s.inheritance(ref)
	if err != nil {
		return Settings{}, nil, err
	}
	settings := Settings{Limits: defaultLimits(), History: defaultHistory, Approvals: defaultApprovals, Healing: true}
	where, err := merge(layers, outside, &settings)
	if err != nil {
		return Settings{}, nil, err
	}
	settings.Extends = ""
	return settings, where, settings.check(where)
}

func (s *Settings) check(where locations) error {
	if memory := s.Limits.Memory; memory < minMemory || memory > maxMemory {
		return fault.New(fault.Invalid, "%s: got %d bytes, want from 64KiB to 4GiB", where["limits.memory"], memory).
			Try("Give a size with its unit, like 128MiB.")
	}
	if err := s.rules().Check(); err != nil {
		return where.explain(err)
	}
	return s.checkBrowser(where)
}
