package config

import (
	"slices"
	"strings"

	"cordon/internal/base/hclfile"
	"cordon/runtime/rights"
)

// lapseDefaults takes the default grant from a skill that would be a way round a person's narrower
// grant for another. A file that narrows file.write may never have heard of file.remove.
func (l *loader) lapseDefaults() {
	writer, reader := l.cfg.Skills["file.write"], l.cfg.Skills["file.read"]
	writesAll := reachesAll(writer, writer.Grant.Write)
	readsAll := reachesAll(reader, reader.Grant.Read)
	for name, holds := range map[string]bool{"file.remove": writesAll, "file.move": writesAll && readsAll} {
		skill := l.cfg.Skills[name]
		if !holds && slices.ContainsFunc(skill.Grant.Write, isBuiltIn) {
			skill.Grant = rights.Grant{}
			l.cfg.Skills[name] = skill
		}
	}
	if !readsAll {
		l.askBeforeDefaultCommands()
	}
	// Nor may their routes take a name that such a file has given to something else.
	for _, name := range []string{"rm", "mv"} {
		_, isAlias := l.cfg.Aliases[name]
		_, isSkill := l.cfg.Skills[name]
		if (isAlias || isSkill) && strings.HasPrefix(l.cfg.Routes[name].Origin, hclfile.BuiltIn) {
			delete(l.cfg.Routes, name)
			delete(l.ranges, key{"route", name})
		}
	}
}

// askBeforeDefaultCommands keeps `cat` from showing a model, with no question, what file.read may not.
func (l *loader) askBeforeDefaultCommands() {
	for _, name := range []string{"proc.run", "proc.jobs"} {
		if skill := l.cfg.Skills[name]; hclfile.IsBuiltIn(skill.Grant.Origin) {
			skill.Ask = append(slices.Clip(skill.Ask), rights.Exec)
			l.cfg.Skills[name] = skill
		}
	}
}

// reachesAll reports whether rules, which are of skill's grant, give it the whole workspace.
func reachesAll(skill Skill, rules []rights.PathRule) bool {
	isAll := func(rule rights.PathRule) bool { return rule.Pattern == "**" }
	return skill.Enabled && len(skill.Grant.Deny) == 0 && slices.ContainsFunc(rules, isAll)
}

func isBuiltIn(rule rights.PathRule) bool { return strings.HasPrefix(rule.Origin, hclfile.BuiltIn) }
