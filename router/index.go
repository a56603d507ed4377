package router

import (
	"math"
	"slices"
)

// The parameters of the similarity. docs/routing.md says how they were chosen.
const (
	// How much one occurrence counts in each part of a skill.
	nameWeight        = 1.5
	descriptionWeight = 1.0
	exampleWeight     = 0.5

	fillerWeight  = 0.5
	operandWeight = 0.3
	rarityPower   = 1.3
	// lengthPenalty is 1 for a plain cosine, which is too hard on a skill that
	// is described at length. Above 0, the specific skill beats the general one.
	lengthPenalty = 0.8
)

var kindWeight = [...]float64{wordStem: 1, fragment: 0.15, character: 0.5, characterPair: 0.7, meaning: 0.5}

// index holds each rankable skill as a sparse vector, stored by term so that a
// request touches only the skills that share a term with it.
type index struct {
	skills     []Skill
	ids        map[term]int32
	postings   [][]posting // by term id, each in order of skill
	importance []float64   // by term id

	keywords, defaultKeywords keywordIndex
}

type posting struct {
	skill  int32
	weight float32
}

func newIndex(all []Skill) *index {
	x := &index{ids: map[term]int32{}}
	seen := make(map[string]bool, len(all))
	for _, skill := range all {
		name := fold(skill.Name)
		if !skill.Hidden && !seen[name] {
			x.skills = append(x.skills, skill)
		}
		seen[name] = true
	}
	x.countTerms()
	x.weighTerms()
	x.keywords = newKeywordIndex(x.skills, func(s Skill) []string { return s.Keywords })
	x.defaultKeywords = newKeywordIndex(x.skills, func(s Skill) []string { return s.DefaultKeywords })
	return x
}

// countTerms fills the postings with weighted numbers of occurrences.
func (x *index) countTerms() {
	bySpelling := map[string][]int32{} // stemming is slow, and most words recur
	add := func(skill int32, text string, weight float32) {
		for _, t := range tokenize(text) {
			ids, ok := bySpelling[t.spelling()]
			if !ok {
				ids = x.intern(t.terms())
				bySpelling[t.spelling()] = ids
			}
			for _, id := range ids {
				if list := x.postings[id]; len(list) > 0 && list[len(list)-1].skill == skill {
					list[len(list)-1].weight += weight
				} else {
					x.postings[id] = append(list, posting{skill, weight})
				}
			}
		}
	}
	for i, skill := range x.skills {
		add(int32(i), skill.Name, nameWeight)
		add(int32(i), skill.Description, descriptionWeight)
		for _, example := range skill.Examples {
			add(int32(i), example, exampleWeight)
		}
	}
}

func (x *index) intern(terms []term) []int32 {
	ids := make([]int32, len(terms))
	for i, t := range terms {
		id, ok := x.ids[t]
		if !ok {
			id = int32(len(x.postings))
			x.ids[t], x.postings = id, append(x.postings, nil)
		}
		ids[i] = id
	}
	return ids
}

// weighTerms turns the counts into the components of vectors of about unit length.
func (x *index) weighTerms() {
	x.importance = make([]float64, len(x.postings))
	for t, id := range x.ids {
		var total, most float32
		for i, p := range x.postings[id] {
			damped := float32(math.Log1p(2 * float64(p.weight)))
			x.postings[id][i].weight, total, most = damped, total+damped, max(most, damped)
		}
		// A skill that mentions the term in passing counts as part of a holder.
		x.importance[id] = x.importanceOf(t, float64(total/most))
	}
	lengths := make([]float64, len(x.skills))
	for id, list := range x.postings {
		for i, p := range list {
			weight := x.importance[id] * float64(p.weight)
			list[i].weight = float32(weight)
			lengths[p.skill] += weight * weight
		}
	}
	average := 0.0
	for i, squares := range lengths {
		lengths[i] = math.Sqrt(squares)
		average += lengths[i] / float64(len(lengths))
	}
	for i, length := range lengths {
		lengths[i] = math.Pow(length, lengthPenalty) * math.Pow(average, 1-lengthPenalty)
	}
	for _, list := range x.postings {
		for i, p := range list {
			list[i].weight /= float32(lengths[p.skill])
		}
	}
}

// importanceOf weighs a term by its kind and by how few skills hold it. It is a
// square root because both vectors of a product carry it.
func (x *index) importanceOf(t term, holders float64) float64 {
	weight := kindWeight[t.kind] * math.Pow(math.Log((float64(len(x.skills))+1)/(holders+0.5)), rarityPower)
	if t.isFiller() {
		weight *= fillerWeight
	}
	return math.Sqrt(weight)
}

// A component is one term of a request's vector.
type component struct {
	term
	// source is the part of the request that gave the term.
	source   string
	weight   float32
	postings []posting
}

// vector returns a request's components. Terms that no skill holds count
// towards its length, so a request about something else scores low everywhere.
func (x *index) vector(r request) []component {
	tokens := slices.Concat(r.words, r.operands)
	components := make([]component, 0, 4*len(tokens))
	seen := make(map[term]bool, 4*len(tokens))
	squares := 0.0
	for place, token := range tokens {
		for _, t := range token.terms() {
			if seen[t] {
				continue
			}
			seen[t] = true
			c := component{term: t, source: token.text}
			if token.pair != "" && t.kind != character {
				c.source = token.pair
			}
			var weight float64
			if id, ok := x.ids[t]; ok {
				c.postings, weight = x.postings[id], x.importance[id]
			} else {
				weight = x.importanceOf(t, 1)
			}
			if place >= len(r.words) {
				weight *= operandWeight
			}
			squares += weight * weight
			c.weight = float32(weight)
			if c.postings != nil {
				components = append(components, c)
			}
		}
	}
	for i := range components {
		components[i].weight /= float32(math.Sqrt(squares))
	}
	return components
}

// similarities returns the product of a request's vector with each skill's.
func (x *index) similarities(vector []component) []float32 {
	products := make([]float32, len(x.skills))
	for _, c := range vector {
		for _, p := range c.postings {
			products[p.skill] += c.weight * p.weight
		}
	}
	return products
}

// share returns what the component adds to one skill's similarity.
func (c component) share(skill int) float32 {
	i, ok := slices.BinarySearchFunc(c.postings, skill, func(p posting, skill int) int { return int(p.skill) - skill })
	if !ok {
		return 0
	}
	return c.weight * c.postings[i].weight
}
