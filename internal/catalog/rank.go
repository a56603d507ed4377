package catalog

import (
	"context"
	"fmt"
	"os"

	"cordon/internal/model/embedding"
	"cordon/router"
)

type ranker struct {
	*router.Router
	embedder *embedding.Client // nil if none is configured
	texts    map[string]string
}

func (c *Catalog) newRanker() *ranker {
	r := &ranker{texts: map[string]string{}}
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
	for _, route := range sortedValues(c.Config.Routes) {
		if skill := byName[route.Skill]; skill != nil {
			skill.Keywords, skill.Examples = append(skill.Keywords, route.Keywords...), append(skill.Examples, route.Examples...)
			if skill.Priority == 0 || route.Priority != 0 && route.Priority > skill.Priority {
				skill.Priority = route.Priority
			}
		}
	}
	r.Router, _ = router.New(c.table(skills)) // Load has checked the aliases
	if e := c.Config.Embedding; e != nil {
		r.embedder = embedding.New(embedding.Options{
			BaseURL: e.BaseURL, Model: e.ID, APIKey: os.Getenv(e.APIKeyEnv), APIKeyEnv: e.APIKeyEnv, CacheDir: c.Dirs.Cache,
		})
		for _, skill := range skills {
			if !skill.Hidden {
				r.texts[skill.Name] = embedding.SkillText(skill.Name, skill.Description, skill.Examples)
			}
		}
	}
	return r
}

// RankOffline scores the skills against plain language without the network.
func (c *Catalog) RankOffline(text string) router.Ranking { return c.ranker().Rank(text) }

// Rank also asks the embedding server, if there is one. If that fails, it calls
// warn and gives the offline result.
func (c *Catalog) Rank(ctx context.Context, text string, warn func(string)) router.Ranking {
	r := c.ranker()
	if r.embedder == nil {
		return r.Rank(text)
	}
	similarity, err := r.embedder.Similarity(ctx, text, r.texts)
	if err != nil && ctx.Err() == nil {
		warn(fmt.Sprintf("ranking without embeddings: %v", err))
	}
	return r.RankWith(text, similarity)
}
