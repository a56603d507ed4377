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
	writesAll := writer.Enabled && coversAll(writer.Grant.Write)
	readsAll := reader.Enabled && coversAll(reader.Grant.Read)
	for name, holds := range map[string]bool{"file.remove": writesAll, "file.move": writesAll && readsAll} {
		skill := l.cfg.Skills[name]
		if !holds && slices.ContainsFunc(skill.Grant.Write, isBuiltIn) {
			skill.Grant = rights.Grant{}
			l.cfg.Skills[name] = skill
		}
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

func coversAll(rules []rights.PathRule) bool {
	return slices.ContainsFunc(rules, func(rule rights.PathRule) bool { return rule.Pattern == "**" })
}

func isBuiltIn(rule rights.PathRule) bool { return strings.HasPrefix(rule.Origin, hclfile.BuiltIn) }
