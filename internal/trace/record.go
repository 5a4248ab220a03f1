package trace

import (
	"cmp"
	"slices"

	"glovebox/internal/trace/jsonpath"
	"glovebox/internal/trace/likeness"
)

const (
	maxRelatives     = 120
	maxRelativeBytes = 2000 // a larger member is other data, and no part of the record
	MaxMembers       = 2000 // of a list, that are compared with the page's other rows
)

// Relative is a value that is stored with a candidate.
type Relative struct {
	*likeness.Value
	name      string
	closeness float64
	Sibling   bool
}

// Relatives are the other values of the candidate's record and of what holds it, but not of other records beside it.
func (c *Candidate) Relatives() (relatives []Relative) {
	closeness := 1.0
	for i, s := range slices.Backward(c.Path) {
		if c.Path.SelectsRecord(i) {
			closeness *= 0.5
			continue
		}
		for key, member := range s.FirstMembers {
			if key.String() == s.Key.String() || len(member.Raw) > maxRelativeBytes {
				continue
			}
			for at, leaf := range jsonpath.LeavesIn(member.Raw) {
				if len(relatives) >= maxRelatives {
					return relatives
				}
				if v := likeness.ValueIn(leaf); v != nil {
					relatives = append(relatives, Relative{v, cmp.Or(at.Name(), key.Str), closeness, len(at) == 0 && i == len(c.Path)-1})
				}
			}
		}
		closeness *= 0.9
	}
	return relatives
}

// ListAmong finds the list whose other members hold what the page's other rows show.
// It returns the step that enters it, and the share of the rows that it explains.
func (c *Candidate) ListAmong(peers []*likeness.PageText) (list int, share float64) {
	list = -1
	for i, s := range slices.Backward(c.Path) {
		if len(peers) == 0 || share == 1 {
			break
		}
		left := slices.Clone(peers)
		seen := 0
		for key, member := range s.In.ForEach {
			if v := likeness.ValueIn(c.Path[i+1:].Follow(member)); v != nil && v.Raw != c.value.Raw {
				left = slices.DeleteFunc(left, func(peer *likeness.PageText) bool {
					return peer.MatchReadable(cmp.Or(c.Path[i+1:].Name(), key.Str), v).Quality > 0
				})
			}
			if seen++; len(left) == 0 || seen == MaxMembers {
				break
			}
		}
		if explained := 1 - float64(len(left))/float64(len(peers)); explained > share {
			list = i
			share = explained
		}
	}
	return list, share
}
