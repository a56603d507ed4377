package config

import (
	"path/filepath"
	"slices"

	"cordon/internal/base/hostpath"
	"cordon/runtime/rights"
)

// allowance is a person's own addition to a skill's grant, whichever layer writes that.
type allowance struct {
	skill, source string
	grant         rights.Grant
}

func (l *loader) allow(b *block) {
	a := allowance{skill: b.name(), source: parsed(b, "source", l.identity), grant: b.grant()}
	if l.file != l.cfg.UserFile {
		b.Fail(b.at, "An allow block belongs in your own agent.hcl", "Here, write its rules in the skill's grant.")
	}
	if l.holdsIn(parsed(b, "workspace", l.hostPath)) {
		l.allowances = append(l.allowances, a)
	}
}

// holdsIn reports whether a block for that workspace, or "" for all, is in effect.
func (l *loader) holdsIn(workspace string) bool {
	return workspace == "" || filepath.Clean(hostpath.Resolved(workspace)) == l.cfg.Workspace
}

// settlePersonal applies a person's answers once it is known which code each
// name stands for. What was meant for other code has no effect.
func (l *loader) settlePersonal() {
	c := l.cfg
	c.Approvals = slices.DeleteFunc(c.Approvals, func(a Approval) bool { return a.Source != "" && a.Source != c.Skills[a.Skill].Identity() })
	for _, a := range l.allowances {
		s, known := c.Skills[a.skill]
		if !known {
			s = newSkill(a.skill)
		}
		if a.source == s.Identity() || a.source == "" && s.SourceFile == c.UserFile {
			s.Grant = s.Grant.Plus(a.grant)
			c.Skills[a.skill] = s
		}
	}
}
