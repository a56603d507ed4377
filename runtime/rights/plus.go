package rights

import "slices"

// Plus returns g with the rules of more. An exec rule of more that names one
// exact command adds to what g gives that command, and to no other's.
func (g Grant) Plus(more Grant) Grant {
	g.Read = slices.Concat(g.Read, more.Read)
	g.Write = slices.Concat(g.Write, more.Write)
	g.Deny = slices.Concat(g.Deny, more.Deny)
	g.Env = slices.Concat(g.Env, more.Env)
	g.HTTP = slices.Concat(g.HTTP, more.HTTP)
	for _, added := range more.Exec {
		var earlier *ExecRule
		if argv := ExactCommand(added.Pattern); argv != nil {
			earlier = findExecRule(g, argv)
		}
		if earlier == nil {
			g.Exec = append(slices.Clip(g.Exec), added)
		} else { // the first rule that matches decides
			g.Exec = append([]ExecRule{earlier.plus(added)}, g.Exec...)
		}
	}
	return g
}

func (rule ExecRule) plus(more ExecRule) ExecRule {
	rule.Pattern, rule.Origin = more.Pattern, more.Origin
	rule.Read = slices.Concat(rule.Read, more.Read)
	rule.Write = slices.Concat(rule.Write, more.Write)
	rule.HTTP = slices.Concat(rule.HTTP, more.HTTP)
	rule.Listen = slices.Concat(rule.Listen, more.Listen)
	rule.Network = rule.Network || more.Network
	rule.Git = rule.Git || more.Git
	return rule
}

// ExactCommand undoes [CommandLine]. It returns nil for a pattern that is not one of its results.
func ExactCommand(pattern string) (argv []string) {
	words, err := parseWords(pattern)
	for _, word := range words {
		argv = append(argv, word.text)
	}
	if err != nil || CommandLine(argv) != pattern {
		return nil
	}
	return argv
}
