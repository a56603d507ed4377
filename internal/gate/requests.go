package gate

// One install or fetch is many requests, so a rule for the one that was denied
// would only lead to the next denial.

import (
	"net/url"
	"slices"
	"strings"

	"cordon/internal/approval"
	"cordon/internal/base/hclfile"
	"cordon/internal/base/printable"
	"cordon/internal/catalog/hcledit"
	"cordon/internal/inspect"
	"cordon/runtime/rights"
)

// maxUntrusted bounds the remedies that are kept: a command decides how many hosts it tries.
const maxUntrusted = 256

func (d denial) isCommandsRequest() bool { return d.Kind == rights.HTTP && d.command != "" }

// origin returns the scheme and host of a denied request, or "".
func (d denial) origin() string {
	_, address, _ := strings.Cut(d.Target, " ")
	if u, err := url.Parse(address); err == nil && u.Host != "" {
		return u.Scheme + "://" + u.Host
	}
	return ""
}

// sharesHost reports whether one remedy will do for both.
func (d denial) sharesHost(other denial) bool {
	return d.isCommandsRequest() && other.isCommandsRequest() && d.Cause == other.Cause && d.origin() == other.origin()
}

// remedy says what would allow d, or returns "". The caller holds s.mu.
func (s *supervisor) remedy(d denial) string {
	if remedy, ok := s.untrusted[d.Target]; ok {
		return remedy
	}
	remedy := inspect.New(s.gate.catalog).Remedy(d.Decision)
	_, address, _ := strings.Cut(d.Target, " ")
	if d.isCommandsRequest() && d.Cause == rights.NotGranted && strings.HasSuffix(remedy, "}") && !strings.Contains(d.command, address) {
		remedy += "\nAn install or a fetch needs more than that one path, such as " + printable.Line(hcledit.Quote(d.origin()+"/**")) + "."
	}
	return remedy
}

// noteUntrusted keeps the block that would trust a request's host, if the grant is a
// built-in one: the obvious block with that one rule would replace all of it.
func (s *supervisor) noteUntrusted(request *approval.Request) {
	if !hclfile.IsBuiltIn(s.settings.Grant.Origin) {
		return
	}
	d := rights.Decision{Skill: s.settings.Name, Kind: rights.HTTP, Target: request.Target}
	if request.Argv != nil {
		allowed, _ := s.actor.rights(nil).Exec(request.Argv)
		d.Exec = allowed.Rule
	}
	block := hcledit.TrustFor(s.settings, d)
	s.mu.Lock()
	defer s.mu.Unlock()
	if block != "" && len(s.untrusted) < maxUntrusted {
		s.untrusted[d.Target] = "If that host may be sent what the skill can read, put this in agent.hcl:\n  " + strings.ReplaceAll(block, "\n", "\n  ")
	}
}

// joinPaths takes a rule whose newest request is d's. If that is not the command's first
// at its host, counting those of the earlier rules, it covers the folder that they share.
func joinPaths(rule rights.Grant, earlier []rights.Grant, d denial) rights.Grant {
	isOwn := func(exec rights.ExecRule) bool { return exec.Pattern == d.command }
	own := slices.IndexFunc(rule.Exec, isOwn)
	if own < 0 {
		return rule
	}
	var patterns []string
	for _, grant := range append(slices.Clip(earlier), rule) {
		if i := slices.IndexFunc(grant.Exec, isOwn); i >= 0 {
			for _, request := range grant.Exec[i].HTTP {
				patterns = append(patterns, request.Pattern)
			}
		}
	}
	patterns = slices.DeleteFunc(patterns, func(pattern string) bool { return !strings.HasPrefix(pattern, d.origin()+"/") })
	if len(slices.Compact(patterns)) < 2 {
		return rule
	}
	folder := sharedFolder(patterns)
	requests := slices.Clone(rule.Exec[own].HTTP)
	joined := rights.HTTPRule{Pattern: folder + "**", Methods: requests[len(requests)-1].Methods}
	requests = slices.DeleteFunc(requests, func(r rights.HTTPRule) bool {
		return strings.HasPrefix(r.Pattern, folder) && slices.Equal(r.Methods, joined.Methods)
	})
	rule.Exec = slices.Clone(rule.Exec)
	rule.Exec[own].HTTP = append(requests, joined)
	return rule
}

// sharedFolder returns the longest beginning of all the patterns that ends in a slash.
func sharedFolder(patterns []string) string {
	first, last := slices.Min(patterns), slices.Max(patterns)
	shared := 0
	for shared < len(first) && first[shared] == last[shared] {
		shared++
	}
	return first[:strings.LastIndexByte(first[:shared], '/')+1]
}
