package registry

import (
	"encoding/json"

	"github.com/google/jsonschema-go/jsonschema"

	"cordon/config"
)

// wordParams are what a model is offered for a skill that declares no params.
var wordParams = []config.Param{
	{Name: "args", Type: "list", Description: "Command-line arguments"},
	{Name: "stdin", Type: "string", Description: "Standard input"},
}

var schemaTypes = map[string]string{"string": "string", "path": "string", "int": "integer", "bool": "boolean", "list": "array"}

func (s *Skill) toolParams() []config.Param {
	if params := s.Params(); len(params) > 0 {
		return params
	}
	return wordParams
}

// Schema is the JSON Schema of what BindJSON takes. It keeps the params' order, in which a server
// that constrains a model makes it write them: sorted, "new" could never follow "old".
func (s *Skill) Schema() json.RawMessage {
	if s.Served != nil {
		return asObject(s.Served.Entry.Schema)
	}
	object := &jsonschema.Schema{Type: "object", Properties: map[string]*jsonschema.Schema{}}
	for _, p := range s.toolParams() {
		property := &jsonschema.Schema{Type: schemaTypes[p.Type], Description: p.Description, Default: p.Default}
		value := property
		if p.Type == "list" {
			value = &jsonschema.Schema{Type: "string"}
			property.Items = value
		}
		for _, choice := range p.Choices {
			value.Enum = append(value.Enum, choice)
		}
		object.Properties[p.Name] = property
		object.PropertyOrder = append(object.PropertyOrder, p.Name)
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
	if s.Served != nil {
		return s.bindServed(object)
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
