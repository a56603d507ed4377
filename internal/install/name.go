package install

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode/utf8"

	"cordon/config"
	"cordon/internal/skill/builtin"
	"cordon/internal/skill/skilldoc"
	"cordon/internal/skill/toolname"
)

const maxNameLength = 64

// checkName refuses a name under which a new skill would stand in for
// something else, or find a grant or an approval waiting.
func checkName(cfg *config.Config, name string, taken []string) error {
	if name == "" || name != skilldoc.NormalName(name) || utf8.RuneCountInString(name) > maxNameLength {
		return fmt.Errorf("%q cannot be a skill's name; give --name up to %d lower-case letters, digits and hyphens", name, maxNameLength)
	}
	if skill := cfg.Skills[name]; skill.Source != "" {
		return fmt.Errorf("a skill called %q is already installed, at %s; run `cordon skill update %s`, or choose another name with --name", name, skill.Origin, name)
	}
	if owner := ownerOf(cfg, name, taken); owner != "" {
		return fmt.Errorf("the name %q is taken by %s; choose another with --name", name, owner)
	}
	return nil
}

func ownerOf(cfg *config.Config, name string, taken []string) string {
	// To a model, file_read is file.read.
	same := func(other string) bool { return toolname.Of(strings.ToLower(other)) == toolname.Of(name) }
	for _, skill := range builtin.Skills() {
		if same(skill.Name) {
			return "the built-in skill " + skill.Name
		}
	}
	for _, other := range slices.Sorted(maps.Keys(cfg.Skills)) {
		if same(other) {
			return "the skill block at " + cfg.Skills[other].Origin
		}
	}
	for _, approval := range cfg.Approvals {
		if approval.Skill == name {
			return "the approval at " + approval.Origin
		}
	}
	if route, ok := cfg.Routes[name]; ok && route.Skill != name {
		return "the route at " + route.Origin
	}
	if alias, ok := cfg.Aliases[name]; ok {
		return "the alias at " + alias.Origin
	}
	if slices.ContainsFunc(taken, same) || toolname.Check([]string{name}) != nil {
		return "another skill or a command of Cordon's"
	}
	return ""
}
