package inspect

import (
	"slices"

	"cordon/internal/approval"
	"cordon/internal/skill/registry"
	"cordon/runtime"
	"cordon/runtime/rights"
)

// checkHistory warns, once for each rule, of the denied files that commands can get from git.
func (k *checker) checkHistory() {
	var origins []string
	byOrigin := map[string][]rights.Decision{}
	seen := map[string]bool{}
	for _, skill := range k.Skills.All {
		for _, d := range k.withheld(skill) {
			if !slices.Contains(origins, d.Origin) {
				origins = append(origins, d.Origin)
			}
			if !seen[d.Target] {
				seen[d.Target] = true
				byOrigin[d.Origin] = append(byOrigin[d.Origin], d)
			}
		}
	}
	for _, origin := range origins {
		if denials := byOrigin[origin]; denials != nil {
			k.add("warning", origin, "%s", approval.InHistory(denials))
		}
	}
}

// withheld returns the denials that any of a skill's commands could get around through git.
func (c *Inspector) withheld(skill *registry.Skill) (denials []rights.Decision) {
	if len(c.Config.Skill(skill.Name).Grant.Exec) == 0 {
		return nil
	}
	for _, command := range c.Grants.Rights(skill, nil).Commands() {
		denials = append(denials, runtime.InHistory(command, c.Dirs.Home)...)
	}
	return denials
}

func (c *Inspector) inHistory(name string) bool {
	skill := c.Skills.Get(name)
	return skill != nil && len(c.withheld(skill)) > 0
}
