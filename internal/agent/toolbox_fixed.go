package agent

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"cordon/internal/model"
	"cordon/internal/skill/toolname"
)

// Where the list of tools must not change, those that are not on it are described in the finder's
// result, and called through the relay.
var relay = model.Tool{
	Name:        "call_found_tool",
	Description: "Call a tool that " + toolname.Find + " has described.",
	Schema:      json.RawMessage(`{"type":"object","properties":{"name":{"type":"string"},"arguments":{"type":"object"}},"required":["name","arguments"]}`),
}

// offerFixed returns the pinned tools and the first others that fit, the finder and the relay.
func (b *toolbox) offerFixed(budget int) []model.Tool {
	finder := b.finder(budget / 8)
	budget -= toolBytes(finder, relay)
	var offered []model.Tool
	for _, pinned := range []bool{true, false} {
		for _, tool := range b.all {
			if b.byName[tool.Name].Pinned == pinned && len(offered) < maxOffered && toolBytes(tool) <= budget {
				offered = append(offered, tool)
				budget -= toolBytes(tool)
			}
		}
	}
	return append(offered, finder, relay)
}

func (b *toolbox) define(names []string) string {
	var text strings.Builder
	fmt.Fprintf(&text, "Call these through %s:", relay.Name)
	for _, name := range names {
		tool := b.byName[name]
		fmt.Fprintf(&text, "\n\n%s: %s\nArguments: %s", name, tool.Description, cmp.Or(string(tool.Schema), emptySchema))
	}
	return text.String()
}

// unwrapped returns calls with each call of the relay replaced by the call that it carries.
func (b *toolbox) unwrapped(calls []model.Call) []model.Call {
	if !b.fixed {
		return calls
	}
	calls = slices.Clone(calls)
	for i, call := range calls {
		var carried struct {
			Name      string
			Arguments json.RawMessage
		}
		if call.Name == relay.Name && json.Unmarshal([]byte(call.Arguments), &carried) == nil {
			calls[i].Name = toolname.Of(carried.Name)
			calls[i].Arguments = cmp.Or(string(carried.Arguments), "{}")
		}
	}
	return calls
}
