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
}

func coversAll(rules []rights.PathRule) bool {
	return slices.ContainsFunc(rules, func(rule rights.PathRule) bool { return rule.Pattern == "**" })
}

func isBuiltIn(rule rights.PathRule) bool { return strings.HasPrefix(rule.Origin, hclfile.BuiltIn) }
