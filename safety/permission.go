package safety

import (
	"slices"
	"strconv"

	"glovebox/runtime/fault"
)

// Permission is how much an agent may do. Each level includes those below it.
// No level lifts the password, sensitive-site or private-address rules.
type Permission int

// The levels.
const (
	ReadOnly   Permission = iota // navigates, reads and evaluates without side effects
	Automation                   // also clicks, types, evaluates freely and saves scripts
	Full                         // also reads cookie values, calls the page's functions, changes cache and interceptors
)

var permissionNames = []string{"readonly", "automation", "full"}

// String returns the level as a profile spells it.
func (p Permission) String() string {
	if p < ReadOnly || p > Full {
		return "permission " + strconv.Itoa(int(p))
	}
	return permissionNames[p]
}

// MarshalText implements [encoding.TextMarshaler].
func (p Permission) MarshalText() ([]byte, error) { return []byte(p.String()), nil }

// UnmarshalText implements [encoding.TextUnmarshaler].
func (p *Permission) UnmarshalText(text []byte) error {
	level := slices.Index(permissionNames, string(text))
	if level < 0 {
		return fault.New(fault.Invalid, "permission: got %q, want readonly, automation or full", text).
			Try("Use one of the three levels.")
	}
	*p = Permission(level)
	return nil
}

// Permission returns the level in force.
func (p *Policy) Permission() Permission { return p.permission }

// Require refuses action, such as "browser_click", if it needs a higher level.
func (p *Policy) Require(level Permission, action string) error {
	if p.permission >= level {
		return nil
	}
	return fault.New(fault.Denied, "%s needs the permission %s, and the profile has %s", action, level, p.permission).
		Try("The operator can set `permission: %s` in the profile, and start without --read-only.", level)
}
