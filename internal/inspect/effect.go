package inspect

import (
	"cordon/internal/catalog/grants"
	"cordon/internal/inspect/describe"
	"cordon/internal/skill/registry"
)

// InEffect sums up, in lines for people, what a skill's request, its grant and
// the ceilings all allow.
func (c *Inspector) InEffect(skill *registry.Skill) []string {
	whole, part := c.Grants.Rights(skill, nil).InEffect()
	manifest, _ := skill.Manifest()
	lines := describe.Grant(whole, grants.TypedLevel(c.Config.Skill(skill.Name).TypedPaths, manifest))
	for _, line := range describe.Grant(part, "") {
		lines = append(lines, "in part: "+line)
	}
	return lines
}
