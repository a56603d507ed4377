package router

import "slices"

// The similarity of a match by more than chance, if one word matches, and if several do.
const (
	matchOnOneWord = 0.3
	matchOnWords   = 0.12
)

// What default keywords must add, to count on their own.
const (
	plausibleOnDefaults = 0.05
	confidentOnDefaults = 0.12
)

// How far the best score must be above the next. Embeddings widen every gap.
const (
	confidentLead      = 0.1
	confidentFusedLead = 0.2
)

// judge says whether the first of the best skills matches by more than chance, and is also likely to be right.
func (e *evidence) judge(best []int) (plausible, confident bool) {
	if len(best) == 0 {
		return false, false
	}
	first := best[0]
	if !e.hasKeyword(first) && e.keyword[first] < confidentOnDefaults && !e.wordsConvince(first) && first != e.standout {
		return e.keyword[first] >= plausibleOnDefaults || e.singledOut, false
	}
	if len(best) == 1 || e.hasKeyword(first) && !e.hasKeyword(best[1]) {
		return true, true
	}
	score, _ := e.score(first)
	next, _ := e.score(best[1])
	if e.embedding != nil {
		return true, score-next >= confidentFusedLead
	}
	return true, score-next >= confidentLead
}

// hasKeyword reports whether the request holds a keyword that someone chose for the skill.
func (e *evidence) hasKeyword(skill int) bool {
	return slices.ContainsFunc(e.claims, func(c keywordClaim) bool { return c.skill == skill })
}

// wordsConvince wants whole words: fragments and single characters match anything.
func (e *evidence) wordsConvince(skill int) bool {
	sources := map[string]bool{}
	for _, c := range e.vector {
		if c.isWord() && c.share(skill) > 0 {
			sources[c.source] = true
		}
	}
	words := len(sources)
	return words == 1 && e.similarity[skill] >= matchOnOneWord || words > 1 && e.similarity[skill] >= matchOnWords
}
