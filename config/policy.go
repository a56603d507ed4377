package config

import (
	"cmp"
	"fmt"

	"github.com/hashicorp/hcl/v2"

	"cordon/internal/base/hclfile"
	"cordon/runtime/rights"
)

// policy reads a policy file. Policies come after every layer.
func (l *loader) policy(b *block) {
	l.inPolicy = true
	b.one("ceiling", l.ceiling)
	b.each("model", l.suppliedModel)
	b.one("audit", l.audit)
	if !b.boolean("save_conversations", true) { // true leaves the choice to the layers
		l.cfg.SaveConversations, l.cfg.SavingForbidden = false, true
		l.cfg.origins["save_conversations"] = origin(b.where("save_conversations"))
	}
	l.rules(b)
}

// suppliedModel takes its name from the layers. The first policy keeps it, as in claim.
func (l *loader) suppliedModel(b *block) {
	name := b.name()
	earlier, taken := l.cfg.Models[name]
	earlierAt := l.ranges[key{"model", name}]
	l.model(b)
	if holder, locked := l.policyModels[name]; locked {
		l.cfg.Models[name], l.ranges[key{"model", name}] = earlier, earlierAt
		l.warnLocked(name, b.at, holder)
		return
	}
	if taken {
		l.warnLocked(name, earlierAt, b.at)
	}
	l.policyModels[name] = b.at
	l.cfg.policyModel = cmp.Or(l.cfg.policyModel, name)
}

// turnOffModel takes away a layer's model that a ceiling forbids, where a policy
// supplies another, so that a new policy stops nobody's work. It reports whether it did.
func (l *loader) turnOffModel(name string, why error) bool {
	c := l.cfg
	if _, supplied := l.policyModels[name]; supplied || c.policyModel == "" {
		return false
	}
	delete(c.Models, name)
	for _, agent := range c.Agents {
		if agent.Model == name {
			agent.Model = c.policyModel
			c.Agents[agent.Name] = agent
		}
	}
	c.Warnings = append(c.Warnings, l.Warning(l.ranges[key{"model", name}],
		fmt.Sprintf("Model %q is off, and the policy's %q takes its place", name, c.policyModel), sentence(why)))
	return true
}

func (l *loader) ceiling(b *block) {
	c := Ceiling{
		Ceiling: rights.Ceiling{
			Grant:        b.grant(),
			Forbid:       parsedList(b, "forbid", oneOf(rights.Read, rights.Write, rights.HTTP, rights.Exec, rights.Env)),
			ConfinedOnly: !b.boolean("unconfined_commands", true),
			Origin:       b.origin(),
		},
		Ask: b.ask(), TypedPaths: b.typedPaths(), RequireWall: b.boolean("require_wall", false),
		Models: parsedList(b, "models", parseModelPattern), Sources: parsedList(b, "sources", l.sourcePattern),
	}
	c.Signers = parsedList(b, "signers", parseSigner)
	c.Servers = parsedList(b, "servers", parseServerPattern)
	c.RequireBoundedSkills = b.boolean("require_bounded_skills", false)
	b.one("limits", func(limits *block) { c.Limits = limits.limits() })
	restrict := func(kind rights.Kind, written bool) {
		if written {
			c.Restricts = append(c.Restricts, kind)
		}
	}
	restrict(rights.Read, b.has("read"))
	restrict(rights.Write, b.has("write"))
	restrict(rights.HTTP, len(c.Grant.HTTP) > 0)
	restrict(rights.Exec, len(c.Grant.Exec) > 0)
	restrict(rights.Env, b.has("env"))
	l.cfg.Ceilings = append(l.cfg.Ceilings, c)
}

// claim reports whether a route or alias may take name. A policy takes it from
// both kinds. The first policy keeps it, since anyone can add a later one.
func (l *loader) claim(name string, at hcl.Range) bool {
	if !l.inPolicy {
		return true
	}
	if holder, ok := l.locked[name]; ok {
		l.warnLocked(name, at, holder)
		return false
	}
	for _, kind := range []string{"route", "alias"} {
		if loser, ok := l.ranges[key{kind, name}]; ok && loser.Filename != hclfile.BuiltIn {
			l.warnLocked(name, loser, at)
		}
	}
	delete(l.cfg.Routes, name)
	delete(l.cfg.Aliases, name)
	l.locked[name] = at
	return true
}

func (l *loader) warnLocked(name string, loser, holder hcl.Range) {
	l.cfg.Warnings = append(l.cfg.Warnings, l.Warning(loser,
		fmt.Sprintf("%q is locked by a policy, so this has no effect", name),
		fmt.Sprintf("It is set at %s. Choose another name.", origin(holder))))
}
