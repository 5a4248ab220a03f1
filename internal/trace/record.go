package trace

import (
	"cmp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
)

const (
	maxRelatives = 120
	maxMembers   = 2000 // of a list, that are compared with the page's other rows
)

// relative is a value that is stored with a candidate.
type relative struct {
	*value
	name      string
	closeness float64
	sibling   bool
}

// firstMembers yields the first maxRelatives members of the object or array that the step starts from.
func (s step) firstMembers(yield func(key, member gjson.Result) bool) {
	left := maxRelatives
	s.in.ForEach(func(key, member gjson.Result) bool {
		left--
		return yield(key, member) && left > 0
	})
}

// selectsRecord reports whether step i picks one of many records: from an array, or from an object keyed by ids.
func (p path) selectsRecord(i int) bool {
	if i == len(p)-1 {
		return false
	}
	if data := p[i].in; data.IsArray() { // one that starts with a plain value is a tuple, such as an event's name and its data
		members := strings.TrimLeft(data.Raw[1:], "nul, \t\r\n")
		return strings.HasPrefix(members, "{") || strings.HasPrefix(members, "[")
	}
	key := p[i].key.Str
	return strings.ContainsAny(key, ":"+digits) && !strings.Contains(key, "(") || len(key) > 1 && key == strings.ToUpper(key)
}

// relatives are the other values of the candidate's record and of what holds it, but not of other records beside it.
func (c *candidate) relatives() (relatives []relative) {
	closeness := 1.0
	for i, s := range slices.Backward(c.path) {
		if c.path.selectsRecord(i) {
			closeness *= 0.5
			continue
		}
		for key, member := range s.firstMembers {
			if key.String() == s.key.String() {
				continue
			}
			for at, leaf := range leavesIn(member.Raw) {
				if len(relatives) >= maxRelatives {
					return relatives
				}
				if v := valueIn(leaf); v != nil {
					relatives = append(relatives, relative{v, cmp.Or(at.name(), key.Str), closeness, len(at) == 0 && i == len(c.path)-1})
				}
			}
		}
		closeness *= 0.9
	}
	return relatives
}

// listAmong finds the list whose other members hold what the page's other rows show.
// It returns the step that enters it, and the share of the rows that it explains.
func (c *candidate) listAmong(peers []*pageText) (list int, share float64) {
	list = -1
	for i, s := range slices.Backward(c.path) {
		if len(peers) == 0 || share == 1 {
			break
		}
		left := slices.Clone(peers)
		seen := 0
		for key, member := range s.in.ForEach {
			if v := valueIn(c.path[i+1:].follow(member)); v != nil && v.raw != c.value.raw {
				left = slices.DeleteFunc(left, func(peer *pageText) bool {
					return peer.matchReadable(cmp.Or(c.path[i+1:].name(), key.Str), v).quality > 0
				})
			}
			if seen++; len(left) == 0 || seen == maxMembers {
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

// innermostList is the last step that picks from an array of records, or -1. JSON-LD's graph holds unlike things, and is none.
func (p path) innermostList() int {
	for i, s := range slices.Backward(p) {
		if s.in.IsArray() && p.selectsRecord(i) && (i == 0 || p[i-1].key.Str != "@graph") {
			return i
		}
	}
	return -1
}
