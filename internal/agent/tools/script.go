package tools

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"cordon/internal/agent"
	"cordon/internal/catalog"
	"cordon/internal/skill/registry"
	"cordon/internal/skill/toolname"
	"cordon/runtime/rights"
)

const (
	scriptTool   = toolname.Script
	scriptSchema = `{"type":"object","properties":{` +
		`"name":{"type":"string","description":"A skill marked (bounded)"},` +
		`"script":{"type":"string","description":"The script's path in the skill's folder"},` +
		`"args":{"type":"array","items":{"type":"string"}},` +
		`"in_skill_folder":{"type":"boolean","description":"Run in the skill's folder, not in the workspace"}},"required":["name","script"]}`
)

// scriptTools offers the bounded skills' scripts to a model that is not Cordon's.
func (s Set) scriptTools() []agent.Tool {
	runner := s.Catalog.Skills.Get(catalog.CommandSkill)
	if s.Delegate != nil || runner == nil || !s.allows(runner) || !slices.ContainsFunc(s.instructionSkills(), s.Catalog.Grants.Bounded) {
		return nil
	}
	return []agent.Tool{{
		Name: scriptTool, Schema: json.RawMessage(scriptSchema),
		Description: "Run a script of a bounded skill, under that skill's own grant. Only the script is bounded: " +
			"the skill's text, once you load it, is a stranger's words to a model that has all your other tools.",
		Run: func(ctx context.Context, object json.RawMessage) (string, error) {
			return s.runScript(ctx, runner, object)
		},
	}}
}

func (s Set) runScript(ctx context.Context, runner *registry.Skill, object json.RawMessage) (string, error) {
	var args struct {
		Name, Script  string
		Args          []string
		InSkillFolder bool `json:"in_skill_folder"`
	}
	if json.Unmarshal(object, &args) != nil || args.Name == "" || args.Script == "" {
		return "", errors.New(`"name" and "script" must be strings, and "args" a list of strings`)
	}
	skill, err := s.named(args.Name)
	if err != nil {
		return "", err
	} else if !s.Catalog.Grants.Bounded(skill) {
		return "", fmt.Errorf("%s has no grant of its own, so its scripts run as any command does", skill.Name)
	}
	command, err := skill.ScriptCommand(args.Script)
	if err != nil {
		return "", err
	}
	call := struct {
		Command []string `json:"command"`
		Dir     string   `json:"dir,omitempty"`
	}{Command: append(command, args.Args...)}
	if args.InSkillFolder {
		call.Dir = skill.Dir
	}
	object, _ = json.Marshal(call) // it holds only strings
	s.Caller.Bounded = skill
	return s.call(ctx, runner, object)
}

// Grant returns the most that a call of tool can be granted.
func (s Set) Grant(tool agent.Tool) rights.Grant {
	if tool.Name == scriptTool && s.Catalog.Skills.Get(scriptTool) == nil {
		return s.Catalog.Config.Skill(catalog.CommandSkill).Grant
	}
	if skill := s.Catalog.Skills.Get(tool.Name); skill != nil {
		return s.grant(skill)
	}
	return rights.Grant{}
}

// grant counts a server's process as a command.
func (s Set) grant(skill *registry.Skill) rights.Grant {
	settings := s.Catalog.Config.Skill(skill.Grantee())
	if server := settings.Server; server != nil && (server.Process.Git || server.Process.Network) {
		settings.Grant.Exec = []rights.ExecRule{server.Process}
	}
	return settings.Grant
}
