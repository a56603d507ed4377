package inspect

import (
	"cmp"
	"fmt"
	"slices"

	"cordon/config"
	"cordon/internal/base/hclfile"
	"cordon/router"
)

// checkExamples names each skill that does not come first for its own examples. That is only a
// note: any skill that is installed moves the ranking, and must not fail a strict check.
func (k *checker) checkExamples() {
	for _, skill := range k.index().Skills {
		if skill.Hidden {
			continue
		}
		strays := slices.DeleteFunc(slices.Clone(skill.Examples), func(example string) bool { return k.destination(example) == skill.Name })
		if len(strays) == 0 {
			continue
		}
		others := ""
		if len(strays) > 1 {
			others = fmt.Sprintf(" (and %d more go elsewhere)", len(strays)-1)
		}
		k.add("note", k.originOfExample(skill.Name, strays[0]),
			"%s's example %.200q goes to %s%s; `cordon route` says why, and a route with a keyword or a priority can settle it",
			skill.Name, strays[0], cmp.Or(k.destination(strays[0]), "no skill"), others)
	}
}

// destination is the name that a line leads to, or the skill that comes first for it, offline.
func (c *Inspector) destination(line string) string {
	if decision := c.Route(line); decision.Branch != router.BranchPrompt {
		return decision.Name
	}
	if names := c.index().Find(line); len(names) > 0 {
		return names[0]
	}
	return ""
}

func (k *checker) originOfExample(skill, example string) string {
	routes := k.RoutesTo(skill)
	if i := slices.IndexFunc(routes, func(r config.Route) bool { return slices.Contains(r.Examples, example) }); i >= 0 {
		return routes[i].Origin
	}
	return cmp.Or(k.Skills.Get(skill).Dir, hclfile.BuiltIn)
}
