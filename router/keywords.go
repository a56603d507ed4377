package router

import (
	"math"
	"slices"
	"strings"
)

// What one keyword adds to a score. A phrase is more specific than a word.
const (
	wordBonus   = 0.25
	phraseBonus = 0.4
)

// maxKeywordTokens bounds the work at each word of a request.
const maxKeywordTokens = 16

// keywordIndex is a trie over the stems of the keywords' words.
type keywordIndex struct {
	next   map[string]*keywordIndex
	claims []keywordClaim
}

// A keywordClaim is one skill's keyword.
type keywordClaim struct {
	skill   int
	keyword string
	// literal is set when the words do not say it all, as in "c++" or ".env".
	literal string
	bonus   float64
	words   []token
}

func newKeywordIndex(skills []Skill, keywordsOf func(Skill) []string) keywordIndex {
	var root keywordIndex
	var ends []*keywordIndex
	for i, skill := range skills {
		for _, keyword := range keywordsOf(skill) {
			tokens := tokenize(keyword)
			if len(tokens) == 0 || len(tokens) > maxKeywordTokens {
				continue
			}
			end, claim := root.insert(tokens), newClaim(i, keyword, tokens)
			if n := len(end.claims); n == 0 {
				ends = append(ends, end)
			} else if last := end.claims[n-1]; last.skill == i && last.literal == claim.literal {
				continue
			}
			end.claims = append(end.claims, claim)
		}
	}
	for _, end := range ends {
		end.shareOut(skills)
	}
	return root
}

func newClaim(skill int, keyword string, tokens []token) keywordClaim {
	claim := keywordClaim{skill: skill, keyword: keyword, bonus: wordBonus, words: tokens}
	// Most Chinese words have two characters.
	if len(tokens) > 2 || len(tokens) == 2 && tokens[1].pair == "" {
		claim.bonus = phraseBonus
	}
	if folded := strings.TrimSpace(fold(keyword)); strings.ContainsAny(folded, "+#.*$@/") {
		claim.literal = folded
	}
	return claim
}

func (k *keywordIndex) insert(tokens []token) *keywordIndex {
	for _, t := range tokens {
		key := stem(t.text)
		if k.next == nil {
			k.next = map[string]*keywordIndex{}
		}
		if k.next[key] == nil {
			k.next[key] = &keywordIndex{}
		}
		k = k.next[key]
	}
	return k
}

// shareOut weakens a keyword for being common, and more for the skills that
// claim it below the highest priority.
func (k *keywordIndex) shareOut(skills []Skill) {
	highest := math.MinInt
	for _, claim := range k.claims {
		highest = max(highest, skills[claim.skill].Priority)
	}
	for i, claim := range k.claims {
		if skills[claim.skill].Priority < highest {
			claim.bonus /= 2
		}
		k.claims[i].bonus = claim.bonus / math.Sqrt(max(float64(len(k.claims))/2, 1))
	}
}

// match returns the keywords that a request holds as whole words. One that lies
// inside a longer match does not count, so "git log" comes before "log".
func (k *keywordIndex) match(request string, tokens []token) []keywordClaim {
	if k.next == nil {
		return nil
	}
	stems := make([]string, len(tokens))
	for i, t := range tokens {
		stems[i] = stem(t.text)
	}
	request = fold(request)
	holds := func(c keywordClaim) bool { return strings.Contains(request, c.literal) }
	var found []*keywordIndex
	covered := 0
	for start := range stems {
		var longest *keywordIndex
		for at, end := k, start; end < len(stems); end++ {
			at = at.next[stems[end]]
			if at == nil {
				break
			}
			if end >= covered && slices.ContainsFunc(at.claims, holds) {
				longest, covered = at, end+1
			}
		}
		if longest != nil && !slices.Contains(found, longest) {
			found = append(found, longest)
		}
	}
	var claims []keywordClaim
	for _, end := range found {
		claims = append(claims, end.claims...)
	}
	return slices.DeleteFunc(claims, func(c keywordClaim) bool { return !holds(c) })
}
