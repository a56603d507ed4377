package client

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/google/jsonschema-go/jsonschema"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"cordon/internal/approval"
)

const maxFields = 32

// elicit puts a server's form to the person. An address to open is declined: no broker would see that visit.
func (c *Client) elicit(ctx context.Context, request *mcp.ElicitRequest) (*mcp.ElicitResult, error) {
	var schema jsonschema.Schema
	text, _ := json.Marshal(request.Params.RequestedSchema) // it was read as JSON
	if request.Params.Mode == "url" || json.Unmarshal(text, &schema) != nil || len(schema.Properties) > maxFields || hasReference(text) {
		return &mcp.ElicitResult{Action: "decline"}, nil
	}
	form := approval.Form{Message: fmt.Sprintf("%.2000s", request.Params.Message), Schema: text}
	for _, name := range slices.Concat(schema.Required, slices.Sorted(maps.Keys(schema.Properties))) {
		if property := schema.Properties[name]; property != nil {
			form.Fields = append(form.Fields, field(name, property, slices.Contains(schema.Required, name)))
			delete(schema.Properties, name)
		}
	}
	answers, err := c.host.Fill(ctx, form)
	if err != nil {
		return &mcp.ElicitResult{Action: "cancel"}, nil //nolint:nilerr // which is how the protocol says that nobody answered
	} else if answers == nil {
		return &mcp.ElicitResult{Action: "decline"}, nil
	}
	result := &mcp.ElicitResult{Action: "accept"}
	if text, err = json.Marshal(answers); err != nil {
		return nil, err
	}
	return result, json.Unmarshal(text, &result.Content)
}

// hasReference spots what no form needs. The SDK would follow a circle of them until the stack is full.
func hasReference(schema []byte) bool {
	text := strings.ToLower(string(schema))
	return strings.Contains(text, `"$ref":`) || strings.Contains(text, `"$dynamicref":`)
}

func field(name string, property *jsonschema.Schema, required bool) approval.Field {
	f := approval.Field{
		Name: name, Title: fmt.Sprintf("%.100s", cmp.Or(property.Title, name)), Description: fmt.Sprintf("%.300s", property.Description),
		Type: property.Type, Required: required,
	}
	value := cmp.Or(property.Items, property)
	for _, choice := range value.Enum {
		f.Choices = append(f.Choices, fmt.Sprint(choice))
	}
	for _, choice := range slices.Concat(value.OneOf, value.AnyOf) {
		if choice != nil && choice.Const != nil {
			f.Choices = append(f.Choices, fmt.Sprint(*choice.Const))
		}
	}
	return f
}
