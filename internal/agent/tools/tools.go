// Package tools offers skills to a model, Cordon's own or an MCP client's.
package tools

import (
	"bytes"
	"context"
	"encoding/json"
	"slices"
	"strings"

	"cordon/config"
	"cordon/internal/agent"
	"cordon/internal/catalog"
	"cordon/internal/gate"
	"cordon/internal/skill/registry"
)

// Set is the skills that one agent may use.
type Set struct {
	Catalog *catalog.Catalog
	Gate    *gate.Gate
	Caller  gate.Caller
	Agent   config.Agent
	// Find names the skills that may fit some words, best first.
	Find func(words string) []string
	// OnCall, if not nil, brackets each call. It may be called concurrently.
	OnCall func(skill string) (done func(gate.Report))
}

// allows is the one test of what a model may use. Only the skills that pass it
// become tools, so nothing else can be called.
func (s Set) allows(skill *registry.Skill) bool {
	_, err := skill.Manifest()
	return err == nil && skill.ModelInvocable && (s.Agent.Skills == nil || slices.Contains(s.Agent.Skills, skill.Name))
}

// Tools returns a tool for each code skill, and one for all instruction skills.
// Where those are many, it describes only the ones among candidates.
func (s Set) Tools(candidates []string) []agent.Tool {
	var tools []agent.Tool
	var instructions []*registry.Skill
	for _, skill := range s.Catalog.Skills.All {
		switch {
		case !s.allows(skill):
		case skill.IsCode:
			tools = append(tools, s.codeTool(skill))
		default:
			instructions = append(instructions, skill)
		}
	}
	if len(instructions) > 0 {
		tools = append(tools, s.instructionTool(instructions, candidates))
	}
	return tools
}

func (s Set) codeTool(skill *registry.Skill) agent.Tool {
	grant := s.Catalog.Config.Skill(skill.Name).Grant
	return agent.Tool{
		Name: skill.Name, Description: skill.Description, Schema: skill.Schema(),
		ReadOnly: len(grant.Write)+len(grant.Exec)+len(grant.HTTP) == 0,
		Pinned:   skill.Name == "file.read", // nearly every task needs it
		Run: func(ctx context.Context, object json.RawMessage) (output string, err error) {
			done := s.begin(skill.Name)
			report := gate.Report{}
			defer func() { done(report) }()
			arguments, err := skill.BindJSON(object, s.Catalog.Config.Workspace)
			if err != nil {
				report.Err = err
				return "", err
			}
			var stdout, stderr bytes.Buffer // the output limit bounds them
			report = s.Gate.Call(ctx, gate.Request{Caller: s.Caller, Skill: skill, Arguments: arguments, Stdout: &stdout, Stderr: &stderr})
			notes := joinLines(stderr.String(), report.Refused)
			return joinLines(readable(stdout.String(), notes == "" && report.Err == nil), notes), report.Err
		},
	}
}

func (s Set) begin(skill string) func(gate.Report) {
	if s.OnCall == nil {
		return func(gate.Report) {}
	}
	return s.OnCall(skill)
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
