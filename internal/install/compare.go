package install

import (
	"fmt"
	"slices"
	"strings"

	"cordon/config"
	"cordon/internal/base/printable"
	"cordon/runtime/rights"
)

// compare fills in how the plan differs from old, and the grant that follows.
func (p *Plan) compare(cfg *config.Config, skill config.Skill, old version) {
	granted := request{skill.Grant, skill.TypedPaths}
	effective := func(v version) request {
		if !v.bare {
			return v.request()
		}
		alone := granted // the grant alone decides
		alone.Deny = nil
		return alone
	}
	before, after := effective(old), effective(p.version)
	if !p.version.runsCode() && skill.Grant.Origin != "" {
		after = before // what is proposed for scripts must not widen a bound that a person chose
	}
	more := after.beyond(before)
	p.More, p.Less, p.Changes = more.words(), before.beyond(after).words(), changes(old, p.version)
	widens := len(more.beyond(granted).words()) > 0
	for _, rule := range (rights.Grant{Deny: before.Deny}).Beyond(rights.Grant{Deny: after.Deny}).Deny {
		p.More = append(p.More, printable.Line(fmt.Sprintf("reach %q, which it denied itself", rule.Pattern)))
	}
	switch noted := p.noteProgram(old); {
	case noted:
	case !p.compared || p.version.runsCode() == old.runsCode():
	case p.version.runsCode():
		p.More = append(p.More, "run a module, where it had only instructions")
	default: // no request narrows its grant any more, and without one it has every tool
		p.More = append(p.More, "instruct a model, where it was a module")
	}
	switch origin := skill.Grant.Origin; {
	case !widens:
	case origin != "" && (!p.compared || !strings.HasPrefix(origin, skill.SourceFile+":")):
		// With nothing to compare, what is missing from the grant may have been taken out on purpose.
		p.Notes = append(p.Notes, "The grant at "+origin+" stays as it is, and lacks some of what is requested.")
	default:
		p.grant = new(granted.with(more))
	}
	p.addNotes(cfg, more)
}

// noteProgram counts a command that old did not have among the new rights, and reports whether there is one.
func (p *Plan) noteProgram(old version) bool {
	command := p.version.manifest.Command
	if command == nil || slices.Equal(command, old.manifest.Command) {
		return false
	}
	p.More = append(p.More, printable.Line("run "+rights.CommandLine(command)+" as a confined native program, which needs Linux"))
	return true
}

// addNotes tells what the list of the rights in more does not.
func (p *Plan) addNotes(cfg *config.Config, more request) {
	rules := slices.Concat(more.Read, more.Write)
	for _, rule := range more.Exec {
		rules = slices.Concat(rules, rule.Read, rule.Write)
	}
	for _, rule := range rules {
		if mayLiftDeny(cfg, rule) {
			p.Notes = append(p.Notes, fmt.Sprintf("Check %q: naming a key or credential file lifts the default deny for it.", rule.Pattern))
		}
	}
	if p.version.bare && p.block == "" {
		p.Notes = append(p.Notes, "A bare module requests nothing. To give it rights, write a grant in its block.")
	}
	if len(cfg.Ceilings) > 0 && len(more.words()) > 0 {
		p.Notes = append(p.Notes, "The ceiling at "+cfg.Ceilings[0].Origin+" holds whatever is granted here.")
	}
}

// mayLiftDeny is true for a pattern that names a file which is denied by
// default, and for one whose braces could hide such a name.
func mayLiftDeny(cfg *config.Config, rule rights.PathRule) bool {
	if from, to := strings.Index(rule.Pattern, "{"), strings.LastIndex(rule.Pattern, "}"); 0 <= from && from < to {
		return !strings.Contains(rule.Pattern[:from]+rule.Pattern[to:], "*")
	}
	r := &rights.Rights{Workspace: cfg.Workspace, Deny: cfg.Deny, Grant: rights.Grant{Read: []rights.PathRule{rule}}}
	return slices.ContainsFunc(r.Roots(rights.Read), func(name string) bool { return r.Read(name).Allowed && !r.Undenied(name).Allowed })
}
