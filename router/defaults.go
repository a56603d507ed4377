package router

import (
	"math"
	"slices"
	"sync"
)

// What a default keyword adds to a score. docs/routing.md says how these were chosen.
const (
	defaultBonus = 0.35
	// The bonus is multiplied by these: for a word that fits any job, and for a phrase.
	generalFactor = 0.5
	phraseFactor  = 1.4
	// And by these: if the request names a file or a URL, if it says nothing of files,
	// code or commands, and if it holds a keyword that someone chose.
	operandFactor   = 1.5
	elsewhereFactor = 0.2
	overruledFactor = 0.25

	// A built-in skill's similarity is multiplied by this, if the request says nothing of files, code or commands.
	elsewhereSimilarity = 0.5

	// In a request of more words than this, one keyword tells less and less.
	shortRequest = 5

	// The bonus falls at this rate as another skill matches better, and better than by chance.
	yieldRate        = 2
	chanceSimilarity = 0.2
)

var generalStems = sync.OnceValue(func() map[string]bool {
	return stemsOf(`list display view print find start add set put say file server test import call dump drop 写 找 显示 查看 列出 内容 文件`)
})

// discountBuiltIns keeps the skills that work on the workspace from matching a request about
// something else by their everyday words: "compare the prices of different phones".
func (e *evidence) discountBuiltIns(r request) {
	if r.aboutWorkspace || len(r.operands) > 0 {
		return
	}
	for i, skill := range e.skills {
		if len(skill.DefaultKeywords) > 0 && len(skill.Keywords) == 0 {
			e.similarity[i] *= elsewhereSimilarity
		}
	}
}

// addDefaultKeywords counts each for what it tells: "find" is much in "find TODO in
// main.go", and next to nothing in "find a hotel in Tokyo".
func (e *evidence) addDefaultKeywords(text string, r request) {
	claims := e.defaultKeywords.match(text, r.words)
	if len(claims) == 0 {
		return
	}
	// In "list the links", the verb only frames the request.
	if telling := slices.DeleteFunc(slices.Clone(claims), keywordClaim.isGeneral); len(telling) > 0 {
		claims = telling
	}
	weight := math.Pow(shortRequest/max(r.length(), shortRequest), 2)
	if len(r.operands) > 0 {
		weight *= operandFactor
	} else if !r.aboutWorkspace {
		weight *= elsewhereFactor
	}
	if len(e.claims) > 0 {
		weight *= overruledFactor
	}
	bonuses := map[int]float64{}
	for _, claim := range claims {
		bonuses[claim.skill] += (1 - bonuses[claim.skill]) * defaultBonus * specificity(claim.words)
	}
	rival := e.bestWithoutDefaults()
	for skill, bonus := range bonuses {
		behind := max(rival-max(float64(e.similarity[skill]), chanceSimilarity), 0)
		e.keyword[skill] += float32(bonus * weight * max(1-yieldRate*behind, 0))
	}
	e.defaultClaims = claims
}

func (c keywordClaim) isGeneral() bool { return specificity(c.words) == generalFactor }

func specificity(keyword []token) float64 {
	telling := 0
	for _, word := range keyword {
		if slices.ContainsFunc(word.terms(), term.isWord) && !generalStems()[stem(word.spelling())] {
			telling++
		}
	}
	switch telling {
	case 0:
		return generalFactor
	case 1:
		return 1
	}
	return phraseFactor
}

// bestWithoutDefaults is the highest similarity among the skills that have no default keywords.
func (e *evidence) bestWithoutDefaults() float64 {
	var best float32
	for skill, similarity := range e.similarity {
		if similarity > best && len(e.skills[skill].DefaultKeywords) == 0 {
			best = similarity
		}
	}
	return float64(best)
}
