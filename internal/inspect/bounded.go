package inspect

import (
	"slices"
	"strings"

	"cordon/internal/base/hostpath"
	"cordon/internal/catalog"
	"cordon/internal/skill/registry"
	"cordon/runtime/rights"
)

// usualTools are those that a denial is told of, where no tool would be allowed.
var usualTools = map[rights.Kind]string{rights.Read: "file.read", rights.Write: "file.write", rights.HTTP: "web.fetch"}

// decideBounded allows what a bounded skill could do through any tool, and names that tool.
func (c *Inspector) decideBounded(skill *registry.Skill, kind rights.Kind, target []string) (rights.Decision, error) {
	denial := rights.Decision{Skill: skill.Name, Kind: kind, Target: strings.Join(target, " "), Cause: "every built-in skill is disabled"}
	for _, tool := range c.usualFirst(kind) {
		if !catalog.Lends(tool) {
			continue
		}
		d, err := New(c.Through(skill, tool)).Decide(skill.Name, kind, target...)
		d = d.Through(tool.Name, c.Config.Skill(tool.Name).Grant)
		if err != nil || d.Allowed {
			return d, err
		}
		if denial.Tool == "" {
			denial = d
		}
	}
	if kind == rights.Read && len(target) == 1 && c.isOwnFile(skill, target[0]) {
		return rights.Decision{Allowed: true, Skill: skill.Name, Tool: catalog.InstructionTool, Kind: kind, Target: target[0], Origin: "its own folder"}, nil
	}
	return denial, nil
}

func (c *Inspector) isOwnFile(skill *registry.Skill, name string) bool {
	inner, inside := hostpath.Within(hostpath.Resolved(skill.Dir), hostpath.Resolved(hostpath.Absolute(c.Config.Workspace, name)))
	return inside && c.Grants.Undenied(skill, inner)
}

// decideUnbounded allows what any tool may do: the skill's words steer a model that has them all.
func (c *Inspector) decideUnbounded(skill *registry.Skill, kind rights.Kind, target []string) (rights.Decision, error) {
	for _, tool := range c.usualFirst(kind) {
		if _, broken := tool.Manifest(); broken != nil || !tool.IsCode || !tool.ModelInvocable {
			continue
		}
		if d, err := c.Decide(tool.Name, kind, target...); err != nil || d.Allowed {
			d.Skill, d.Tool = skill.Name, tool.Name
			return d, err
		}
	}
	return rights.Decision{Skill: skill.Name, Kind: kind, Target: strings.Join(target, " "), Cause: "no tool's grant allows it"}, nil
}

func (c *Inspector) usualFirst(kind rights.Kind) []*registry.Skill {
	usual := []*registry.Skill{c.Skills.Get(usualTools[kind]), c.Skills.Get(catalog.CommandSkill)}
	return append(slices.DeleteFunc(usual, func(tool *registry.Skill) bool { return tool == nil }), c.Skills.All...)
}

// asDecided returns the inspector and the skill by which a decision that names a tool was made.
func (c *Inspector) asDecided(d rights.Decision) (*Inspector, rights.Decision) {
	skill, tool := c.Skills.Get(d.Skill), c.Skills.Get(d.Tool)
	switch {
	case skill == nil || tool == nil || skill.IsCode:
	case c.Grants.Bounded(skill):
		c = New(c.Through(skill, tool))
	default:
		d.Skill, d.Tool = d.Tool, ""
	}
	return c, d
}

// needsTool reports whether d, made as if the bounded skill had been granted the thing, fails for its tool's grant.
func (c *Inspector) needsTool(d rights.Decision, tool string) bool {
	return tool != "" && (d.Cause == rights.DeniedDefault || d.Through(tool, c.Config.Skill(tool).Grant).Cause == rights.NotGrantedToTool)
}
