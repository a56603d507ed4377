package format

import "slices"

// A KeyCache holds lists of keys that were seen lately. Records repeat a few of them.
type KeyCache [256][]string

// Slot returns the one place where the cache may hold keys.
func (c *KeyCache) Slot(keys []string) *[]string {
	hash := 0
	for _, key := range keys {
		hash = hash*31 + len(key)
		if key != "" {
			hash += int(key[0]) * 7
		}
	}
	return &c[uint8(hash)]
}

// A stack holds the members of the lists and objects that a reader has open. Allocating
// is most of what reading costs, so each is allocated when it closes, and many at a time.
type stack struct {
	keys   []string
	values []Value

	distinct KeyCache
	items    slab[Value]
	objects  slab[Object]
	lists    slab[List]
	strings  slab[String]
	numbers  slab[Number]
}

// popList closes the list whose first item is values[from].
func (s *stack) popList(from int) Value { return box(&s.lists, s.popValues(from)) }

func (s *stack) popValues(from int) []Value {
	values := s.items.take(len(s.values) - from)
	copy(values, s.values[from:])
	s.values = s.values[:from]
	return values
}

// popObject closes the object whose first key is keys[from], with as many values.
// It returns nil, and pops nothing, if a key is repeated.
func (s *stack) popObject(from int) *Object {
	keys := s.keys[from:]
	shared := s.distinct.Slot(keys)
	if !slices.Equal(keys, *shared) {
		if firstRepeated(keys) >= 0 {
			return nil
		}
		*shared = slices.Clone(keys)
	}
	object := &s.objects.take(1)[0]
	object.Keys, object.Values = slices.Clip(*shared), s.popValues(len(s.values)-len(keys))
	s.keys = s.keys[:from]
	return object
}

// firstRepeated returns the index of the first key that an earlier one equals, or -1.
func firstRepeated(keys []string) int {
	var seen objectBuilder
	return slices.IndexFunc(keys, func(key string) bool { return !seen.add(key, nil) })
}
