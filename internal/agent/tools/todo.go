package tools

import (
	"context"
	"encoding/json"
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
				return "", err
			}
			s.OnTodo(items)
			if i := slices.IndexFunc(items, func(item Item) bool { return item.Status != Done }); i >= 0 {
				return fmt.Sprintf("Shown. Go on with step %d.", i+1), nil
			}
			return "Shown. Nothing is left on the list.", nil
		},
	}
}

func parseItems(object json.RawMessage) ([]Item, error) {
	var args struct{ Items []Item }
	if json.Unmarshal(object, &args) != nil || args.Items == nil || len(args.Items) > maxTodoItems {
		return nil, fmt.Errorf(`"items" must be a list of up to %d objects such as {"text": "Run the tests", "status": "pending"}`, maxTodoItems)
	}
	for i, item := range args.Items {
		switch item.Status {
		case Pending, InProgress, Done, "":
		case "completed": // as other agents' tools have it
			args.Items[i].Status = Done
		default:
			return nil, fmt.Errorf(`the "status" of item %d must be pending, in_progress or done`, i+1)
		}
		if strings.TrimSpace(item.Text) == "" {
			return nil, fmt.Errorf(`item %d needs a "text"`, i+1)
		}
	}
	return args.Items, nil
}
