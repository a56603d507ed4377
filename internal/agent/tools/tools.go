// Package tools offers skills to a model, Cordon's own or an MCP client's.
package tools

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"cordon/config"
	"cordon/internal/agent"
	"cordon/internal/catalog"
	"cordon/internal/gate"
	"cordon/internal/mcp/client"
	"cordon/internal/model"
	"cordon/internal/skill/registry"
	"cordon/internal/skill/toolname"
)

// Set is the skills that one agent may use.
type Set struct {
	Catalog *catalog.Catalog
	Gate    *gate.Gate
	Caller  gate.Caller
	Agent   config.Agent
	// Find names the skills that may fit some words, best first.
	Find func(words string) []string
	// ListBytes is the room for the instruction skills' descriptions.
	ListBytes int
	// OnCall, if not nil, brackets each call. It may be called concurrently. The call's
	// commands write to output as they run.
	OnCall func(label string) (output io.Writer, done func(Outcome))
	// OnTodo, if not nil, shows the model's to-do list.
	OnTodo func([]Item)
	// Delegate runs a sub-turn. It is nil where the model is not Cordon's.
	Delegate func(context.Context, SubTurn) (answer string, err error)
	// OnReply, if not nil, gets the whole result of a server's tool, in the context of its call.
	OnReply func(context.Context, *client.Result)
	// Label names the sub-turn that has these tools, and is empty for the main turn.
	Label string
}

// Outcome is how a call went.
type Outcome struct {
	gate.Report
	// Stderr is where a skill that failed has usually said why.
	Stderr string
}

// allows is the one test of what a model may use. Only the skills that pass it
// become tools, so nothing else can be called.
func (s Set) allows(skill *registry.Skill) bool {
	if own := s.Caller.Bounded; own != nil && (own == skill || !s.lends(own, skill)) {
		return own == skill
	}
	_, err := skill.Manifest()
	return err == nil && skill.ModelInvocable && (s.lists(skill.Name) || s.lists(skill.Grantee()))
}

// UsesServer reports whether an agent's list could cover a tool of the MCP server with that name.
func UsesServer(a config.Agent, server string) bool {
	return a.Skills == nil || slices.ContainsFunc(a.Skills, func(name string) bool { return strings.HasPrefix(name+".", server+".") })
}

func (s Set) lists(name string) bool {
	return s.Agent.Skills == nil || slices.Contains(s.Agent.Skills, name)
}

// Tools returns a tool for each code skill, one for all instruction skills, and Cordon's own.
// They depend on no prompt, so that they stay the same through a conversation.
func (s Set) Tools() []agent.Tool {
	var tools []agent.Tool
	for _, skill := range s.Catalog.Skills.All {
		if skill.IsCode && s.allows(skill) {
			tools = append(tools, s.codeTool(skill))
		}
	}
	if instructions := s.instructionSkills(); len(instructions) > 0 {
		tools = append(tools, s.instructionTool(instructions))
	}
	free := func(name string) bool {
		return !slices.ContainsFunc(tools, func(tool agent.Tool) bool { return toolname.Of(tool.Name) == name })
	}
	offers := func(name string) bool { return s.Label == "" && s.lists(name) && free(name) }
	if free(scriptTool) {
		tools = append(tools, s.scriptTools()...)
	}
	if s.Delegate != nil && offers(toolname.Task) {
		tools = append(tools, s.taskTool())
	}
	if s.OnTodo != nil && offers(toolname.Todo) {
		tools = append(tools, s.todoTool())
	}
	return tools
}

func (s Set) codeTool(skill *registry.Skill) agent.Tool {
	grant := s.grant(skill)
	return agent.Tool{
		Name: skill.Name, Description: skill.Description, Schema: skill.Schema(),
		ReadOnly: len(grant.Write)+len(grant.Exec)+len(grant.HTTP) == 0 && skill.Served == nil, // a server has its own data
		Pinned:   skill.Name == "file.read",                                                    // nearly every task needs it
		Run:      func(ctx context.Context, object json.RawMessage) (string, error) { return s.call(ctx, skill, object) },
	}
}

func (s Set) call(ctx context.Context, skill *registry.Skill, object json.RawMessage) (string, error) {
	output, done := s.begin(skill.Name)
	arguments, err := skill.BindJSON(object, s.Catalog.Config.Workspace)
	if err != nil {
		done(Outcome{Report: gate.Report{Err: err}})
		return "", err
	}
	var stdout, stderr bytes.Buffer // the output limit bounds them
	report := s.Gate.Call(ctx, gate.Request{Caller: s.Caller, Skill: skill, Arguments: arguments, Stdout: &stdout, Stderr: &stderr, CommandOutput: output})
	report.Touched = cmp.Or(sought(skill, arguments), report.Touched)
	done(Outcome{report, stderr.String()})
	if report.Reply != nil && s.OnReply != nil && report.Err == nil && report.Refused == "" {
		s.OnReply(ctx, report.Reply)
	}
	if failure, ok := errors.AsType[*gate.StatusError](report.Err); ok && failure.Status == 1 && stderr.Len() > 0 {
		// It has said why, and a model would take this status for its command's.
		report.Err = fmt.Errorf("%s failed", failure.Skill)
	}
	return Result(stdout.String(), stderr.String(), report), report.Err
}

// Result is what a model is given of a call.
func Result(stdout, stderr string, report gate.Report) string {
	notes := joinLines(stderr, report.Refused)
	if reply := report.Reply; reply != nil && report.Err == nil && len(reply.Content) > 1 {
		return model.WithPicture(joinLines(stdout, notes), reply.Picture())
	}
	text := readable(stdout, notes == "" && report.Err == nil)
	if model.PictureOf(text) != nil { // which has no room for words
		return text
	}
	return joinLines(text, notes, report.Jobs)
}

func (s Set) begin(name string) (output io.Writer, done func(Outcome)) {
	if s.OnCall == nil {
		return nil, func(Outcome) {}
	}
	return s.OnCall(s.inner(name).Label)
}

// showFailure gives a line to a call that was refused before it had one, and returns err.
func (s Set) showFailure(name string, err error) error {
	_, done := s.begin(name)
	done(Outcome{Report: gate.Report{Err: err}})
	return err
}

func joinLines(texts ...string) string {
	var all string
	for _, text := range texts {
		if all != "" && text != "" && !strings.HasSuffix(all, "\n") {
			all += "\n"
		}
		all += text
	}
	return all
}
