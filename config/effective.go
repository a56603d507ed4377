package config

import (
	"cmp"
	"slices"

	"cordon/internal/base/hclfile"
	"cordon/internal/base/limits"
	"cordon/runtime/rights"
)

// Skill returns the settings of any skill. One that no layer names is enabled
// and has no grant.
func (c *Config) Skill(name string) Skill {
	if s, ok := c.Skills[name]; ok {
		return s
	}
	return c.withinCeilings(newSkill(name))
}

func newSkill(name string) Skill { return Skill{Name: name, Enabled: true, Ask: defaultAsk()} }

func defaultAsk() []rights.Kind { return []rights.Kind{rights.Write, rights.Exec} }

// withinCeilings applies the parts of the ceilings that package rights does not.
func (c *Config) withinCeilings(s Skill) Skill {
	for _, ceiling := range c.Ceilings {
		for _, kind := range ceiling.Ask {
			if !slices.Contains(s.Ask, kind) {
				s.Ask = append(slices.Clip(s.Ask), kind)
			}
		}
		s.TypedPaths = rights.NarrowTyped(s.TypedPaths, cmp.Or(ceiling.TypedPaths, "write"))
	}
	return s
}

// Rights returns a skill's rights. The request is nil for a skill that has no
// manifest. The caller may append to the result's lists before using it.
func (c *Config) Rights(skill string, request *rights.Grant) *rights.Rights {
	r := &rights.Rights{
		Skill: skill, Workspace: c.Workspace,
		Deny: slices.Clip(c.Deny), Protected: slices.Clip(c.protected), HiddenEnv: slices.Clip(c.hiddenEnv),
	}
	if s := c.Skills[skill]; s.Enabled {
		r.Grant = c.grantWithTwins(s.Grant, c.isOwnLink)
	}
	if request != nil {
		r.Request = new(c.grantWithTwins(*request, c.isOwnLink))
	}
	for _, ceiling := range c.Ceilings {
		ceiling.Grant = c.grantWithTwins(ceiling.Grant, c.isSystemLink)
		r.Ceilings = append(r.Ceilings, ceiling.Ceiling)
	}
	return r
}

// Consent returns what decides whether a skill's steps are asked about.
func (c *Config) Consent(skill string) rights.Consent {
	settings := c.Skill(skill)
	consent := rights.Consent{Grant: settings.Ask, Default: hclfile.IsBuiltIn(settings.Grant.Origin)}
	consent.Git = slices.ContainsFunc(settings.Grant.Exec, func(rule rights.ExecRule) bool { return rule.Git })
	for _, ceiling := range c.Ceilings {
		consent.Policy = append(consent.Policy, ceiling.Ask...)
	}
	return consent
}

// Limits returns a skill's limits: its own or the defaults, capped by the ceilings.
func (c *Config) Limits(skill string) Limits {
	own := c.Skills[skill].Limits
	l := Limits(limits.Limits(own).OrDefaults())
	for _, ceiling := range c.Ceilings {
		most := ceiling.Limits
		l = Limits{
			Memory: capped(l.Memory, most.Memory), Output: capped(l.Output, most.Output),
			Disk: capped(l.Disk, most.Disk), Time: capped(l.Time, most.Time),
			CommandMemory: capped(l.CommandMemory, most.CommandMemory), CommandDisk: capped(l.CommandDisk, most.CommandDisk),
			Processes: capped(l.Processes, most.Processes),
		}
	}
	return l
}

func capped[T ~int | ~int64](value, most T) T { return min(value, cmp.Or(most, value)) }

// RequireWall reports whether a policy forbids workers without the second wall.
func (c *Config) RequireWall() bool {
	return slices.ContainsFunc(c.Ceilings, func(ceiling Ceiling) bool { return ceiling.RequireWall })
}
