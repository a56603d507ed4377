package inspect

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"cordon/internal/catalog/grants"
	"cordon/internal/skill/registry"
	"cordon/runtime/rights"
)

// These compare sets of patterns, for warnings and summaries: they decide no right.

// ungranted lists the wishes of which nothing is allowed. A grant that is only
// narrower is what people are meant to write.
func ungranted(r *rights.Rights, request rights.Grant) []string {
	var wishes []string
	note := func(allowed bool, kind rights.Kind, pattern string) {
		if !allowed {
			wishes = append(wishes, fmt.Sprintf("%s %q", kind, pattern))
		}
	}
	for _, rule := range request.Read {
		base := patternBase(rule.Pattern)
		note(r.Read(base).Allowed || r.List(base).Allowed, rights.Read, rule.Pattern)
	}
	for _, rule := range request.Write {
		base := patternBase(rule.Pattern)
		note(r.Write(base).Allowed || r.MakeFolder(base).Allowed, rights.Write, rule.Pattern)
	}
	for _, rule := range request.HTTP {
		note(anyRequest(narrowed(r, rights.Grant{HTTP: []rights.HTTPRule{rule}})), rights.HTTP, rule.Pattern)
	}
	for _, rule := range request.Exec {
		note(len(commands(narrowed(r, rights.Grant{Exec: []rights.ExecRule{rule}}))) > 0, rights.Exec, rule.Pattern)
	}
	for _, name := range request.Env {
		note(r.Env(sample(name)).Allowed, rights.Env, name)
	}
	return wishes
}

func patternBase(pattern string) string {
	if rights.Literal(pattern) == pattern {
		return pattern
	}
	base, _ := doublestar.SplitPattern(pattern)
	return base
}

func narrowed(r *rights.Rights, request rights.Grant) *rights.Rights {
	return &rights.Rights{Workspace: r.Workspace, Grant: r.Grant, Ceilings: r.Ceilings, Request: &request}
}

// reach says whether some file can be read, and whether something can be sent.
func reach(r *rights.Rights) (reads, sends bool) {
	canRead := func(r *rights.Rights) bool {
		return slices.ContainsFunc(r.Roots(rights.Read), func(root string) bool { return r.Read(root).Allowed || r.List(root).Allowed })
	}
	reads, sends = canRead(r), anyRequest(r)
	for _, command := range commands(r) {
		reads, sends = reads || canRead(command.Files), sends || command.Network
	}
	return reads, sends
}

// sample makes up something that a pattern matches. Two sets of patterns are
// taken to overlap if a sample of either passes both.
func sample(pattern string) string {
	pattern = regexp.MustCompile(`\{([^,{}]*)[^{}]*\}|\[([^!^])[^\]]*\]`).ReplaceAllString(pattern, "$1$2") // the first alternative
	return strings.NewReplacer(":*", "", "**", "x", "*", "x", "?", "x").Replace(pattern)
}

// everyRule joins the grant, the ceilings and the request.
func everyRule(r *rights.Rights) rights.Grant {
	var all rights.Grant
	add := func(g rights.Grant) {
		all.Read, all.Write, all.Env = append(all.Read, g.Read...), append(all.Write, g.Write...), append(all.Env, g.Env...)
		all.HTTP, all.Exec = append(all.HTTP, g.HTTP...), append(all.Exec, g.Exec...)
	}
	add(r.Grant)
	for _, ceiling := range r.Ceilings {
		add(ceiling.Grant)
	}
	if r.Request != nil {
		add(*r.Request)
	}
	return all
}

func anyRequest(r *rights.Rights) bool {
	return slices.ContainsFunc(everyRule(r).HTTP, func(rule rights.HTTPRule) bool {
		return slices.ContainsFunc(append([]string{"GET", "POST"}, rule.Methods...), func(method string) bool {
			decision, _ := r.HTTP(method, sample(rule.Pattern))
			return decision.Allowed
		})
	})
}

func commands(r *rights.Rights) []*rights.Command {
	var allowed []*rights.Command
	for _, rule := range everyRule(r).Exec {
		if _, command := r.Exec(splitWords(sample(rule.Pattern))); command != nil {
			allowed = append(allowed, command)
		}
	}
	return allowed
}

// InEffect sums up a skill's rights for people: the rules of its grant, its
// request and the ceilings that all three allow whole. Where two patterns only
// cross, such as src/** and **/*.go, it names what they share.
func (c *Inspector) InEffect(skill *registry.Skill) (effective rights.Grant, typedPaths string) {
	r := c.Grants.Rights(skill, nil)
	all := everyRule(r)
	effective.Read, effective.Write = sharedPaths(all.Read, r.Read), sharedPaths(all.Write, r.Write)
	effective.Deny = r.Grant.Deny
	for _, rule := range all.HTTP {
		methods := slices.DeleteFunc(append([]string{"GET"}, rule.Methods...), func(method string) bool {
			decision, _ := r.HTTP(strings.ReplaceAll(method, "*", "X"), sample(rule.Pattern))
			return !decision.Allowed
		})
		if len(methods) > 0 && !slices.ContainsFunc(effective.HTTP, func(other rights.HTTPRule) bool { return sample(other.Pattern) == sample(rule.Pattern) }) {
			rule.Methods = slices.Compact(methods)
			effective.HTTP = append(effective.HTTP, rule)
		}
	}
	for _, rule := range all.Exec {
		_, command := r.Exec(splitWords(sample(rule.Pattern)))
		if command != nil && !slices.ContainsFunc(effective.Exec, func(other rights.ExecRule) bool { return other.Pattern == rule.Pattern }) {
			files := everyRule(command.Files)
			effective.Exec = append(effective.Exec, rights.ExecRule{
				Pattern: rule.Pattern, Network: command.Network,
				Read: sharedPaths(files.Read, command.Files.Read), Write: sharedPaths(files.Write, command.Files.Write),
			})
		}
	}
	effective.Env = slices.DeleteFunc(slices.Compact(slices.Sorted(slices.Values(all.Env))), func(name string) bool { return !r.Env(sample(name)).Allowed })
	manifest, _ := skill.Manifest()
	return effective, grants.TypedLevel(c.Config.Skill(skill.Name).TypedPaths, manifest)
}

func sharedPaths(rules []rights.PathRule, decide func(string) rights.Decision) []rights.PathRule {
	var shared []rights.PathRule
	add := func(pattern string) bool {
		name := sample(pattern)
		allowed := decide(name).Allowed
		if allowed && !slices.ContainsFunc(shared, func(other rights.PathRule) bool {
			covered, _ := doublestar.Match(other.Pattern, name)
			return covered
		}) {
			shared = append(shared, rights.PathRule{Pattern: pattern})
		}
		return allowed
	}
	for _, rule := range rules {
		if folder, wide := strings.CutSuffix(rule.Pattern, "/**"); !add(rule.Pattern) && wide {
			for _, other := range rules {
				if strings.HasPrefix(other.Pattern, "**/") {
					add(folder + "/" + other.Pattern)
				}
			}
		}
	}
	return shared
}
