package rights

import "slices"

// ToolCeiling returns the ceiling under which a skill that has no code acts through a tool
// with this grant: it may then do only what its own grant and the tool's both allow. Unlike
// a policy's ceiling, it is read exactly as the tool's grant is.
func ToolCeiling(tool Grant) Ceiling {
	tool.Read = slices.Concat(tool.Read, tool.Write)
	return Ceiling{Grant: tool, Restricts: []Kind{Read, Write, HTTP, Exec, Env}, Origin: tool.Origin, ofTool: true}
}

// NotGrantedToTool is the cause of a denial by a [ToolCeiling], once [Decision.Through] has named the tool.
const NotGrantedToTool Cause = "the tool's own grant does not allow it"

// Through returns d, which was decided under the ToolCeiling of grant, as a decision about tool.
func (d Decision) Through(tool string, grant Grant) Decision {
	d.Tool = tool
	if d.Cause == AboveCeiling && d.Origin == grant.Origin {
		d.Cause = NotGrantedToTool
	}
	return d
}

// forCommand turns each ToolCeiling into a ceiling on one command. What a grant says of files
// and requests outside an exec rule is not what it says of that rule's commands.
func (r *Rights) forCommand(rules execRules) (*Rights, execRules) {
	if !slices.ContainsFunc(r.Ceilings, func(c Ceiling) bool { return c.ofTool }) {
		return r, rules
	}
	ceilings := slices.Clone(r.Ceilings)
	rules.ceilings = slices.Clone(rules.ceilings)
	for i, c := range ceilings {
		if !c.ofTool {
			continue
		}
		rule := *rules.ceilings[i]
		ceilings[i] = ToolCeiling(rule.files(c.Grant))
		ceilings[i].Restricts, ceilings[i].Origin = []Kind{Read, Write, Exec}, c.Origin
		rule.Read, rule.Write, rule.Origin = nil, nil, c.Origin
		rules.ceilings[i] = &rule
	}
	narrowed := r.clone()
	narrowed.Ceilings = ceilings
	return narrowed, rules
}

// toolsName reports whether every tool's grant names the file that literal does. Only then
// does it lift a default deny.
func (r *Rights) toolsName(workspace string, kind Kind, literal pathPattern) bool {
	return !slices.ContainsFunc(r.Ceilings, func(c Ceiling) bool {
		named := c.Grant.Read
		if kind == Write {
			named = c.Grant.Write
		}
		return c.ofTool && !slices.ContainsFunc(compileAllows(workspace, named), func(pp pathPattern) bool {
			return pp.absolute == literal.absolute && slices.Equal(pp.glob, literal.glob)
		})
	})
}
