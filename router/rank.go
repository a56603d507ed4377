package router

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"
)

const (
	maxCandidates = 5
	maxTermsShown = 6
	// maxRequestBytes is how much of a request is ranked. People say what they
	// want first and paste the material after.
	maxRequestBytes = 8 << 10
)

// Ranking is the router's guess at the skills that a request needs.
type Ranking struct {
	// Candidates holds up to five skills, best first.
	Candidates []Candidate
	// Plausible is false when even the best may have matched by chance.
	Plausible bool
	// Confident is true when the best is also well ahead of the next. It does
	// not promise that the best is right.
	Confident bool
}

// Candidate is a skill with its score. Scores compare the candidates of one
// request; their scale may change between versions.
type Candidate struct {
	Name  string
	Score float64

	// The parts of Score. similarity comes from the name, description and examples.
	similarity, keyword, embedding, priority float64
	// terms are the request's words that add most to similarity.
	terms []string
	// keywords are the skill's keywords that the request holds.
	keywords []string
}

// Why explains the score in one line.
func (c Candidate) Why() string {
	var parts []string
	add := func(name string, value float64, matches []string) {
		if value == 0 {
			return
		}
		part := fmt.Sprintf("%s %.3f", name, value)
		if len(matches) > 0 {
			part += " (" + strings.Join(matches, ", ") + ")"
		}
		parts = append(parts, part)
	}
	add("similarity", c.similarity, c.terms)
	add("keywords", c.keyword, c.keywords)
	add("embedding", c.embedding, nil)
	add("priority", c.priority, nil)
	return strings.Join(parts, " + ")
}

// Rank scores the skills against a request in plain language. The first call
// builds the index.
func (r *Router) Rank(text string) Ranking { return r.RankWith(text, nil) }

// RankWith is Rank with a second opinion: the cosine similarity of the
// request's embedding to each skill's, by the skill's name.
func (r *Router) RankWith(text string, similarity map[string]float64) Ranking {
	x := r.index()
	text = text[:min(len(text), maxRequestBytes)]
	request := parseRequest(text)
	e := evidence{index: x, vector: x.vector(request), claims: x.keywords.match(text, tokenize(text))}
	e.similarity = x.similarities(e.vector)
	e.discountBuiltIns(request)
	e.addKeywords()
	e.addDefaultKeywords(text, request)
	e.addEmbeddings(similarity)

	var ranking Ranking
	best := e.best()
	ranking.Plausible, ranking.Confident = e.judge(best)
	for _, skill := range best {
		ranking.Candidates = append(ranking.Candidates, e.explain(skill))
	}
	return ranking
}

// evidence is what one request says about each skill. The slices of numbers are
// by skill; embedding is nil when there is nothing in it.
type evidence struct {
	*index
	vector                         []component
	claims, defaultClaims          []keywordClaim
	similarity, keyword, embedding []float32
	standout                       int  // the skill that the embeddings are sure of, or -1
	singledOut                     bool // whether they favour any
}

// addKeywords lets each further keyword add less, so that they stay below 1.
func (e *evidence) addKeywords() {
	e.keyword = make([]float32, len(e.skills))
	for _, claim := range e.claims {
		e.keyword[claim.skill] += (1 - e.keyword[claim.skill]) * float32(claim.bonus)
	}
}

func valueAt(values []float32, skill int) float64 {
	if values == nil {
		return 0
	}
	return float64(values[skill])
}

// score returns a skill's score and the part of it that is due to priority.
// Priority scales the evidence, by less than half, and so never stands in for it.
func (e *evidence) score(skill int) (score, priority float64) {
	score = valueAt(e.similarity, skill) + e.keywordPart(skill) + valueAt(e.embedding, skill)
	if score == 0 || e.skills[skill].Priority == 0 {
		return score, 0
	}
	level := float64(e.skills[skill].Priority)
	priority = score * 0.5 * level / (math.Abs(level) + 10)
	return score + priority, priority
}

// best returns the top skills. Equal scores go by name, whatever the table's order.
func (e *evidence) best() []int {
	top := make([]int, 0, maxCandidates+1)
	floor := math.SmallestNonzeroFloat64
	for skill := range e.skills {
		score, _ := e.score(skill)
		if score < floor {
			continue
		}
		place := len(top)
		for ; place > 0; place-- {
			rival := top[place-1]
			if rivalScore, _ := e.score(rival); rivalScore > score || rivalScore == score && e.skills[rival].Name < e.skills[skill].Name {
				break
			}
		}
		top = slices.Insert(top, place, skill)
		if len(top) > maxCandidates {
			top = top[:maxCandidates]
			floor, _ = e.score(top[maxCandidates-1])
		}
	}
	return top
}

func (e *evidence) explain(skill int) Candidate {
	c := Candidate{
		Name:       e.skills[skill].Name,
		similarity: valueAt(e.similarity, skill),
		keyword:    e.keywordPart(skill),
		embedding:  valueAt(e.embedding, skill),
		terms:      e.terms(skill),
	}
	c.Score, c.priority = e.score(skill)
	for _, claim := range slices.Concat(e.claims, e.defaultClaims) {
		if claim.skill == skill {
			c.keywords = append(c.keywords, claim.keyword)
		}
	}
	return c
}

func (e *evidence) terms(skill int) []string {
	var sources []string
	shares := map[string]float32{}
	for _, c := range e.vector {
		if share := c.share(skill); share > 0 {
			if !has(shares, c.source) {
				sources = append(sources, c.source)
			}
			shares[c.source] += share
		}
	}
	slices.SortStableFunc(sources, func(a, b string) int { return cmp.Compare(shares[b], shares[a]) })
	return sources[:min(len(sources), maxTermsShown)]
}
