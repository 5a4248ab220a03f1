package configs

import (
	"maps"
	"slices"
)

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
