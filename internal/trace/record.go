package trace

import (
	"slices"
	"strings"

	"github.com/tidwall/gjson"
)

const (
	mostRelatives = 120
	mostMembers   = 2000 // of a list, that are compared with the page's other rows
)

// relative is a value that is stored with a candidate.
type relative struct {
	*value
	key       gjson.Result
	closeness float64
	sibling   bool
}

// lists reports whether step i picks one of many records: from an array, or from an object keyed by ids.
func (p path) lists(i int) bool {
	if i == len(p)-1 {
		return false
	}
	key := p[i].key.Str
	return p[i].in.IsArray() || strings.ContainsAny(key, ":"+digits) && !strings.Contains(key, "(") || len(key) > 1 && key == strings.ToUpper(key)
}

// relatives are the other values of the candidate's record and of what holds it, but not of other records beside it.
func (c *candidate) relatives() (relatives []relative) {
	var gather func(key, node gjson.Result, closeness float64, depth int)
	gather = func(key, node gjson.Result, closeness float64, depth int) {
		if v := valueOf(node); v != nil {
			relatives = append(relatives, relative{v, key, closeness, depth == 0})
		}
		if node.Type != gjson.JSON || depth > 4 {
			return
		}
		for key, member := range node.ForEach {
			if len(relatives) >= mostRelatives {
				return
			}
			if node.IsArray() && member.Type == gjson.JSON { // one of another list's records
				gather(key, member, closeness*0.4, depth+1)
			} else {
				gather(key, member, closeness, depth+1)
			}
		}
	}
	closeness := 1.0
	for i, s := range slices.Backward(c.path) {
		if c.path.lists(i) {
			closeness *= 0.5
			continue
		}
		for key, member := range s.in.ForEach {
			if len(relatives) >= mostRelatives {
				return relatives
			}
			if key.Str != s.key.Str || key.Num != s.key.Num {
				gather(key, member, closeness, min(1, len(c.path)-1-i))
			}
		}
		closeness *= 0.9
	}
	return relatives
}

// listAmong finds the list whose other members hold what the page's other rows show.
// It returns the step that enters it, and the share of the rows that it explains.
func (c *candidate) listAmong(peers []*shown) (list int, share float64) {
	list = -1
	for i, s := range slices.Backward(c.path) {
		if len(peers) == 0 || share == 1 {
			break
		}
		left, seen := slices.Clone(peers), 0
		for _, member := range s.in.ForEach {
			if v := valueOf(c.path[i+1:].follow(member)); v != nil && v.raw != c.value.raw {
				left = slices.DeleteFunc(left, func(peer *shown) bool { return peer.match(v).quality > 0 })
			}
			if seen++; len(left) == 0 || seen == mostMembers {
				break
			}
		}
		if explained := 1 - float64(len(left))/float64(len(peers)); explained > share {
			list, share = i, explained
		}
	}
	return list, share
}

// innermostList is the last step that picks from an array of records, or -1.
func (p path) innermostList() int {
	for i, s := range slices.Backward(p) {
		if s.in.IsArray() && p.lists(i) {
			return i
		}
	}
	return -1
}
