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

// property is the part of a JSON Schema that makes a flag. What has another form is left zero.
type property struct {
	Type        json.RawMessage
	Description string
	Default     json.RawMessage
	Enum        []json.RawMessage
	Items       *property
	AnyOf       []property
}

// ParamsOf gives a server's tool its flags. The required ones are also positional, in
// the schema's order. No default is filled in, as that is the server's business.
func ParamsOf(schema json.RawMessage) (params []config.Param) {
	var object struct {
		Properties      map[string]property
		Required, Order []string
	}
	_ = json.Unmarshal(asObject(schema), &object) // it reads all that has the expected form
	required := map[string]bool{}
	for _, name := range object.Required {
		required[name] = true
	}
	for _, name := range slices.Concat(object.Order, object.Required, slices.Sorted(maps.Keys(object.Properties))) {
		described, ok := object.Properties[name]
		if !ok {
			continue
		}
		delete(object.Properties, name)
		p := config.Param{Name: name, Description: described.Description, Required: required[name]}
		p.Type, p.Choices = described.paramType()
		p.Positional = p.Required && p.Type != "bool" || object.Order != nil
		if described.Default != nil && string(described.Default) != "null" {
			p.Description += fmt.Sprintf(" (default %.100s)", described.Default)
		}
		params = append(params, p)
	}
	return params
}

// paramType adds "number" and "json" to the types of a skill.hcl.
func (p property) paramType() (_ string, choices []string) {
	isNull := func(other property) bool { return string(other.Type) == `"null"` }
	if options := slices.DeleteFunc(slices.Clone(p.AnyOf), isNull); len(options) == 1 {
		return options[0].paramType()
	}
	var types []string
	if text, ok := scalar(append(slices.Clip(p.Type), ' ')); ok {
		types = []string{strings.TrimSpace(text)}
	} else {
		_ = json.Unmarshal(p.Type, &types)
	}
	switch strings.Join(slices.DeleteFunc(types, func(name string) bool { return name == "null" }), " ") {
	case "string":
		for _, choice := range p.Enum {
			if text, ok := scalar(choice); ok {
				choices = append(choices, text)
			}
		}
		return "string", choices
	case "integer":
		return "int", nil
	case "number":
		return "number", nil
	case "boolean":
		return "bool", nil
	case "array":
		if p.Items != nil {
			if item, choices := p.Items.paramType(); item == "string" {
				return "list", choices
			}
		}
	}
	return "json", nil
}

// setJSONWord reads a number, or JSON of any kind. A word that cannot be meant as JSON is text.
func (b *binder) setJSONWord(p config.Param, text string) error {
	var number float64
	switch {
	case p.Type == "number" && (text == "null" || json.Unmarshal([]byte(text), &number) != nil):
		return fmt.Errorf("%s must be a number, not %q", p.Name, text)
	case json.Valid([]byte(text)):
		b.values[p.Name] = json.RawMessage(text)
	case strings.HasPrefix(text, "[") || strings.HasPrefix(text, "{"):
		return fmt.Errorf("%s is not valid JSON; put all of it in single quotes", p.Name)
	default:
		return b.setText(p, text, false)
	}
	return nil
}

// asObject makes a server's schema a plain object, with the properties of all its alternatives.
// Models and clients refuse a whole list of tools for one that is anything else.
func asObject(schema json.RawMessage) json.RawMessage {
	fields := members(schema)
	properties := map[string]json.RawMessage{}
	for _, keyword := range []string{"allOf", "anyOf", "oneOf"} {
		var alternatives []json.RawMessage
		_ = json.Unmarshal(fields[keyword], &alternatives) // what is no list has none
		for _, alternative := range alternatives {
			maps.Copy(properties, members(members(alternative)["properties"]))
		}
		delete(fields, keyword)
	}
	maps.Copy(properties, members(fields["properties"]))
	fields["type"], fields["properties"] = encode("object"), encode(properties)
	return encode(fields)
}

// members returns an empty map for what is no object.
func members(value json.RawMessage) (fields map[string]json.RawMessage) {
	if json.Unmarshal(value, &fields) != nil || fields == nil {
		return map[string]json.RawMessage{}
	}
	return fields
}

// bindServed passes a model's arguments on as they are. The server checks them.
func (s *Skill) bindServed(object json.RawMessage) (Arguments, error) {
	var given map[string]json.RawMessage
	if len(object) > 0 && json.Unmarshal(object, &given) != nil {
		return Arguments{}, s.misuse(errors.New("the arguments must be one JSON object"), "Nothing was run.")
	} else if given == nil {
		object = json.RawMessage("{}")
	}
	return Arguments{Words: []string{string(object)}}, nil
}

// PromptWords splits what follows a prompt's name. Without flags, the last argument takes the rest of the line.
func (s *Skill) PromptWords(typed string) (split []Word) {
	hasFlags := strings.HasPrefix(typed, "--") || strings.Contains(typed, " --")
	for _, word := range words.Split(typed) {
		if last := len(split) - 1; !hasFlags && last >= 0 && len(split) == len(s.Params()) {
			split[last].Text += " " + word.Text
		} else {
			split = append(split, Word{Text: word.Text, Quoted: word.Quoted || !hasFlags})
		}
	}
	return split
}
