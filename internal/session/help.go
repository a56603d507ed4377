package session

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"cordon/internal/base/printable"
	"cordon/internal/catalog"
	"cordon/internal/cli/exit"
	"cordon/internal/skill/registry"
	"cordon/router"
)

// maxInHelp is how many of a group ~help lists. It also keeps ~help from
// reading every command's file and every skill's manifest.
const maxInHelp = 20

const prefixHelp = `~name ARG…   runs a skill or a command of Cordon's, with no model
/name ARG…   expands a markdown command into a prompt for the model
!COMMAND     runs a command in the sandbox
Anything else goes to the model, which may call skills. @PATH attaches a file.
`

const helpFooter = `~NAME --help explains a skill. "~search TODO -- sum up" hands its output to the model.`

const metaDomain = "meta"

var builtInDomains = []string{"files", "process", "information", metaDomain}

// domains returns the skills by domain, and the domains in order.
func (s *Session) domains() (map[string][]*registry.Skill, []string) {
	return byDomain(s.Catalog.Skills.All)
}

// helpSkills leaves out the discovered code skills after the first few, since
// only its manifest tells a skill's domain.
func (s *Session) helpSkills() (skills []*registry.Skill, leftOut int) {
	found := 0
	skills = slices.DeleteFunc(slices.Clone(s.Catalog.Skills.All), func(skill *registry.Skill) bool {
		if skill.Source != registry.Discovered || !skill.IsCode {
			return false
		}
		found++
		return found > maxInHelp
	})
	return skills, max(0, found-maxInHelp)
}

func byDomain(skills []*registry.Skill) (map[string][]*registry.Skill, []string) {
	groups := map[string][]*registry.Skill{}
	for _, skill := range skills {
		domain := skill.Domain()
		groups[domain] = append(groups[domain], skill)
	}
	others := slices.DeleteFunc(slices.Sorted(maps.Keys(groups)), func(domain string) bool { return slices.Contains(builtInDomains, domain) })
	return groups, slices.Concat(builtInDomains, others)
}

// width is that of a result: a pipe or a file gets each row on one line.
func (in *input) width() int {
	if in.Capture || !in.Terminal.ShowsResults() {
		return 1 << 20
	}
	return in.Terminal.Width()
}

func (in *input) help() error {
	if len(in.Args) > 0 {
		return in.helpOn(in.Args[0])
	}
	c, rows := in.Catalog, table{}
	listed, leftOut := in.helpSkills()
	groups, order := byDomain(listed)
	for _, domain := range order {
		skills := groups[domain]
		if len(skills) > 0 || domain == metaDomain {
			rows.heading(domain)
		}
		if domain == metaDomain {
			rows.addMetas()
		}
		for _, skill := range skills[:min(len(skills), maxInHelp)] {
			rows.add("~"+skill.Usage(c.ShortName(skill.Name)), firstSentence(skill.Description))
		}
		if len(skills) > maxInHelp {
			rows.add("…", fmt.Sprintf("%d more: ~skills %s", len(skills)-maxInHelp, domain))
		}
	}
	if leftOut > 0 {
		rows.heading("other skills")
		rows.add("…", fmt.Sprintf("%d more: ~skills", leftOut))
	}
	in.addUnlisted(&rows)
	in.addCommands(&rows)
	rows.heading("aliases")
	var aliases []string
	for _, name := range slices.Sorted(maps.Keys(c.Config.Aliases)) {
		aliases = append(aliases, "~"+name+" = "+c.Config.Aliases[name].Target)
	}
	rows.add(strings.Join(aliases, ", "), "")
	return in.print(prefixHelp + "\n" + rows.String(in.width()) + "\n" + helpFooter)
}

func (t *table) addMetas() {
	for _, meta := range catalog.Metas {
		t.add(strings.TrimSpace("~"+meta.Name+" "+meta.Arguments), meta.Description)
	}
}

// firstSentence keeps lists short: other tools' descriptions run to paragraphs.
func firstSentence(text string) string {
	const longest = 160
	if end := strings.Index(text, ". "); end > 0 {
		text = text[:end+1]
	}
	if runes := []rune(text); len(runes) > longest {
		return string(runes[:longest]) + "…"
	}
	return text
}

