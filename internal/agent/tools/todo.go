package tools

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"cordon/internal/agent"
	"cordon/internal/skill/toolname"
)

const (
	maxTodoItems = 50
	todoSchema   = `{"type":"object","properties":{"items":{"type":"array","items":{"type":"object","properties":{` +
		`"text":{"type":"string"},"status":{"type":"string","enum":["pending","in_progress","done"]}},"required":["text","status"]}}},"required":["items"]}`
)

// An Item is one step of the model's to-do list.
type Item struct {
	Text   string
	Status Status
}

// Status is how far an Item has come.
type Status string

// The statuses.
const (
	Pending    Status = "pending"
	InProgress Status = "in_progress"
	Done       Status = "done"
)

func (s Set) todoTool() agent.Tool {
	return agent.Tool{
		Name: toolname.Todo, Schema: json.RawMessage(todoSchema), Trusted: true,
		Description: "Show the user your to-do list, for work of three or more steps. Send the whole list again when a step is done.",
		Run: func(_ context.Context, object json.RawMessage) (string, error) {
			items, err := parseItems(object)
			if err != nil {
				return "", s.showFailure(toolname.Todo, err)
			}
			s.OnTodo(items)
			if i := slices.IndexFunc(items, func(item Item) bool { return item.Status != Done }); i >= 0 {
				return fmt.Sprintf("Shown. Go on with step %d.", i+1), nil
			}
			return "Shown. Nothing is left on the list.", nil
		},
	}
}

// parseItems also takes the shapes that other agents' tools have taught a model.
func parseItems(object json.RawMessage) ([]Item, error) {
	var args struct{ Items json.RawMessage }
	_ = json.Unmarshal(object, &args) // what is missing is refused below
	var quoted string
	if json.Unmarshal(args.Items, &quoted) == nil {
		args.Items = json.RawMessage(quoted)
	}
	var values []json.RawMessage
	if json.Unmarshal(args.Items, &values) != nil || values == nil || len(values) > maxTodoItems {
		return nil, fmt.Errorf(`"items" must be a list of up to %d objects such as {"text": "Run the tests", "status": "pending"}`, maxTodoItems)
	}
	items := make([]Item, len(values))
	for i, value := range values {
		item, err := parseItem(value)
		if err != nil {
			return nil, fmt.Errorf("item %d %w", i+1, err)
		}
		items[i] = item
	}
	return items, nil
}

// parseItem words its error to follow "item N".
func parseItem(value json.RawMessage) (Item, error) {
	var given struct {
		Item
		Content string
	}
	if json.Unmarshal(value, &given.Text) != nil && json.Unmarshal(value, &given) != nil {
		return Item{}, errors.New(`must be an object with the strings "text" and "status"`)
	}
	item := Item{Text: cmp.Or(given.Text, given.Content), Status: given.Status}
	switch item.Status {
	case Pending, InProgress, Done, "":
	case "completed":
		item.Status = Done
	default:
		return Item{}, errors.New(`needs a "status" of pending, in_progress or done`)
	}
	if strings.TrimSpace(item.Text) == "" {
		return Item{}, errors.New(`needs a "text"`)
	}
	return item, nil
}
