package tools

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"
)

func TestTodoTakesWhatHasOneMeaning(t *testing.T) {
	for items, want := range map[string][]Item{
		`[{"text":"a","status":"done"}]`:         {{"a", Done}},
		`[{"content":"a","status":"completed"}]`: {{"a", Done}},
		`"[{\"text\":\"a\"}]"`:                   {{"a", ""}},
		`["a","b"]`:                              {{"a", ""}, {"b", ""}},
		`[]`:                                     {},
	} {
		if got, err := parseItems(json.RawMessage(`{"items":` + items + `}`)); err != nil || !slices.Equal(got, want) {
			t.Errorf("%s: got %v, %v", items, got, err)
		}
	}
}

func TestTodoSaysWhatIsWrong(t *testing.T) {
	for object, want := range map[string]string{
		`{}`:             "must be a list",
		`{"items":null}`: "must be a list",
		`{"items":"a"}`:  "must be a list",
		`{"items":[` + strings.Repeat(`"a",`, maxTodoItems) + `"a"]}`: "up to 50",
		`{"items":["a",7]}`:                          "item 2 must be an object",
		`{"items":[{"status":"done"}]}`:              `item 1 needs a "text"`,
		`{"items":[{"text":"a","status":"nearly"}]}`: `item 1 needs a "status"`,
	} {
		if _, err := parseItems(json.RawMessage(object)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v", object, err)
		}
	}
}