func (in *input) addCommands(rows *table) {
	names := in.Catalog.Commands.Names()
	if len(names) > 0 {
		rows.heading("commands")
	}
	for _, name := range names[:min(len(names), maxInHelp)] {
		if command, err := in.Catalog.Commands.Get(name); err != nil {
			rows.add("/"+name, err.Error())
		} else {
			rows.add(strings.TrimSpace("/"+name+" "+command.ArgumentHint), firstSentence(command.Description))
		}
	}
	if len(names) > maxInHelp {
		rows.add("…", fmt.Sprintf("%d more: cordon command list", len(names)-maxInHelp))
	}
}

// overview is the names alone, by group.
func (in *input) overview() string {
	rows := table{}
	add := func(group string, names []string) {
		if len(names) > maxInHelp {
			names = append(names[:maxInHelp], "…")
		}
		if len(names) > 0 {
			rows.add(group, strings.Join(names, " "))
		}
	}
	groups, order := in.domains()
	for _, domain := range order {
		var names []string
		for _, meta := range catalog.Metas {
			if domain == metaDomain {
				names = append(names, "~"+meta.Name)
			}
		}
		for _, skill := range groups[domain] {
			names = append(names, "~"+in.Catalog.ShortName(skill.Name))
		}
		add(domain, names)
	}
	commands := in.Catalog.Commands.Names()
	for i := range commands {
		commands[i] = "/" + commands[i]
	}
	add("commands", commands)
	return rows.String(in.Terminal.Width() - 2)
}

// lookUp routes a name that may lack its prefix.
func (s *Session) lookUp(name string) router.Decision {
	decision := s.Catalog.Route(name)
	if decision.Branch != router.BranchPrompt {
		return decision
	}
	decision = s.Catalog.Route("~" + name)
	if macro := s.Catalog.Route("/" + name); decision.Branch == router.BranchUnknown && macro.Branch == router.BranchMacro {
		return macro
	}
	return decision
}

func (in *input) helpOn(name string) error {
	c, decision := in.Catalog, in.lookUp(name)
	switch decision.Branch {
	case router.BranchMeta:
		meta := catalog.Metas[slices.IndexFunc(catalog.Metas, func(m catalog.Meta) bool { return m.Name == decision.Name })]
		return in.print(strings.TrimSpace("~"+meta.Name+" "+meta.Arguments) + "\n" + meta.Description)
	case router.BranchSkill:
		return in.print(c.Skills.Get(decision.Name).Help(c.ShortName(decision.Name)))
	case router.BranchMacro:
		command, err := c.Commands.Get(decision.Name)
		if err != nil {
			return exit.With(exit.Usage, err)
		}
		usage := strings.TrimSpace("/" + command.Name + " " + command.ArgumentHint)
		return in.print(printable.Text(fmt.Sprintf("%s\n%s\nFrom %s", usage, command.Description, command.Path)))
	}
	if groups, _ := in.domains(); groups[strings.ToLower(name)] != nil {
		return in.skills()
	}
	advice := "~help lists the names"
	if len(decision.Suggestions) > 0 {
		advice = "did you mean " + strings.Join(decision.Suggestions, " or ") + "?"
	}
	return cmp.Or(c.Disabled(name), exit.Errorf(exit.Usage, "nothing is called %q; %s", name, advice))
}

func (in *input) skills() error {
	groups, order := in.domains()
	order = slices.DeleteFunc(order, func(domain string) bool { return groups[domain] == nil })
	rows := table{}
	for _, domain := range order {
		if len(in.Args) > 0 && !strings.EqualFold(domain, in.Args[0]) {
			continue
		}
		rows.heading(domain)
		for _, skill := range groups[domain] {
			label := skill.Name
			if short := in.Catalog.ShortName(label); short != label {
				label += " (~" + short + ")"
			}
			rows.add(label, firstSentence(skill.Description))
		}
	}
	if len(in.Args) > 0 && len(rows.rows) == 0 {
		if !strings.EqualFold(in.Args[0], metaDomain) {
			return exit.Errorf(exit.Usage, "there is no domain %q; there are %s", in.Args[0], strings.Join(order, ", "))
		}
		rows.addMetas()
	}
	return in.print(rows.String(in.width()))
}
