package catalog

import (
	"maps"

	"cordon/internal/catalog/grants"
	"cordon/runtime/rights"
)

// Widened returns the catalog as it would be with an allow block for each of more.
func (c *Catalog) Widened(skill string, more ...rights.Grant) *Catalog {
	if len(more) == 0 {
		return c
	}
	settings := c.Config.Skill(skill)
	for _, grant := range more {
		settings.Grant = settings.Grant.Plus(grant)
	}
	cfg := *c.Config
	cfg.Skills = maps.Clone(cfg.Skills)
	cfg.Skills[skill] = settings
	widened := *c
	widened.Config, widened.Grants = &cfg, grants.New(&cfg, c.Dirs, c.Skills, c.commandDirs)
	return &widened
}
