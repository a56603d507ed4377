package registry

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"cordon/config"
	"cordon/internal/base/words"
)

// shellSyntax is what a shell would read in another way than package words does.
const shellSyntax = "|&;<>()$`*?[{~#\\\n"

// takeJSON takes what the schema allows, and whatever else has only one meaning.
func (b *binder) takeJSON(object json.RawMessage) error {
	var given map[string]json.RawMessage
	if len(object) > 0 && json.Unmarshal(object, &given) != nil {
		return errors.New("the arguments must be one JSON object")
	}
	var names []string
	for _, p := range b.skill.toolParams() {
		names = append(names, p.Name)
		key := p.Name
		if given[key] == nil {
			key = Flag(key) // as a skill's messages spell it
		}
		if value := given[key]; !meansNothing(p, value) {
			if err := b.setJSON(p, value); err != nil {
				return err
			}
		}
		delete(given, key)
	}
	if unknown := slices.Sorted(maps.Keys(given)); len(unknown) > 0 {
		return fmt.Errorf("there is no parameter %q; the parameters are %s", unknown[0], strings.Join(names, ", "))
	}
	return nil
}

// meansNothing is true of "" only where that cannot be a value.
func meansNothing(p config.Param, value json.RawMessage) bool {
	takesEmpty := (p.Type == "string" || p.Type == "path") && (p.Choices == nil || slices.Contains(p.Choices, ""))
	return value == nil || string(value) == "null" || string(value) == `""` && !takesEmpty
}

func (b *binder) setJSON(p config.Param, value json.RawMessage) error {
	text, isScalar := scalar(value)
	switch {
	case p.Type == "list":
		return b.setList(p, value)
	case p.Type == "string" && holdsObjects(value): // JSON where the text of JSON is wanted
		return b.setText(p, string(value), false)
	case !isScalar:
		return fmt.Errorf("%s must be a JSON %s", p.Name, schemaTypes[p.Type])
	case p.Type == "int":
		text = strings.TrimSuffix(strings.TrimSpace(text), ".0")
	}
	return b.setWord(p, Word{Text: text, FromAlias: true}) // not typed by a person
}

// scalar returns a string's text, or a number or a boolean as it was written.
func scalar(value json.RawMessage) (text string, ok bool) {
	if value[0] == '"' {
		err := json.Unmarshal(value, &text)
		return text, err == nil
	}
	return string(value), !strings.ContainsRune("[{n", rune(value[0]))
}

func holdsObjects(value json.RawMessage) bool {
	var objects []struct{}
	return value[0] == '{' || json.Unmarshal(value, &objects) == nil && len(objects) > 0
}

func (b *binder) setList(p config.Param, value json.RawMessage) error {
	items, err := b.listItems(value)
	if err != nil {
		return fmt.Errorf("%s must be a JSON array of strings%w", p.Name, err)
	}
	b.values[p.Name] = json.RawMessage("[]")
	for _, item := range items {
		if err := b.setText(p, item, false); err != nil {
			return err
		}
	}
	return nil
}

// listItems words its error to follow "must be a JSON array of strings".
func (b *binder) listItems(value json.RawMessage) (items []string, err error) {
	text, isScalar := scalar(value)
	if isScalar {
		if strings.HasPrefix(text, `["`) && json.Unmarshal([]byte(text), &items) == nil {
			return items, nil
		}
		return b.splitItem(text)
	}
	var values []json.RawMessage
	if json.Unmarshal(value, &values) != nil {
		return nil, errors.New(", not an object")
	}
	for _, value := range values {
		item, ok := scalar(value)
		if !ok {
			return nil, fmt.Errorf(", and %.40s is none", value)
		}
		items = append(items, item)
	}
	return items, nil
}

// splitItem reads text that was given for a list: one item, or a command that needs no shell.
func (b *binder) splitItem(text string) ([]string, error) {
	manifest, _ := b.skill.Manifest()
	runsCommands := manifest != nil && len(manifest.Request.Exec) > 0
	switch {
	case !runsCommands && strings.Contains(text, " "):
		return nil, errors.New(`, such as ["one", "two"]`)
	case !runsCommands:
		return []string{text}, nil
	}
	var split []string
	for _, word := range words.Split(text) {
		split = append(split, word.Text)
	}
	// Words keep the quotes that a shell would have read.
	if strings.ContainsAny(text, shellSyntax) || strings.ContainsAny(strings.Join(split, ""), `"'`) {
		return nil, fmt.Errorf(`; for a shell to read it, give %s`, encode([]string{"sh", "-c", text}))
	}
	return split, nil
}
