package tools

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"cordon/internal/agent"
	"cordon/internal/skill/toolname"
)

const (
	taskSchema = `{"type":"object","properties":{` +
		`"prompt":{"type":"string","description":"The whole job, and what to report"},` +
		`"agent":{"type":"string","description":%s}},"required":["prompt"]}`
	taskInstructions = "Another assistant gave you this job, and sees only your last message. Put all that it needs there."
)

// A SubTurn is a turn with a fresh context, inside another.
type SubTurn struct {
	// Set shares the other turn's Caller, and so its draft, answers and flow record.
	Set
	// Instructions join the system prompt. Request is what was asked, and Prompt all that the model gets.
	Instructions, Request, Prompt string
}

func (s Set) taskTool() agent.Tool {
	agents, _ := json.Marshal("One of: " + strings.Join(slices.Sorted(maps.Keys(s.Catalog.Config.Agents)), ", ")) // cannot fail
	return agent.Tool{
		Name: toolname.Task, Schema: fmt.Appendf(nil, taskSchema, agents), Run: s.runTask,
		Description: "Hand a large, separate job, such as a wide search, to a helper that sees none of this conversation. You get its report.",
	}
}

func (s Set) runTask(ctx context.Context, object json.RawMessage) (answer string, err error) {
	var args struct{ Prompt, Agent string }
	if json.Unmarshal(object, &args) != nil || strings.TrimSpace(args.Prompt) == "" {
		return "", s.showFailure(toolname.Task, errors.New(`"prompt" must be a string that says what to do`))
	}
	named, err := s.Catalog.Agent(cmp.Or(args.Agent, s.Agent.Name))
	if err != nil {
		return "", s.showFailure(toolname.Task, err)
	}
	helper := s.inner(toolname.Task)
	helper.Agent = named
	helper.Agent.Model = cmp.Or(named.Model, s.Agent.Model)
	helper.Agent.Skills = shared(s.Agent.Skills, named.Skills)
	return s.Delegate(ctx, SubTurn{Set: helper, Instructions: taskInstructions, Request: args.Prompt, Prompt: args.Prompt})
}

// inner returns the tools of a sub-turn, which has neither tasks nor a to-do list.
func (s Set) inner(label string) Set {
	s.Label = strings.TrimPrefix(s.Label+" > "+label, " > ")
	return s
}

// shared returns the skills that two agents both have. nil stands for all.
func shared(a, b []string) []string {
	if a == nil {
		return b
	}
	return slices.DeleteFunc(slices.Clone(a), func(name string) bool { return b != nil && !slices.Contains(b, name) })
}
