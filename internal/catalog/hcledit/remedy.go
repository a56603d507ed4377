package hcledit

import (
	"net"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"cordon/config"
	"cordon/internal/base/hclfile"
	"cordon/internal/base/printable"
	"cordon/runtime/rights"
)

// RemedyFor returns the HCL that would allow skill a denied thing, or "" if no
// grant could. A grant replaces the earlier one whole, so the result either
// repeats the built-in grant or says which block to add to.
func RemedyFor(skill config.Skill, d rights.Decision) string {
	return remedyBy(Widened, skill, d)
}

// TrustFor is RemedyFor for a request that the grant allows: it trusts its host, for its method.
func TrustFor(skill config.Skill, d rights.Decision) string {
	return remedyBy(trusting, skill, d)
}

// A mending returns a grant with a rule for a decision, and reports whether there is one.
type mending func(rights.Grant, rights.Decision) (rights.Grant, bool)

func trusting(g rights.Grant, d rights.Decision) (rights.Grant, bool) {
	method, address, _ := strings.Cut(d.Target, " ")
	u, err := url.Parse(address)
	if err != nil {
		return g, false
	}
	rule := rights.HTTPRule{Pattern: u.Scheme + "://" + u.Host + "/**", Trusted: true}
	if method != "GET" {
		rule.Methods = []string{"GET", method}
	}
	if i := execIndex(g, d.Exec); i >= 0 {
		g.Exec = slices.Clone(g.Exec)
		g.Exec[i].HTTP = append(slices.Clip(g.Exec[i].HTTP), rule)
	} else {
		g.HTTP = append(slices.Clip(g.HTTP), rule)
	}
	return g, rights.CheckHTTP(rule.Pattern) == nil
}

func remedyBy(mend mending, skill config.Skill, d rights.Decision) string {
	if skill.Server != nil {
		return serverRemedy(mend, skill, d)
	}
	if skill.Source != "" && skill.SourceFile == "" { // a folder on the command line has no block to add to
		return ""
	}
	d.Exec = decidingRule(skill.Grant, d.Exec)
	if at := skill.Grant.Origin; at != "" && !hclfile.IsBuiltIn(at) {
		place := "grant"
		if i := execIndex(skill.Grant, d.Exec); i >= 0 {
			place, at = "exec block", skill.Grant.Exec[i].Origin
		}
		return remedy(mend, d, rights.Grant{}, "", nil, "# Add this to the "+place+" at "+printable.Line(at)+", and keep what is there.")
	}
	var note string
	if skill.Origin != "" && !hclfile.IsBuiltIn(skill.Origin) {
		note = "# Add this to the skill block at " + printable.Line(skill.Origin) + "."
	}
	var ask []string
	if !slices.Equal(skill.Ask, []rights.Kind{rights.Write, rights.Exec}) {
		for _, kind := range skill.Ask {
			ask = append(ask, string(kind))
		}
	}
	return remedy(mend, d, skill.Grant, skill.TypedPaths, ask, note)
}

// decidingRule returns the pattern in g that stands for pattern. That of a mended
// command is not written there, and a new block for it would come too late to match.
func decidingRule(g rights.Grant, pattern string) string {
	if argv := rights.ExactCommand(pattern); argv != nil && execIndex(g, pattern) < 0 {
		if d, _ := (&rights.Rights{Grant: g}).Exec(argv); d.Allowed {
			return d.Rule
		}
	}
	return pattern
}

func execIndex(g rights.Grant, pattern string) int {
	return slices.IndexFunc(g.Exec, func(rule rights.ExecRule) bool { return rule.Pattern == pattern })
}

// Widened returns g with the narrowest rule for a denied thing. For a command's
// denial the rule is in its exec block. It reports false if no rule would do.
func Widened(g rights.Grant, d rights.Decision) (_ rights.Grant, ok bool) {
	if d.Cause != rights.NotGranted && d.Cause != rights.DeniedDefault && d.Cause != rights.PrivateAddress {
		return g, false
	}
	if d.Exec != "" {
		return widenedExec(g, d)
	}
	var err error
	switch d.Kind {
	case rights.Read, rights.Write:
		rule := rights.PathRule{Pattern: plainStart(rights.Literal(d.Target))}
		if d.Target == "." {
			rule.Pattern = "**"
		}
		err = rights.CheckPath(rule.Pattern)
		if d.Kind == rights.Read {
			g.Read = append(slices.Clip(g.Read), rule)
		} else {
			g.Write = append(slices.Clip(g.Write), rule)
		}
	case rights.HTTP:
		rule := httpRule(d)
		g.HTTP, err = append(slices.Clip(g.HTTP), rule), rights.CheckHTTP(rule.Pattern)
	case rights.Exec:
		g.Exec, err = append(slices.Clip(g.Exec), rights.ExecRule{Pattern: d.Target}), rights.CheckExec(d.Target)
	case rights.Env:
		g.Env = append(slices.Clip(g.Env), d.Target)
	default:
		return g, false
	}
	return g, err == nil
}

func widenedExec(g rights.Grant, d rights.Decision) (_ rights.Grant, ok bool) {
	g.Exec = slices.Clone(g.Exec)
	if execIndex(g, d.Exec) < 0 {
		g.Exec = append(g.Exec, rights.ExecRule{Pattern: d.Exec})
	}
	rule := &g.Exec[execIndex(g, d.Exec)]
	switch d.Kind {
	case rights.Git:
		rule.Git = true
		return g, true
	case rights.Listen:
		port, err := strconv.Atoi(d.Target)
		rule.Listen = append(slices.Clip(rule.Listen), port)
		return g, err == nil
	}
	d.Exec = ""
	own, ok := Widened(rights.Grant{Read: rule.Read, Write: rule.Write, HTTP: rule.HTTP}, d)
	rule.Read, rule.Write, rule.HTTP = own.Read, own.Write, own.HTTP
	return g, ok
}

func remedy(mend mending, d rights.Decision, g rights.Grant, typedPaths string, ask []string, note string) string {
	g, ok := mend(g, d)
	var w writer
	var skill, text lines
	if note != "" {
		text = lines{note}
	}
	skill.block("grant", w.grant(g, typedPaths, ask))
	text.block("skill "+w.quote(d.Skill), skill)
	if !ok || w.err != nil {
		return ""
	}
	return strings.TrimSpace(string(text.text()))
}

// httpRule returns the narrowest rule for a request, or one with no pattern.
func httpRule(d rights.Decision) (rule rights.HTTPRule) {
	method, address, _ := strings.Cut(d.Target, " ")
	u, err := url.Parse(address)
	if err != nil {
		return rule
	}
	if method != "GET" {
		rule.Methods = []string{method}
	}
	host := u.Host
	if d.Cause == rights.PrivateAddress && u.Hostname() != "localhost" { // the rule must name the address
		host = strings.TrimSuffix(net.JoinHostPort(d.Rule, u.Port()), ":")
	}
	path := strings.NewReplacer("%", "%25", "?", "%3F", "#", "%23").Replace(rights.Literal(u.Path))
	// No exact pattern covers both readings of an encoded slash.
	if strings.Contains(strings.ToUpper(u.EscapedPath()), "%2F") || strings.Contains(u.Path, `\`) {
		path = "/**"
	}
	rule.Pattern = u.Scheme + "://" + host + path
	return rule
}
