package inspect

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"cordon/internal/base/frontmatter"
	"cordon/internal/base/hclfile"
	"cordon/internal/catalog"
	"cordon/internal/skill/registry"
	"cordon/internal/skill/toolname"
)

func sortedValues[T any](m map[string]T) []T {
	values := make([]T, 0, len(m))
	for _, key := range slices.Sorted(maps.Keys(m)) {
		values = append(values, m[key])
	}
	return values
}

// checker gathers what is wrong with a catalog, or likely to be.
type checker struct {
	*Inspector
	found []hclfile.Diagnostic
}

func (k *checker) add(severity, origin, format string, args ...any) {
	file, line := SplitOrigin(origin)
	k.found = append(k.found, hclfile.Diagnostic{Severity: severity, Summary: fmt.Sprintf(format, args...), File: file, Line: line})
}

// SplitOrigin takes "file:line" apart. The line is 0 if there is none.
func SplitOrigin(origin string) (file string, line int) {
	if i := strings.LastIndexByte(origin, ':'); i >= 0 {
		if line, err := strconv.Atoi(origin[i+1:]); err == nil {
			return origin[:i], line
		}
	}
	return origin, 0
}

// Check reads every skill and command, and returns the errors, warnings and notes.
func (c *Inspector) Check() []hclfile.Diagnostic {
	k := &checker{Inspector: c}
	for _, err := range c.Config.Warnings {
		if warning, ok := errors.AsType[hclfile.Diagnostic](err); ok {
			k.found = append(k.found, warning)
		}
	}
	for _, problem := range c.Problems() {
		k.add("warning", "", "%s", problem)
	}
	k.checkCommands()
	k.checkNames()
	k.checkExamples()
	k.checkEmbedding()
	k.checkHistory()
	k.checkServers()
	for _, skill := range c.Skills.All {
		if skill.Served == nil {
			k.checkSkill(skill)
		}
	}
	return k.found
}

func (k *checker) checkCommands() {
	commands, broken := k.Commands.All()
	for _, err := range broken {
		w := frontmatter.InFile("", err)
		k.found = append(k.found, hclfile.Diagnostic{Severity: "warning", Summary: w.Message, File: w.Path, Line: w.Line})
	}
	for _, command := range commands {
		if command.Scope == catalog.ProjectScope && command.HidesScope(catalog.UserScope) {
			k.add("warning", command.Path, "the project's /%s shadows your own; rename one of them", command.Name)
		}
	}
}

func (k *checker) checkEmbedding() {
	if e := k.Config.Embedding; e != nil && e.BaseURL == "" && e.Digest == "" {
		k.add("warning", e.Origin, "the embedding model is not used until it is pinned; `cordon embedding fetch` prints its digest")
	}
}

func (k *checker) checkNames() {
	for _, problem := range k.index().Problems() {
		severity, origin := "warning", ""
		switch problem.Subject {
		case "route":
			origin = k.Config.Routes[problem.Name].Origin
		case "alias":
			origin = k.Config.Aliases[problem.Name].Origin
		}
		if problem.Dangling {
			name, _, _ := strings.Cut(k.Config.Aliases[problem.Name].Target, " ")
			if k.Disabled(problem.Name) != nil || k.Disabled(name) != nil {
				continue // disabling a skill takes its names with it
			}
			severity = "error"
		}
		k.add(severity, origin, "%s", problem.Message)
	}
	unknown := func(origin, name string) {
		if k.Skills.Get(name) != nil || k.Disabled(name) != nil {
			return
		}
		if skill, err := k.Find(name); err != nil {
			k.add("warning", origin, "%v", err)
		} else {
			k.add("warning", origin, "%q is a route or an alias, and has no effect here; write %q", name, skill.Name)
		}
	}
	for _, settings := range sortedValues(k.Config.Skills) {
		unknown(settings.Origin, settings.Name)
	}
	for _, agent := range sortedValues(k.Config.Agents) {
		for _, name := range agent.Skills {
			if name != toolname.Task && name != toolname.Todo {
				unknown(agent.Origin, name)
			}
		}
	}
}

func (k *checker) checkSkill(skill *registry.Skill) {
	manifest, err := skill.Manifest()
	if err == nil {
		err = skill.Verify()
	}
	if err == nil && skill.IsCode {
		_, err = skill.Digest()
	}
	if diagnostics, ok := err.(*hclfile.Diagnostics); ok { //nolint:errorlint // a wrapped one has more to say
		k.found = append(k.found, diagnostics.List...)
		return
	} else if err != nil {
		k.add("error", "", "%v", err)
		return
	}
	if _, err := skill.Instructions(); err != nil {
		k.add("warning", "", "%v", err)
	}
	for _, hidden := range skill.Hides {
		k.add("warning", hidden, "skill %q is shadowed by %s; rename one of them", skill.Name, skill.Dir)
	}
	k.checkRights(skill, manifest)
}
