package catalog

import (
	"cordon/internal/catalog/grants"
	"cordon/internal/skill/registry"
)

// Through returns the catalog as it is while a bounded skill acts through tool. There the skill
// has the tool's code and request under its own name and grant, so its rights, questions, jobs
// and remedies are found as those of any skill with code.
func (c *Catalog) Through(skill, tool *registry.Skill) *Catalog {
	acting := *tool
	acting.Name = skill.Name
	through := *c
	through.Config = grants.Through(c.Config, skill.Name, tool.Name)
	through.Skills = c.Skills.With(&acting)
	through.Grants = grants.New(through.Config, c.Dirs, c.Skills, c.commandDirs)
	return &through
}

// Lends reports whether a bounded skill may act through tool. Other code is no tool for it:
// a server that keeps running cannot be narrowed for one call.
func Lends(tool *registry.Skill) bool { return tool.Source == registry.BuiltIn }
