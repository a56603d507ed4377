package router

import (
	"math"
	"slices"
)

const (
	// embeddingWeight is the best embedding's part of a score, relative to the
	// best similarity, which counts as at least minEmbeddingScale.
	embeddingWeight   = 2.5
	minEmbeddingScale = 0.2
	// Beside embeddings, a default keyword counts this much more. One that someone chose keeps its whole share.
	fusedDefaultFactor = 2

	// The embeddings single a skill out when its cosine is this far above the
	// others' average. That is enough for confidence only if it is also this high.
	standoutLead    = 0.2
	confidentCosine = 0.5
)

// addEmbeddings fuses cosines in. Each model has its own range, so only a
// skill's place between the average and the best counts.
func (e *evidence) addEmbeddings(cosines map[string]float64) {
	e.standout = -1
	if len(cosines) == 0 {
		return
	}
	values := make([]float64, len(e.skills))
	best, known, sum := -1, 0, 0.0
	for i, skill := range e.skills {
		cosine, ok := cosines[skill.Name]
		if !ok || math.IsNaN(cosine) || math.IsInf(cosine, 0) {
			values[i] = math.Inf(-1)
			continue
		}
		values[i], known, sum = cosine, known+1, sum+cosine
		if best < 0 || cosine > values[best] {
			best = i
		}
	}
	if best < 0 {
		return
	}
	others := (sum - values[best]) / float64(max(known-1, 1))
	lead := values[best] - others
	if lead < 1e-6 {
		return // all alike but for rounding
	}
	e.singledOut = lead >= standoutLead
	if e.singledOut && values[best] >= confidentCosine {
		e.standout = best
	}
	scale := embeddingWeight * max(float64(slices.Max(e.similarity)), minEmbeddingScale)
	e.embedding = make([]float32, len(e.skills))
	for i, cosine := range values {
		e.embedding[i] = float32(scale * max(cosine-others, 0) / lead)
	}
}

// keywordPart grows when embeddings widen the scores, so that they do not drown a keyword.
func (e *evidence) keywordPart(skill int) float64 {
	part := float64(e.keyword[skill])
	switch {
	case e.embedding == nil || part == 0:
		return part
	case e.hasKeyword(skill):
		return part * (1 + embeddingWeight)
	}
	return part * fusedDefaultFactor
}
