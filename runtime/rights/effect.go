package rights

import (
	"slices"
	"strings"
)

// InEffect sums the rights up for people. whole holds rules, from the grant,
// the request or a ceiling, that are allowed whole but for denies. Where patterns
// only cross, that leaves something out: part holds the grant's rules for it.
func (r *Rights) InEffect() (whole, part Grant) {
	all := r.everyRule()
	whole.Write, part.Write = summarize(withCrossings(all.Write), r.Grant.Write, r.pathExtents(Write))
	whole.Read, part.Read = summarize(withCrossings(all.Read), r.Grant.Read, r.pathExtents(Read))
	whole.Env, part.Env = summarize(all.Env, r.Grant.Env, r.envExtent)
	whole.HTTP, part.HTTP = summarize(r.withGrantedMethods(all.HTTP), r.Grant.HTTP, r.httpExtent)
	whole.Deny = r.Grant.Deny
	for _, command := range r.Commands() {
		if rule, isWhole := command.inEffect(); isWhole {
			whole.Exec = append(whole.Exec, rule)
		} else {
			part.Exec = append(part.Exec, rule)
		}
	}
	return whole, part
}

func (r *Rights) everyRule() (all Grant) {
	add := func(g Grant) {
		all.Read = append(all.Read, g.Read...)
		all.Write = append(all.Write, g.Write...)
		all.Env = append(all.Env, g.Env...)
		all.HTTP = append(all.HTTP, g.HTTP...)
	}
	add(r.Grant)
	for _, c := range r.Ceilings {
		add(c.Grant)
	}
	if r.Request != nil {
		add(*r.Request)
	}
	return all
}

func summarize[Rule any](candidates, granted []Rule, extentOf func(Rule) extent) (whole, part []Rule) {
	var listed patternSet
	for _, rule := range candidates {
		if e := extentOf(rule); e.whole() && e.some(listed) {
			whole = append(whole, rule)
			listed = append(listed, e.rule...)
		}
	}
	return whole, keep(granted, func(rule Rule) bool { return extentOf(rule).some(listed) })
}

// withCrossings adds src/**/*.go to src/** and **/*.go.
func withCrossings(rules []PathRule) []PathRule {
	const most = 256
	var crossings []PathRule
	for _, rule := range rules {
		folder, isTree := strings.CutSuffix(rule.Pattern, "/**")
		for _, other := range rules {
			if isTree && strings.HasPrefix(other.Pattern, "**/") && len(crossings) < most {
				crossings = append(crossings, PathRule{Pattern: folder + "/" + other.Pattern})
			}
		}
	}
	return slices.Concat(rules, crossings)
}

// withGrantedMethods gives each rule those of the methods named anywhere that
// are allowed for all of its pattern.
func (r *Rights) withGrantedMethods(rules []HTTPRule) []HTTPRule {
	var named []string
	for _, rule := range rules {
		for _, method := range rule.methods() {
			if !slices.Contains(named, method) {
				named = append(named, method)
			}
		}
	}
	for i, rule := range rules {
		rules[i].Methods = append([]string{}, keep(named, func(method string) bool {
			return rule.allowsMethod(method) && r.httpExtent(HTTPRule{Pattern: rule.Pattern, Methods: []string{method}}).whole()
		})...)
	}
	return rules
}

// inEffect gives the command's rights as one rule, under the narrowest of its
// patterns. If they only cross, it has the grant's, and is not whole.
func (c *Command) inEffect() (rule ExecRule, isWhole bool) {
	rule = ExecRule{Pattern: c.rules.granted.Pattern, Network: c.Network, Git: c.Git, Listen: c.Listen()}
	whole, part := c.Files.InEffect()
	rule.Read, rule.Write = slices.Concat(whole.Read, part.Read), slices.Concat(whole.Write, part.Write)
	whole, part = c.web().InEffect()
	rule.HTTP = slices.Concat(whole.HTTP, part.HTTP)

	matched := keep(append([]*ExecRule{c.rules.granted, c.rules.requested}, c.rules.ceilings...), func(rule *ExecRule) bool { return rule != nil })
	for _, inner := range matched {
		if !slices.ContainsFunc(matched, func(outer *ExecRule) bool { return exists(execSet(*outer), everyCommand(), execSet(*inner)) }) {
			rule.Pattern = inner.Pattern
			return rule, true
		}
	}
	return rule, false
}
