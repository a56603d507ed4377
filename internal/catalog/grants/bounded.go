package grants

import (
	"cmp"
	"maps"
	"slices"

	"cordon/config"
	"cordon/internal/base/hostpath"
	"cordon/internal/skill/registry"
	"cordon/runtime/rights"
)

// Bounded reports whether skill is instructions that are kept to a grant. Where a policy
// requires that, one without a grant is kept to nothing.
func (s *Set) Bounded(skill *registry.Skill) bool {
	return skill.IsInstructions() && !skill.IsCommand && (s.config.Skill(skill.Name).Grant.Origin != "" || s.RequiresBounds())
}

// RequiresBounds reports whether a policy lets no skill's text reach a model outside its grant.
func (s *Set) RequiresBounds() bool {
	return slices.ContainsFunc(s.config.Ceilings, func(c config.Ceiling) bool { return c.RequireBoundedSkills })
}

// Through returns the configuration under which skill acts through tool. The tool's grant is one
// more ceiling, what either would ask is asked, and the skill's limits are the tool's unless set.
func Through(cfg *config.Config, skill, tool string) *config.Config {
	own, borrowed := cfg.Skill(skill), cfg.Skill(tool)
	own.Ask = slices.Concat(own.Ask, borrowed.Ask)
	own.TypedPaths = ""
	a, b := own.Limits, borrowed.Limits
	own.Limits = config.Limits{
		Memory: cmp.Or(a.Memory, b.Memory), Output: cmp.Or(a.Output, b.Output), Disk: cmp.Or(a.Disk, b.Disk), Time: cmp.Or(a.Time, b.Time),
		CommandMemory: cmp.Or(a.CommandMemory, b.CommandMemory), CommandDisk: cmp.Or(a.CommandDisk, b.CommandDisk),
		Processes: cmp.Or(a.Processes, b.Processes),
	}
	through := *cfg
	through.Skills = maps.Clone(cfg.Skills)
	through.Skills[skill] = own
	through.Ceilings = append(slices.Clip(cfg.Ceilings), config.Ceiling{Ceiling: rights.ToolCeiling(borrowed.Grant)})
	for i, ceiling := range through.Ceilings { // an unconfined command is kept to nothing
		through.Ceilings[i].ConfinedOnly = ceiling.ConfinedOnly || ceiling.RequireBoundedSkills
	}
	return &through
}

// WithoutBoundedFiles returns r with the folders of the bounded skills denied. A model that read
// one of those would obey it with all its tools.
func (s *Set) WithoutBoundedFiles(r *rights.Rights) *rights.Rights {
	var dirs []string
	for _, skill := range s.skills.All {
		if !s.Bounded(skill) {
			continue
		}
		if _, holdsWorkspace := hostpath.Within(hostpath.Resolved(skill.Dir), s.config.Workspace); !holdsWorkspace {
			dirs = append(dirs, skill.Dir)
		}
	}
	return r.Denying(liftableRules("a bounded skill's folder", dirs...))
}

// liftableRules are as default denies, which are no reason to ask before git reads its history.
func liftableRules(origin string, paths ...string) []rights.PathRule {
	rules := literalRules(origin, paths...)
	for i := range rules {
		rules[i].Liftable = true
	}
	return rules
}

// OwnFolder returns the folder of a bounded skill for its commands to read, unless a deny or a
// policy's ceiling keeps it from them.
func (s *Set) OwnFolder(skill *registry.Skill) []string {
	if !s.commandMayRead(skill) {
		return nil
	}
	return []string{skill.Dir}
}

// Within reports whether all that skill may do, other may too, and it is denied as much.
func (s *Set) Within(skill, other *registry.Skill) bool {
	own, others := s.config.Skill(skill.Name).Grant, s.config.Skill(other.Name).Grant
	more := own.Beyond(others)
	return len(more.Read)+len(more.Write)+len(more.Env)+len(more.HTTP)+len(more.Exec)+len(others.Beyond(own).Deny) == 0
}
