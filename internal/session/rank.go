package session

import (
	"context"
	"fmt"
	"sync"

	"cordon/internal/catalog"
	"cordon/internal/catalog/ranking"
	"cordon/internal/model/embedding"
	"cordon/router"
)

// Ranker scores a catalog's skills against plain language.
type Ranker struct {
	// index needs every manifest, so it is built only for plain language.
	index    func() *ranking.Index
	embedder *embedding.Client // nil if none is configured
}

// NewRanker reads nothing yet.
func NewRanker(c *catalog.Catalog) *Ranker {
	r := &Ranker{index: sync.OnceValue(func() *ranking.Index { return ranking.New(c) })}
	if e := c.Config.Embedding; e != nil {
		r.embedder = embedding.Configured(e, c.Dirs.Cache)
	}
	return r
}

// find names the skills that may fit, best first, without the network.
func (r *Ranker) find(text string) []string { return r.index().Find(text) }

// rank also asks the embedding model, if there is one, unless the line began with
// ~ or /. If that fails, it calls warn and gives the offline result.
func (r *Ranker) rank(ctx context.Context, branch router.Branch, text string, warn func(string)) router.Ranking {
	index := r.index()
	if r.embedder == nil || branch != router.BranchPrompt {
		return index.Rank(text)
	}
	similarity, err := r.embedder.Similarity(ctx, text, embedding.SkillTexts(index.Skills))
	if err != nil && ctx.Err() == nil {
		warn(fmt.Sprintf("ranking without embeddings: %v", err))
	}
	return index.RankWith(text, similarity)
}
