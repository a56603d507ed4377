// Package ranking indexes a catalog's skills, to score them against plain language.
package ranking

import (
	"maps"
	"slices"

	"cordon/internal/catalog"
	"cordon/router"
)

// Index works offline.
type Index struct {
	*router.Router
	// Skills are what was indexed: each manifest's words, with those of its routes.
	Skills []router.Skill
}

// New reads every manifest.
func New(c *catalog.Catalog) *Index {
	skills := make([]router.Skill, len(c.Skills.All))
	byName := map[string]*router.Skill{}
	for i, skill := range c.Skills.All {
		manifest, err := skill.Manifest()
		skills[i] = router.Skill{Name: skill.Name, Description: skill.Description, Hidden: err != nil || !skill.ModelInvocable}
		if manifest != nil {
			skills[i].Keywords = append([]string{}, manifest.Keywords...)
			skills[i].Examples = append([]string{}, manifest.Examples...)
		}
		byName[skill.Name] = &skills[i]
	}
	for _, name := range slices.Sorted(maps.Keys(c.Config.Routes)) {
		route := c.Config.Routes[name]
		if skill := byName[route.Skill]; skill != nil {
			if route.DefaultKeywords {
				skill.DefaultKeywords = append(skill.DefaultKeywords, route.Keywords...)
			} else {
				skill.Keywords = append(skill.Keywords, route.Keywords...)
			}
			skill.Examples = append(skill.Examples, route.Examples...)
			if skill.Priority == 0 || route.Priority != 0 && route.Priority > skill.Priority {
				skill.Priority = route.Priority
			}
		}
	}
	indexed, _ := router.New(c.Table(skills)) // Load has checked the aliases
	return &Index{indexed, skills}
}

// Find names the skills that may fit some words, best first.
func (x *Index) Find(words string) []string { return Names(x.Rank(words)) }

// Names returns the names of the candidates.
func Names(ranking router.Ranking) []string {
	var names []string
	for _, candidate := range ranking.Candidates {
		names = append(names, candidate.Name)
	}
	return names
}
