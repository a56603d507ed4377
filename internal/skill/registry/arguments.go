package registry

import (
	"bytes"
	"encoding/json"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"unicode/utf8"

	"cordon/config"
	"cordon/internal/base/fault"
)

// Arguments are what one call of a skill is given, checked against its params.
type Arguments struct {
	// Words follow the skill's name in argv: one JSON object if it has params.
	Words []string
	// TypedPaths are the values of path params that a person typed, in the form
	// that package rights takes.
	TypedPaths []string
	// Stdin is what a model gave as the input of a skill without params.
	Stdin string
}

// binder gathers the values of one call's params, by name.
type binder struct {
	skill  *Skill
	place  Place
	values map[string]json.RawMessage
	lists  map[string][]string
	typed  []string
}

func (s *Skill) newBinder(place Place) *binder {
	return &binder{skill: s, place: place, values: map[string]json.RawMessage{}, lists: map[string][]string{}}
}

func (b *binder) has(p config.Param) bool { return b.values[p.Name] != nil }

func encode[T string | int64 | bool | []string | map[string]json.RawMessage](value T) json.RawMessage {
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false) // a guest in C should not need to know \u003c
	_ = encoder.Encode(value)    // none of these types can fail
	return bytes.TrimSuffix(out.Bytes(), []byte("\n"))
}

// setText gives a string or a path its value, or adds an item to a list.
func (b *binder) setText(p config.Param, text string, typed bool) error {
	if !utf8.ValidString(text) {
		return fmt.Errorf("%s is not valid UTF-8; put such data in a file, or pipe it in", p.Name)
	}
	if p.Choices != nil && !slices.Contains(p.Choices, text) {
		i := slices.IndexFunc(p.Choices, func(choice string) bool { return strings.EqualFold(choice, text) })
		if i < 0 {
			return fmt.Errorf("%s cannot be %q; choose one of %s", p.Name, text, strings.Join(p.Choices, ", "))
		}
		text = p.Choices[i]
	}
	switch {
	case p.Type == "list":
		b.lists[p.Name] = append(b.lists[p.Name], text)
		b.values[p.Name] = json.RawMessage("[]") // finish fills it in
		return nil
	case p.Type == "path" && text != "" && text != "-":
		name := b.place.Name(text)
		text = guestPath(name)
		if filepath.IsAbs(name) && b.skill.Command() != nil { // a program sees the host's own paths
			text = name
		}
		if typed {
			b.typed = append(b.typed, name)
		}
	}
	b.values[p.Name] = encode(text)
	return nil
}

func (b *binder) finish() (Arguments, error) {
	for _, p := range b.skill.Params() {
		switch {
		case b.lists[p.Name] != nil:
			b.values[p.Name] = encode(b.lists[p.Name])
		case b.has(p):
		case p.Default != nil:
			b.values[p.Name] = p.Default
		case p.Required:
			return Arguments{}, fmt.Errorf("%s is missing", p.Name)
		case p.Type == "bool" && b.skill.Served == nil:
			b.values[p.Name] = encode(false)
		}
	}
	return Arguments{Words: []string{string(encode(b.values))}, TypedPaths: b.typed}, nil
}

func (s *Skill) misuse(err error, advice string) error {
	return fault.Errorf(fault.Invalid, "%s: %w\n%s", s.Name, err, advice)
}
