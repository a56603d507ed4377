package tools

import (
	"fmt"
	"strings"

	"cordon/internal/agent"
	"cordon/internal/catalog"
	"cordon/internal/skill/registry"
	"cordon/internal/skill/skilldoc"
)

const maxSuggested = 3

// overview says as much of the instruction skills as fits: all, their names, or their number.
// No description is cut to fit, since its end is what says when to use the skill.
func (s Set) overview(skills []*registry.Skill) string {
	if whole := s.describe(skills); len(whole) <= s.ListBytes {
		return whole
	}
	text := fmt.Sprintf(" There are %d. Give words as the name to find one, or * for all their descriptions.", len(skills))
	names := make([]string, len(skills))
	for i, skill := range skills {
		names[i] = s.marked(skill)
	}
	if withNames := text + " Their names: " + strings.Join(names, ", "); len(withNames) <= s.ListBytes {
		return withNames
	}
	return text
}

// Suggestions describes the best of candidates for one prompt, if the tool itself had no room to.
func (s Set) Suggestions(candidates []string) []agent.Data {
	skills := s.instructionsAmong(candidates)
	if len(skills) == 0 || len(s.describe(s.instructionSkills())) <= s.ListBytes {
		return nil
	}
	return []agent.Data{{
		Source: catalog.InstructionTool, Title: "(Skills that may fit:)",
		Text: strings.TrimSpace(s.describe(skills[:min(len(skills), maxSuggested)])),
	}}
}

func (s Set) describe(skills []*registry.Skill) string {
	var list strings.Builder
	for _, skill := range skills {
		description := []rune(strings.Join(strings.Fields(skill.Description), " "))
		fmt.Fprintf(&list, "\n- %s: %s", s.marked(skill), string(description[:min(len(description), skilldoc.MaxDescriptionRunes)]))
	}
	return list.String()
}

func (s Set) marked(skill *registry.Skill) string {
	if s.Caller.Bounded == nil && s.Catalog.Grants.Bounded(skill) {
		return skill.Name + " (bounded)"
	}
	return skill.Name
}
