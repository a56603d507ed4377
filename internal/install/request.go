package install

import (
	"cmp"
	"slices"
	"strings"

	"cordon/internal/inspect/describe"
	"cordon/runtime/rights"
)

// request is all that a skill asks for.
type request struct {
	rights.Grant
	typedPaths string
}

func (v version) request() request { return request{v.manifest.Request, v.manifest.TypedPaths} }

const maxRules = 200

// size counts the patterns, names and methods.
func (r request) size() int {
	n := len(r.Read) + len(r.Write) + len(r.Deny) + len(r.Env)
	for _, rule := range r.HTTP {
		n += max(1, len(rule.Methods))
	}
	for _, rule := range r.Exec {
		n += 1 + len(rule.Read) + len(rule.Write)
	}
	return n
}

// beyond returns the part of r that old did not ask for, leaving denies aside.
// It compares patterns as text: it may report a rule that is in truth narrower,
// and never misses one that is wider.
func (r request) beyond(old request) request {
	readable := slices.Concat(old.Read, old.Write)
	more := request{Grant: rights.Grant{Read: pathsBeyond(r.Read, readable), Write: pathsBeyond(r.Write, old.Write)}}
	for _, name := range r.Env {
		if !slices.Contains(old.Env, name) {
			more.Env = append(more.Env, name)
		}
	}
	for _, rule := range r.HTTP {
		rule.Methods = slices.DeleteFunc(methodsOf(rule), func(method string) bool {
			return slices.ContainsFunc(old.HTTP, func(o rights.HTTPRule) bool {
				methods := methodsOf(o)
				return within(rule.Pattern, o.Pattern) && (slices.Contains(methods, method) || slices.Contains(methods, "*"))
			})
		})
		if len(rule.Methods) > 0 {
			more.HTTP = append(more.HTTP, rule)
		}
	}
	for i, rule := range r.Exec {
		if !execWithin(rule, r.Exec[:i], old.Exec) {
			more.Exec = append(more.Exec, rule)
		}
	}
	if r.typedPaths != old.typedPaths && old.typedPaths != "write" {
		more.typedPaths = r.typedPaths
	}
	return more
}

// with returns the grant r widened by more. What r has stays first, so that
// its headers still apply. A request's denies hold without being copied.
func (r request) with(more request) request {
	more = more.beyond(r)
	r.Read, r.Write = slices.Concat(r.Read, more.Read), slices.Concat(r.Write, more.Write)
	r.Env, r.HTTP = slices.Concat(r.Env, more.Env), slices.Concat(r.HTTP, more.HTTP)
	r.Exec = slices.Clone(r.Exec)
	for _, rule := range more.Exec { // a pattern may stand in a grant only once
		if i := slices.IndexFunc(r.Exec, func(e rights.ExecRule) bool { return e.Pattern == rule.Pattern }); i >= 0 {
			r.Exec[i] = rule
		} else {
			r.Exec = append(r.Exec, rule)
		}
	}
	r.typedPaths = cmp.Or(more.typedPaths, r.typedPaths)
	return r
}

// words is never nil, so that JSON has a list.
func (r request) words() []string {
	return append([]string{}, describe.Grant(r.Grant, r.typedPaths)...)
}

func methodsOf(rule rights.HTTPRule) []string {
	if rule.Methods == nil {
		return []string{"GET"}
	}
	return slices.Clone(rule.Methods)
}

func pathsBeyond(rules, old []rights.PathRule) []rights.PathRule {
	var more []rights.PathRule
	for _, rule := range rules {
		if !slices.ContainsFunc(old, func(o rights.PathRule) bool { return within(rule.Pattern, o.Pattern) }) {
			more = append(more, rule)
		}
	}
	return more
}

// within reports whether pattern is outer, or lies below an outer that ends in **.
func within(pattern, outer string) bool {
	if pattern == outer {
		return true
	}
	folder, open := strings.CutSuffix(outer, "**")
	rest, below := strings.CutPrefix(pattern, folder)
	return open && (folder == "" || strings.HasSuffix(folder, "/")) && below &&
		!strings.HasPrefix(rest, "/") && !strings.Contains(rest, "..") && !strings.ContainsAny(rest, `:%\`)
}

// execWithin reports whether old gave all that rule does to the commands that
// reach it. The first matching rule decides, so each old rule that could have
// matched first must give as much, or still stand among those before rule.
func execWithin(rule rights.ExecRule, before, old []rights.ExecRule) bool {
	for _, o := range old {
		givesAsMuch := (o.Network || !rule.Network) &&
			pathsBeyond(rule.Write, o.Write) == nil && pathsBeyond(rule.Read, slices.Concat(o.Read, o.Write)) == nil
		switch {
		case slices.ContainsFunc(before, func(b rights.ExecRule) bool { return b.Pattern == o.Pattern }):
		case !givesAsMuch:
			return false
		case o.Pattern == rule.Pattern || o.Pattern == "**":
			return true
		}
	}
	return false
}
