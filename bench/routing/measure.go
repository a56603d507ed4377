package main

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"math"
	"os"
	"path/filepath"
	"slices"

	"cordon/internal/catalog"
	"cordon/internal/catalog/ranking"
	"cordon/internal/model/embedding"
	"cordon/internal/skill/registry"
	"cordon/router"
)

// A request that expects nothing is one that no skill fits.
type request struct {
	Input  string
	Expect []string
}

// result is for one way of ranking. withoutSkills has the set's requests, but only the built-in skills.
type result struct {
	name                                string
	set, everyday, noFit, withoutSkills tally
}

// A ranking is right when an expected skill comes first.
type tally struct{ gain, right, builtInFirst, confident, rightIfConfident mean }

func (o options) measure(ctx context.Context, skills []router.Skill, requests, everyday []request) ([]result, error) {
	home, err := os.MkdirTemp("", "routing")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(home)
	c, err := o.install(filepath.Join(home, "with"), skills)
	if err != nil {
		return nil, err
	}
	bare, err := o.install(filepath.Join(home, "without"), nil)
	if err != nil {
		return nil, err
	}
	index, bareIndex := ranking.New(c), ranking.New(bare)
	texts := embedding.SkillTexts(index.Skills)
	results := []result{{name: "words"}}
	var embedder *embedding.Client
	if c.Config.Embedding != nil {
		embedder = embedding.Configured(c.Config.Embedding, o.cache)
		results = append(results, result{name: "fused"}, result{name: "embedding"})
	}
	for i, request := range slices.Concat(requests, everyday) {
		var cosines map[string]float64
		if embedder != nil {
			if cosines, err = embedder.Similarity(ctx, request.Input, texts); err != nil {
				return nil, err
			}
		}
		for way := range results {
			r := &results[way]
			switch ranked := rank(r.name, index, request.Input, cosines); {
			case len(request.Expect) == 0:
				r.noFit.add(c, ranked, nil)
			case i >= len(requests):
				r.everyday.add(c, ranked, request.Expect)
			default:
				r.set.add(c, ranked, request.Expect)
				r.withoutSkills.add(bare, rank(r.name, bareIndex, request.Input, cosines), nil)
			}
		}
	}
	return results, nil
}

func rank(way string, index *ranking.Index, input string, cosines map[string]float64) router.Ranking {
	switch way {
	case "words":
		return index.Rank(input)
	case "fused":
		return index.RankWith(input, cosines)
	}
	names := slices.SortedFunc(maps.Keys(cosines), func(a, b string) int { return cmp.Or(cmp.Compare(cosines[b], cosines[a]), cmp.Compare(a, b)) })
	var ranked router.Ranking
	for _, name := range names[:min(len(names), 5)] {
		ranked.Candidates = append(ranked.Candidates, router.Candidate{Name: name})
	}
	return ranked
}

func (t *tally) add(c *catalog.Catalog, ranked router.Ranking, expect []string) {
	var first *registry.Skill
	if len(ranked.Candidates) > 0 {
		first = c.Skills.Get(ranked.Candidates[0].Name)
	}
	right := first != nil && slices.Contains(expect, first.Name)
	t.right.addIf(right)
	t.builtInFirst.addIf(first != nil && first.Source == registry.BuiltIn)
	t.confident.addIf(ranked.Confident)
	if ranked.Confident {
		t.rightIfConfident.addIf(right)
	}
	if len(expect) > 0 {
		t.gain.add(nDCG(ranked.Candidates, expect))
	}
}

// nDCG is the normalised discounted cumulative gain of the first five candidates.
func nDCG(candidates []router.Candidate, expect []string) float64 {
	var gain, ideal float64
	for place := range 5 {
		discount := 1 / math.Log2(float64(place+2))
		if place < len(candidates) && slices.Contains(expect, candidates[place].Name) {
			gain += discount
		}
		if place < len(expect) {
			ideal += discount
		}
	}
	return gain / ideal
}

type mean struct{ sum, count float64 }

func (m *mean) add(value float64) { m.sum, m.count = m.sum+value, m.count+1 }

func (m *mean) addIf(holds bool) {
	m.count++
	if holds {
		m.sum++
	}
}

func (m mean) String() string {
	if m.count == 0 {
		return "-"
	}
	return fmt.Sprintf("%.3f", m.sum/m.count)
}
