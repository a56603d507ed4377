package inspect

import (
	"os"
	"strings"

	"cordon/internal/base/hostpath"
	"cordon/internal/base/printable"
	"cordon/internal/catalog/hcledit"
	"cordon/internal/skill/registry"
	"cordon/runtime/rights"
)

const notRequested = "No grant can allow it: the request block of the skill's own skill.hcl leaves it out."

// Remedy says what would allow a denied thing, or returns "". It offers a grant
// only after trying it against the request and the ceilings.
func (c *Inspector) Remedy(d rights.Decision) string {
	c, d = c.asDecided(d)
	advice := "To allow it, put this in agent.hcl:"
	switch skill := c.Skills.Get(d.Skill); {
	case d.Cause == rights.NotRequested:
		return notRequested
	case d.Cause == rights.Denied:
		return "No grant can allow it while that deny rule stands."
	case d.Cause == rights.NotGrantedToTool:
		return "The grant of " + printable.Line(d.Tool) + " must allow it too; `cordon why " + printable.Line(d.Tool) + "` says how."
	case c.leftOnlyToModules(d):
		return "A ceiling leaves a command only the addresses that its exec block names in an http block of its own; tell whoever looks after that policy."
	case skill == nil:
	case skill.IsInstructions():
		return "It has no grant, so it can do what the model's tools can; ask about one of those."
	case d.Cause == rights.NotGranted || d.Cause == rights.DeniedDefault:
		switch next := c.IfGranted(skill, d); {
		case c.needsTool(next, d.Tool):
			advice = "The grant of " + printable.Line(d.Tool) + " must allow it too. To allow it then, put this in agent.hcl:"
		case next.Cause == rights.AboveCeiling:
			return "No grant can allow it: it is above the ceiling at " + printable.Line(next.Origin) + "."
		case next.Cause == rights.NotRequested && skill.Source == registry.BuiltIn:
			return notRequested
		case next.Cause == rights.NotRequested:
			advice = "The skill's own skill.hcl must request it too. To allow it then, put this in agent.hcl:"
		}
	}
	if d.Kind == rights.Read && d.Target != "." && isFolder(c.Config.Workspace, d.Target) {
		if d.Cause == rights.DeniedDefault {
			return "A grant lifts a default deny for a file that it names in full, and not for a folder."
		}
		d.Target = strings.TrimSuffix(d.Target, "/") + "/" // the folder alone would seem empty
	}
	if hcl := hcledit.RemedyFor(c.Config.Skill(d.Skill), d); hcl != "" {
		return advice + "\n  " + strings.ReplaceAll(strings.TrimSpace(hcl), "\n", "\n  ")
	}
	return ""
}

// leftOnlyToModules reports whether the ceilings keep from a command a request that they would leave to a module.
func (c *Inspector) leftOnlyToModules(d rights.Decision) bool {
	if d.Kind != rights.HTTP || d.Exec == "" || d.Cause != rights.AboveCeiling || d.Rule != "" { // a Rule is a private address
		return false
	}
	method, address, _ := strings.Cut(d.Target, " ")
	asModule, _ := (&rights.Rights{Ceilings: c.Config.Rights(d.Skill, nil).Ceilings}).HTTP(method, address)
	return asModule.Cause != rights.AboveCeiling
}

func isFolder(workspace, name string) bool {
	info, err := os.Stat(hostpath.Absolute(workspace, name))
	return err == nil && info.IsDir()
}
