package install

import (
	"cmp"
	"slices"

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
		n += 1 + len(rule.Read) + len(rule.Write) + len(rule.Listen) + request{Grant: rights.Grant{HTTP: rule.HTTP}}.size()
	}
	return n
}

// beyond returns the part of r that old did not ask for, leaving denies aside.
func (r request) beyond(old request) request {
	more := request{Grant: r.Beyond(old.Grant)}
	more.Deny = nil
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
			own := rights.Grant{HTTP: r.Exec[i].HTTP}
			rule.HTTP = slices.Concat(own.HTTP, rights.Grant{HTTP: rule.HTTP}.Beyond(own).HTTP)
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
