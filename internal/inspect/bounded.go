package inspect

import (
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
	usual := []*registry.Skill{c.Skills.Get(usualTools[kind]), c.Skills.Get(catalog.CommandSkill)}
	for _, tool := range append(usual, c.Skills.All...) {
		if tool == nil || !catalog.Lends(tool) {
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

// asDecided returns the inspector under which a decision about a bounded skill was made, or else c.
func (c *Inspector) asDecided(d rights.Decision) *Inspector {
	skill, tool := c.Skills.Get(d.Skill), c.Skills.Get(d.Tool)
	if skill == nil || tool == nil || skill.IsCode {
		return c
	}
	return New(c.Through(skill, tool))
}
