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

// execBlock is what decisions give as their Exec. A skill's own program has no
// block, so what it lacks belongs in the grant itself.
func (c *Command) execBlock() string {
	if c.skill.program != nil {
		return ""
	}
	return c.rules.granted.Pattern
}
