package storage

import (
	"encoding/json"
	"slices"

	"glovebox/safety/confine"
)

// State is what sites have stored in a browser context: all that a sign-in is made of.
type State struct {
	Cookies []Cookie `json:"cookies"`
	Origins []Origin `json:"origins"`
}

// Origin is one origin's localStorage and IndexedDB, and its sessionStorage in one tab.
type Origin struct {
	Origin         string            `json:"origin"`
	LocalStorage   []Item            `json:"localStorage,omitempty"`
	SessionStorage []Item            `json:"sessionStorage,omitempty"`
	IndexedDB      []json.RawMessage `json:"indexedDB,omitempty"`
	LeftOut        []string          `json:"leftOut,omitempty"` // each says what could not be copied, and why
}

// Item is an entry of localStorage or sessionStorage.
type Item struct {
	Name  string `json:"name"`
	Value string `json:"value"`
}

// Empty reports whether there is nothing to say of the origin.
func (o Origin) Empty() bool {
	return len(o.LocalStorage)+len(o.SessionStorage)+len(o.IndexedDB)+len(o.LeftOut) == 0
}

// Sites lists the sites that have something in the state, sorted.
func (s State) Sites() []string {
	sites := []string{}
	for _, cookie := range s.Cookies {
		sites = append(sites, confine.Site(cookie.Host()))
	}
	for _, origin := range s.Origins {
		sites = append(sites, confine.SiteOfURL(origin.Origin))
	}
	slices.Sort(sites)
	return slices.Compact(sites)
}

// Only keeps what belongs to the sites.
func (s State) Only(sites []string) State {
	return State{
		Cookies: slices.DeleteFunc(slices.Clone(s.Cookies), func(c Cookie) bool { return !slices.Contains(sites, confine.Site(c.Host())) }),
		Origins: slices.DeleteFunc(slices.Clone(s.Origins), func(o Origin) bool { return !slices.Contains(sites, confine.SiteOfURL(o.Origin)) }),
	}
}

// WithOriginsOf adds those origins of an earlier state that this one lacks.
func (s State) WithOriginsOf(earlier State) State {
	for _, origin := range earlier.Origins {
		if !slices.ContainsFunc(s.Origins, func(o Origin) bool { return o.Origin == origin.Origin }) {
			s.Origins = append(s.Origins, origin)
		}
	}
	return s
}
