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
	if !readsAll { // cat would show a model, with no question, what file.read may not
		l.askBeforeDefaultCommands("proc.run")
	}
	if !readsAll || !runsAll(l.cfg.Skills["proc.run"]) {
		l.askBeforeDefaultCommands("proc.jobs")
	}
	if !l.cfg.Skills["web.fetch"].Enabled { // curl would take its place
		l.keepDefaultCommandsOffline("proc.run")
		l.keepDefaultCommandsOffline("proc.jobs")
	}
}

func (l *loader) keepDefaultCommandsOffline(name string) {
	skill := l.cfg.Skills[name]
	if !hclfile.IsBuiltIn(skill.Grant.Origin) {
		return
	}
	skill.Grant.Exec = slices.Clone(skill.Grant.Exec)
	for i := range skill.Grant.Exec {
		skill.Grant.Exec[i].HTTP = nil
	}
	l.cfg.Skills[name] = skill
}

func (l *loader) askBeforeDefaultCommands(name string) {
	if skill := l.cfg.Skills[name]; hclfile.IsBuiltIn(skill.Grant.Origin) {
		skill.Ask = append(slices.Clip(skill.Ask), rights.Exec)
		l.cfg.Skills[name] = skill
	}
}

// yieldNames keeps the built-ins that came after the first release, and their
// routes, from taking a name that a person's file has given to something else.
func (l *loader) yieldNames() {
	c := l.cfg
	for route, name := range map[string]string{"rm": "file.remove", "mv": "file.move"} {
		// A model knows file.remove as file_remove.
		twin, skill := c.Skills[strings.ReplaceAll(name, ".", "_")], c.Skills[name]
		hasTwin := twin.Source != "" && twin.Enabled
		if hasTwin && hclfile.IsBuiltIn(skill.Origin) {
			skill.Enabled, skill.Origin = false, twin.Origin
			c.Skills[name] = skill
		}
		_, isAlias := c.Aliases[route]
		_, isSkill := c.Skills[route]
		if (isAlias || isSkill || hasTwin || skill.Source != "") && hclfile.IsBuiltIn(c.Routes[route].Origin) {
			delete(c.Routes, route)
			delete(l.ranges, key{"route", route})
		}
	}
}

// runsAll reports whether skill may run any command.
func runsAll(skill Skill) bool {
	return skill.Enabled && slices.ContainsFunc(skill.Grant.Exec, func(rule rights.ExecRule) bool { return rule.Pattern == "**" })
}

// reachesAll reports whether rules, which are of skill's grant, give it the whole workspace.
func reachesAll(skill Skill, rules []rights.PathRule) bool {
	isAll := func(rule rights.PathRule) bool { return rule.Pattern == "**" }
	return skill.Enabled && len(skill.Grant.Deny) == 0 && slices.ContainsFunc(rules, isAll)
}

func isBuiltIn(rule rights.PathRule) bool { return strings.HasPrefix(rule.Origin, hclfile.BuiltIn) }
