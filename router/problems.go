package router

import (
	"fmt"
	"maps"
	"slices"
	"strings"
)

// Problem is a likely mistake in a Table. The router works in spite of it.
type Problem struct {
	// Dangling marks a route or alias that leads nowhere. Any other problem is a name
	// that something else answers to, or a keyword that skills of one priority share.
	Dangling bool
	// Subject is "route", "alias", "skill", "command" or "keyword", and Name
	// says which one, in lower case.
	Subject, Name string
	// Message is a full sentence with a remedy.
	Message string
}

// Problems lists the table's likely mistakes, in a stable order.
func (r *Router) Problems() []Problem {
	return slices.Concat(r.shadowed(), r.dangling(), r.overlaps())
}

func (r *Router) shadowed() []Problem {
	var problems []Problem
	add := func(subject, name, winner string) {
		problems = append(problems, Problem{Subject: subject, Name: name,
			Message: fmt.Sprintf("%s %q is shadowed by the %s of that name, which wins; rename one of them", subject, name, winner)})
	}
	const builtIn = "built-in command"
	for _, name := range slices.Sorted(maps.Keys(r.meta)) {
		if has(r.routes, name) {
			add("route", name, builtIn)
		}
		if has(r.aliases, name) {
			add("alias", name, builtIn)
		}
		if has(r.skills, name) {
			add("skill", name, builtIn)
		}
		if has(r.commands, name) {
			add("command", name, builtIn)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(r.routes)) {
		if has(r.meta, name) {
			continue
		}
		if has(r.aliases, name) && has(r.locked, name) {
			add("route", name, "locked alias")
		} else if has(r.aliases, name) {
			add("alias", name, "route")
		}
		if has(r.skills, name) && fold(r.routes[name]) != name {
			add("skill", name, "route")
		}
	}
	for _, name := range slices.Sorted(maps.Keys(r.aliases)) {
		hides := func(prefix string) bool {
			return r.isAlias(target{prefix: prefix, name: name}) && r.aliases[name].String() != prefix+name
		}
		if has(r.skills, name) && hides(tilde) {
			add("skill", name, "alias")
		}
		if has(r.commands, name) && hides(slash) {
			add("command", name, "locked alias")
		}
	}
	return problems
}

func (r *Router) dangling() []Problem {
	const mostSuggested = 20 // each suggestion looks at every name
	var problems []Problem
	for _, name := range slices.Sorted(maps.Keys(r.routes)) {
		if skill := r.routes[name]; !has(r.skills, fold(skill)) {
			problems = append(problems, Problem{Dangling: true, Subject: "route", Name: name,
				Message: fmt.Sprintf("route %q leads to skill %q, which is missing or disabled; add the skill or remove the route", name, skill)})
		}
	}
	for _, name := range slices.Sorted(maps.Keys(r.aliases)) {
		// Only the last alias of a chain is at fault.
		next, more := r.follow(target{name: name})
		if more || r.exact(next).Branch != BranchUnknown {
			continue
		}
		remedy := "change or remove the alias"
		if len(problems) < mostSuggested {
			if nearest := r.suggest(next); len(nearest) > 0 {
				remedy = "did you mean " + nearest[0] + "?"
			}
		}
		problems = append(problems, Problem{Dangling: true, Subject: "alias", Name: name,
			Message: fmt.Sprintf("alias %q leads to %q, which is unknown; %s", name, next, remedy)})
	}
	return problems
}

func (r *Router) overlaps() []Problem {
	type claim struct {
		keyword  string
		priority int
	}
	var order []claim
	claimants := map[claim][]string{}
	for _, skill := range r.table.Skills {
		for _, keyword := range skill.Keywords {
			c := claim{strings.TrimSpace(fold(keyword)), skill.Priority}
			names := claimants[c]
			if skill.Hidden || len(names) > 0 && names[len(names)-1] == skill.Name {
				continue
			}
			claimants[c] = append(names, skill.Name)
			if len(names) == 1 {
				order = append(order, c)
			}
		}
	}
	var problems []Problem
	for _, c := range order {
		problems = append(problems, Problem{Subject: "keyword", Name: c.keyword,
			Message: fmt.Sprintf("keyword %q is shared by %s at the same priority; keep it on one, or raise a priority",
				c.keyword, strings.Join(claimants[c], ", "))})
	}
	return problems
}
