package format

import (
	"encoding/json"
	"unsafe"
)

// Go allocates for each string or slice that it puts in an interface. In WebAssembly that
// costs more than all else in reading, so this file builds the interfaces itself.

// words is the layout of any interface: its type, and where its value is.
type words struct{ kind, value unsafe.Pointer }

// A slab hands out memory that it allocates much of at a time.
type slab[T any] struct{ spare []T }

const slabLength = 512

// take returns n zero values. Appending to them makes a copy.
func (s *slab[T]) take(n int) []T {
	if n == 0 || n > slabLength/8 {
		return make([]T, n)
	}
	if n > len(s.spare) {
		s.spare = make([]T, slabLength)
	}
	taken := s.spare[:n:n]
	s.spare = s.spare[n:]
	return taken
}

// box is Value(v), with v kept in the slab.
func box[T interface {
	String | Number | List
	Value
}](s *slab[T], v T) Value {
	var zero T
	boxed := Value(zero)
	place := &s.take(1)[0]
	*place = v
	(*words)(unsafe.Pointer(&boxed)).value = unsafe.Pointer(place)
	return boxed
}

// Unwrap returns a String or Time as a string, and a Number as a json.Number, sharing v's memory.
// For any other it returns nil.
func Unwrap(v Value) (plain any) {
	switch v.(type) {
	case String, Time:
		plain = ""
	case Number:
		plain = json.Number("")
	default:
		return nil
	}
	(*words)(unsafe.Pointer(&plain)).value = (*words)(unsafe.Pointer(&v)).value
	return plain
}
