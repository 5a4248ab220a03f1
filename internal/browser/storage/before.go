package storage

import "slices"

// maxBeforeBytes bounds what a [Before] keeps.
const maxBeforeBytes = 1 << 20

// ItemChange is Chrome's news of a change to storage. Only that of an item in localStorage or sessionStorage has a key.
type ItemChange struct {
	StorageID struct {
		SecurityOrigin string
		IsLocalStorage bool
	}
	Key                string
	OldValue, NewValue *string
}

type itemKey struct {
	origin, name string
	local        bool
}

// Before remembers what items held before they first changed. The zero value is ready. It has no lock.
type Before struct {
	values map[itemKey]*string // nil for one that was not there
	bytes  int
}

// Note hears of a change. Chrome does not say what a removed item held.
func (b *Before) Note(change *ItemChange) {
	key := itemKey{change.StorageID.SecurityOrigin, change.Key, change.StorageID.IsLocalStorage}
	if _, known := b.values[key]; known || change.NewValue == nil || b.bytes > maxBeforeBytes {
		return
	}
	if b.values == nil {
		b.values = map[itemKey]*string{}
	}
	b.values[key] = change.OldValue
	b.bytes += len(key.name)
	if change.OldValue != nil {
		b.bytes += len(*change.OldValue)
	}
}

// Undo returns an origin's localStorage and sessionStorage as they were before the changes.
func (b *Before) Undo(now Origin) Origin {
	undo := func(items []Item, local bool) []Item {
		for key, value := range b.values {
			if key.origin != now.Origin || key.local != local {
				continue
			}
			items = slices.DeleteFunc(slices.Clone(items), func(item Item) bool { return item.Name == key.name })
			if value != nil {
				items = append(items, Item{key.name, *value})
			}
		}
		return items
	}
	return Origin{Origin: now.Origin, LocalStorage: undo(now.LocalStorage, true), SessionStorage: undo(now.SessionStorage, false)}
}
