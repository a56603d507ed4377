package rights

import "slices"

// NeedsSandbox is why a skill's own program never runs unconfined.
const NeedsSandbox Cause = "it is a native program, which needs Linux with bubblewrap to be confined (see `cordon doctor`)"

// AsProgram returns the rights of a skill whose own code is the native command
// given. That command may then run, with any further words, and no other. It has
// the files and the requests that a module would have, and the ceilings take it
// for any other command.
func (r *Rights) AsProgram(command []string) *Rights {
	pattern := CommandLine(command) + " **"
	own := func(g Grant) Grant {
		g.Exec = []ExecRule{{Pattern: pattern, Write: g.Write, HTTP: g.HTTP, Origin: g.Origin}}
		return g
	}
	p := r.clone()
	p.program, p.Grant = slices.Clone(command), own(r.Grant)
	if r.Request != nil {
		p.Request = new(own(*r.Request))
	}
	return p
}

// AsServer is AsProgram for a server, which also has the Git, Network and Listen of
// process. A person may let it run unconfined, and a ceiling that has no exec rules
// bounds its requests as it does a module's.
func (r *Rights) AsServer(command []string, process ExecRule) *Rights {
	p := r.AsProgram(command)
	rule := &p.Grant.Exec[0]
	rule.Pattern = "**" // a long command is no pattern
	rule.Git, rule.Network, rule.Listen = process.Git, process.Network, process.Listen
	p.isServer = true
	return p
}

// execBlock is what decisions give as their Exec. A skill's own program has no
// block, so what it lacks belongs in the grant itself.
func (c *Command) execBlock() string {
	if c.skill.program != nil {
		return ""
	}
	return c.rules.granted.Pattern
}
