package router

import (
	"cmp"
	"iter"
	"maps"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/agext/levenshtein"
)

const maxSuggestions = 3

// suggest returns the working names nearest to typed, under either prefix.
func (r *Router) suggest(typed target) []string {
	if typed.name == "" || len(typed.name) > maxNameBytes {
		return nil
	}
	type near struct {
		target
		cost int
	}
	var found []near
	want := []rune(typed.name)
	consider := func(prefix string, names iter.Seq[string]) {
		for name := range names {
			cost, ok := distance(typed.name, want, name)
			if !ok {
				continue
			}
			// An edit outweighs a change of prefix.
			cost *= 2
			if prefix != typed.prefix {
				cost++
			}
			found = append(found, near{target{prefix: prefix, name: name}, cost})
		}
	}
	consider(typed.prefix, maps.Keys(r.meta))
	consider(slash, maps.Keys(r.commands))
	consider(tilde, maps.Keys(r.routes))
	consider(tilde, maps.Keys(r.aliases))
	consider(tilde, maps.Keys(r.skills))
	slices.SortFunc(found, func(a, b near) int {
		return cmp.Or(a.cost-b.cost, len(a.name)-len(b.name), cmp.Compare(a.name, b.name))
	})

	var suggestions []string
	best := 0
	for _, candidate := range found {
		if len(suggestions) == 0 {
			best = candidate.cost
		}
		if len(suggestions) == maxSuggestions || candidate.cost > best+1 {
			break
		}
		decision, _ := r.resolve(candidate.target)
		if decision.Branch != BranchUnknown && !slices.Contains(suggestions, candidate.String()) {
			suggestions = append(suggestions, candidate.String())
		}
	}
	return suggestions
}

// distance counts the edits from typed to name, and says whether they are few
// enough. Two swapped letters are one edit; so is an unfinished name, or one
// without its group, such as "commit" for "git:commit".
func distance(typed string, want []rune, name string) (int, bool) {
	if name == typed {
		return 0, true
	}
	last := name[strings.LastIndexAny(name, ".:")+1:]
	if len(typed) > 1 && (strings.HasPrefix(name, typed) || strings.HasPrefix(last, typed)) {
		return 1, true
	}
	allowed := min((len(want)+1)/3, 3)
	if gap := utf8.RuneCountInString(name) - len(want); gap > allowed || -gap > allowed {
		return 0, false
	}
	have := []rune(name)
	edits, before, after := levenshtein.Calculate(want, have, 0, 1, 1, 1)
	if edits == 2 && len(have) == len(want) && before+2+after == len(want) &&
		want[before] == have[before+1] && want[before+1] == have[before] {
		edits = 1
	}
	return edits, edits <= allowed
}
