package registry

import (
	"encoding/json"

	"cordon/config"
)

// wordParams are what a model is offered for a skill that declares no params.
var wordParams = []config.Param{
	{Name: "args", Type: "list", Description: "Command-line arguments"},
	{Name: "stdin", Type: "string", Description: "Standard input"},
}

var schemaTypes = map[string]string{"string": "string", "path": "string", "int": "integer", "bool": "boolean", "list": "array"}

type schema struct {
	Type        string            `json:"type"`
	Description string            `json:"description,omitempty"`
	Enum        []string          `json:"enum,omitempty"`
	Default     json.RawMessage   `json:"default,omitempty"`
	Items       *schema           `json:"items,omitempty"`
	Properties  map[string]schema `json:"properties,omitempty"`
	Required    []string          `json:"required,omitempty"`
}

func (s *Skill) toolParams() []config.Param {
	if params := s.Params(); len(params) > 0 {
		return params
	}
	return wordParams
}

// Schema is the JSON Schema of what BindJSON takes.
func (s *Skill) Schema() json.RawMessage {
	object := schema{Type: "object", Properties: map[string]schema{}}
	for _, p := range s.toolParams() {
		property := schema{Type: schemaTypes[p.Type], Description: p.Description, Enum: p.Choices, Default: p.Default}
		if p.Type == "list" {
			property.Enum, property.Items = nil, &schema{Type: "string", Enum: p.Choices}
		}
		object.Properties[p.Name] = property
		if p.Required {
			object.Required = append(object.Required, p.Name)
		}
	}
	text, _ := json.Marshal(object) // it holds only text, and JSON that was checked
	return text
}

// BindJSON checks a model's arguments. None of its paths counts as typed.
func (s *Skill) BindJSON(object json.RawMessage, workspace string) (Arguments, error) {
	if _, err := s.Manifest(); err != nil {
		return Arguments{}, err
	}
	b := s.newBinder(Place{Workspace: workspace})
	var args Arguments
	err := b.takeJSON(object)
	switch {
	case err != nil:
	case len(s.Params()) > 0:
		args, err = b.finish()
	default:
		args.Words = b.lists["args"]
		if stdin := b.values["stdin"]; stdin != nil {
			err = json.Unmarshal(stdin, &args.Stdin)
		}
	}
	if err != nil {
		return Arguments{}, s.misuse(err, "Nothing was run. Call again with arguments that match the schema.")
	}
	return args, nil
}
