package rights

import (
	"slices"
	"strings"
)

// Beyond returns the rules of g that, in some workspace, name a thing which old
// does not. Its Deny likewise holds what only g denies. A rule that is too
// intricate to compare is returned.
func (g Grant) Beyond(old Grant) Grant {
	oldEnv, steps := envSet(old.Env...), newBudget()
	return Grant{
		Read:  pathsBeyond(g.Read, old.Read, old.Write),
		Write: pathsBeyond(g.Write, old.Write),
		Deny:  pathsBeyond(g.Deny, old.Deny),
		Env:   keep(g.Env, func(pattern string) bool { return steps.exists(oldEnv, everyVariable(), envSet(pattern)) }),
		HTTP:  httpBeyond(g.HTTP, old.HTTP),
		Exec:  execBeyond(g.Exec, old),
	}
}

// anchored returns where a pattern starts, which is "/", "" or some "../", and its globs from there.
func anchored(pattern string) (anchor string, globs []glob) {
	for strings.HasPrefix(pattern, "../") {
		anchor, pattern = anchor+"../", pattern[len("../"):]
	}
	if anchor == "" && isAbsolute(pattern) {
		anchor = "/"
	}
	if pattern == "" && anchor != "" || strings.HasSuffix(pattern, "/") {
		pattern += "**"
	}
	globs, _ = parseGlobs(pattern) // a pattern that is not valid names nothing
	return anchor, globs
}

// anchoredSets sorts patterns by where they start. One that begins with ** is
// also listed under "**", as in a request or a deny it reaches everywhere.
func anchoredSets(rules []PathRule) map[string]patternSet {
	sets := map[string]patternSet{}
	for _, rule := range rules {
		anchor, globs := anchored(rule.Pattern)
		for _, g := range globs {
			set := g.set()
			sets[anchor] = append(sets[anchor], set...)
			if anchor == "" && len(g) > 0 && g[0].kind == anyParts {
				sets["**"] = append(sets["**"], set...)
			}
		}
	}
	return sets
}

func pathsBeyond(rules []PathRule, old ...[]PathRule) []PathRule {
	oldRules := slices.Concat(old...)
	oldSets, steps := anchoredSets(oldRules), newBudget()
	return keep(rules, func(rule PathRule) bool {
		if slices.ContainsFunc(oldRules, func(o PathRule) bool { return o.Pattern == rule.Pattern }) {
			return false
		}
		for anchor, set := range anchoredSets([]PathRule{rule}) {
			if steps.exists(oldSets[anchor], everyPath(), set) {
				return true
			}
		}
		return false
	})
}

// httpBeyond leaves each rule only the methods that are new.
func httpBeyond(rules, old []HTTPRule) (more []HTTPRule) {
	oldSet, steps := httpSet(old...), newBudget()
	for _, rule := range rules {
		address, private := rule.privateAddress()
		rule.Methods = keep(rule.methods(), func(method string) bool {
			set := httpSet(HTTPRule{Pattern: rule.Pattern, Methods: []string{method}})
			return steps.exists(oldSet, everyRequest(), set) || private && exists(namingSet(old, address), everyRequest(), set)
		})
		if len(rule.Methods) > 0 {
			more = append(more, rule)
		}
	}
	return more
}

// execBeyond compares each rule, for the commands that it is the first to match,
// with the old rules that were.
func execBeyond(rules []ExecRule, old Grant) (more []ExecRule) {
	oldSets, steps := execSets(old.Exec), newBudget()
	var earlier patternSet
	for _, rule := range rules {
		all := []patternSet{everyCommand(), execSet(rule)}
		isMore := steps.exists(slices.Concat(earlier, slices.Concat(oldSets...)), all...)
		steps.firstMatches(oldSets, earlier, all, func(i int, _ patternSet, _ []patternSet) {
			isMore = isMore || rule.givesMore(old.Exec[i], old)
		})
		if isMore {
			more = append(more, rule)
		}
		earlier = append(earlier, all[1]...)
	}
	return more
}

// givesMore compares rule with other, which is a rule of g.
func (rule ExecRule) givesMore(other ExecRule, g Grant) bool {
	newPort := slices.ContainsFunc(rule.Listen, func(port int) bool { return !slices.Contains(other.Listen, port) })
	if !other.Network && (rule.Network || newPort || httpBeyond(rule.HTTP, other.HTTP) != nil) {
		return true
	}
	return rule.Git && !other.Git || pathsBeyond(rule.Write, other.Write) != nil ||
		pathsBeyond(rule.Read, other.Read, other.Write, g.Read, g.Write) != nil
}
