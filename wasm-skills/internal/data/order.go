package data

import (
	"cmp"
	"encoding/json"
	"maps"
	"math"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"unsafe"

	"github.com/itchyny/gojq"

	"cordon/wasm-skills/internal/format"
)

// A keyOrder carries values to gojq and back. Objects are Go maps there, so it
// remembers the order that their keys had, in the input or in the filter.
type keyOrder struct {
	shapes map[string][]string         // by set of keys: the first order seen
	odd    map[unsafe.Pointer][]string // by map: the inputs that differ from their shape
	ranks  map[string]int              // by key: when it was first seen

	// Finding a shape sorts its keys, and records repeat a few shapes.
	lastIn  format.KeyCache
	lastOut [8][]string // the latest first
}

func newKeyOrder(filter *gojq.Query) keyOrder {
	o := keyOrder{shapes: map[string][]string{}, odd: map[unsafe.Pointer][]string{}, ranks: map[string]int{}}
	eachLiteral(reflect.ValueOf(filter), func(literal *gojq.Object) {
		var keys []string
		for _, pair := range literal.KeyVals {
			key := strings.TrimPrefix(pair.Key, "$")
			if pair.KeyString != nil {
				key = pair.KeyString.Str
			}
			keys = append(keys, key)
		}
		o.shapes[shapeOf(keys)] = keys
	})
	return o
}

// eachLiteral visits the {…} of a filter. The syntax tree has no walker.
func eachLiteral(node reflect.Value, visit func(*gojq.Object)) {
	switch node.Kind() {
	case reflect.Pointer:
		if literal, ok := reflect.TypeAssert[*gojq.Object](node); ok && literal != nil {
			visit(literal)
		}
		eachLiteral(node.Elem(), visit)
	case reflect.Slice:
		for i := range node.Len() {
			eachLiteral(node.Index(i), visit)
		}
	case reflect.Struct:
		for i := range node.NumField() {
			if field := node.Field(i); field.CanInterface() {
				eachLiteral(field, visit)
			}
		}
	}
}

func shapeOf(keys []string) string {
	var shape strings.Builder
	for _, key := range slices.Sorted(slices.Values(keys)) {
		shape.WriteString(strconv.Itoa(len(key)) + ":" + key)
	}
	return shape.String()
}

func (o *keyOrder) remember(object map[string]any, keys []string) {
	last := o.lastIn.Slot(keys)
	if slices.Equal(keys, *last) {
		return
	}
	for _, key := range keys {
		if _, ok := o.ranks[key]; !ok {
			o.ranks[key] = len(o.ranks)
		}
	}
	shape := shapeOf(keys)
	if known, ok := o.shapes[shape]; ok && !slices.Equal(keys, known) {
		o.odd[reflect.ValueOf(object).UnsafePointer()] = keys
	} else {
		o.shapes[shape], *last = keys, keys
	}
}

// keys puts those that the input does not have last, sorted.
func (o *keyOrder) keys(object map[string]any) []string {
	if keys, ok := o.odd[reflect.ValueOf(object).UnsafePointer()]; ok {
		return keys
	}
	for _, known := range &o.lastOut {
		if hasExactly(object, known) {
			return known
		}
	}
	keys := slices.Collect(maps.Keys(object))
	if known, ok := o.shapes[shapeOf(keys)]; ok {
		copy(o.lastOut[1:], o.lastOut[:])
		o.lastOut[0] = known
		return known
	}
	rank := func(key string) int {
		if rank, ok := o.ranks[key]; ok {
			return rank
		}
		return math.MaxInt
	}
	slices.SortFunc(keys, func(a, b string) int { return cmp.Or(cmp.Compare(rank(a), rank(b)), cmp.Compare(a, b)) })
	return keys
}

func hasExactly(object map[string]any, keys []string) bool {
	if len(object) != len(keys) {
		return false
	}
	for _, key := range keys {
		if _, ok := object[key]; !ok {
			return false
		}
	}
	return true
}

func (o *keyOrder) toJQ(value format.Value) any {
	switch v := value.(type) {
	case format.Bool:
		return bool(v)
	case format.String, format.Time:
		return format.Unwrap(value)
	case format.Number:
		if v.Finite() {
			return format.Unwrap(value)
		}
		special, _ := strconv.ParseFloat(string(v), 64)
		return special
	case format.List:
		list := make([]any, len(v))
		for i, item := range v {
			list[i] = o.toJQ(item)
		}
		return list
	case *format.Object:
		object := make(map[string]any, len(v.Keys))
		o.remember(object, v.Keys)
		for i, key := range v.Keys {
			object[key] = o.toJQ(v.Values[i])
		}
		return object
	}
	return nil
}

func (o *keyOrder) fromJQ(v any, depth int) (format.Value, error) {
	if depth > format.MaxDepth+1 { // --slurp adds a level
		return nil, format.ErrTooDeep
	}
	var err error
	switch v := v.(type) {
	case bool:
		return format.Bool(v), nil
	case string:
		return format.String(strings.ToValidUTF8(v, "\ufffd")), nil
	case json.Number:
		return format.Number(v), nil
	case int:
		return format.Number(strconv.Itoa(v)), nil
	case []any:
		list := make(format.List, len(v))
		for i := 0; i < len(v) && err == nil; i++ {
			list[i], err = o.fromJQ(v[i], depth+1)
		}
		return list, err
	case map[string]any:
		object := &format.Object{Keys: o.keys(v), Values: make([]format.Value, len(v))}
		for i := 0; i < len(v) && err == nil; i++ {
			object.Values[i], err = o.fromJQ(v[object.Keys[i]], depth+1)
		}
		return object, err
	}
	text, err := gojq.Marshal(v)
	if string(text) == "null" { // or NaN, as in jq
		return nil, err
	}
	return format.Number(text), err
}
