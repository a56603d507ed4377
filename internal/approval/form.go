package approval

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
)

// A Respondent is a Person who can also fill in a Form.
type Respondent interface {
	// Fill returns nil if the person declines. Its errors are those of Approve.
	Fill(context.Context, Form) (Answers, error)
}

// Form is a question of an MCP server's own. No answer to it allows anything, and
// no flag gives one. None of its text is escaped.
type Form struct {
	Server, Message string
	Fields          []Field
	// Schema is the Fields as the server described them.
	Schema json.RawMessage
}

// Field is one thing that a Form asks for.
type Field struct {
	Name, Title, Description string
	// Type is "string", "number", "integer", "boolean" or "array".
	Type     string
	Choices  []string
	Required bool
}

// Answers holds a JSON value for each field that was filled in.
type Answers map[string]json.RawMessage

// Heading says whose question it is.
func (f Form) Heading() string {
	return fmt.Sprintf("The MCP server %s asks this itself. It is not Cordon's question, and the server gets your answer: give it no password or key.", f.Server)
}

// Read turns what a person typed into the field's value, which is nil if it is left out.
func (f Field) Read(typed string) (json.RawMessage, error) {
	switch {
	case typed == "" && f.Required:
		return nil, errors.New("the server needs an answer")
	case typed == "":
		return nil, nil
	case f.Type == "boolean":
		return json.Marshal(typed == "yes")
	case f.Type == "integer" || f.Type == "number":
		n, err := strconv.ParseFloat(typed, 64)
		if err != nil || f.Type == "integer" && n != math.Trunc(n) {
			return nil, errors.New("write a number of the type " + f.Type)
		}
		return json.Marshal(n)
	case f.Type != "array":
		return json.Marshal(typed)
	}
	items := strings.Split(typed, ",")
	for i := range items {
		items[i] = strings.TrimSpace(items[i])
		if !slices.Contains(f.Choices, items[i]) {
			return nil, errors.New("write some of the choices, with commas between")
		}
	}
	return json.Marshal(items)
}
