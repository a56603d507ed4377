package session

import (
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"cordon/internal/base/hostpath"
	"cordon/internal/base/printable"
	"cordon/internal/catalog"
	"cordon/internal/skill/registry"
	"cordon/internal/terminal"
	"cordon/router"
)

const maxCompletions = 200

// completions gathers the candidates that begin with the word being typed.
type completions struct {
	word  string
	found []terminal.Candidate
}

func (c *completions) wants(text string) bool {
	return len(c.found) < maxCompletions && strings.HasPrefix(strings.ToLower(text), strings.ToLower(c.word)) &&
		!slices.ContainsFunc(c.found, func(other terminal.Candidate) bool { return other.Text == text+" " })
}

func (c *completions) add(text, description string) {
	if c.wants(text) {
		c.found = append(c.found, terminal.Candidate{Text: text + " ", Description: description})
	}
}

// Complete offers names, a skill's flags and choices, and paths.
func (s *Session) Complete(before string) (from int, candidates []terminal.Candidate) {
	from = wordStart(before)
	c := &completions{word: before[from:]}
	head := strings.TrimSpace(before[:from])
	d := s.Catalog.Route(head)
	name := strings.TrimLeft(c.word, "~～〜") // as the router reads them
	switch {
	case head == "" && (name != c.word || name == "") && !strings.HasPrefix(name, "/"):
		c.word = "~" + name
		s.completeNames(c, "~")
	case head == "" && strings.HasPrefix(c.word, "/") && !strings.Contains(c.word[1:], "/"):
		s.completeCommands(c)
		if len(c.found) == 0 {
			s.completePaths(c)
		}
	case strings.HasPrefix(c.word, "@"):
		from, c.word = from+1, c.word[1:]
		s.completePaths(c)
	case d.Branch == router.BranchMeta:
		s.completeMeta(c, d.Name)
	case d.Branch == router.BranchSkill && s.completeParams(c, s.Catalog.Skills.Get(d.Name), d.Args):
	default:
		s.completePaths(c)
	}
	return from, c.found
}

// wordStart finds the last word, which an open quote keeps together, or the
// value in --flag=value.
func wordStart(text string) int {
	if strings.Count(text, `"`)%2 == 1 {
		return strings.LastIndexByte(text, '"')
	}
	start := len(strings.TrimRightFunc(text, func(c rune) bool { return !unicode.IsSpace(c) }))
	if strings.HasPrefix(text[start:], "--") {
		start += strings.IndexByte(text[start:], '=') + 1
	}
	return start
}

func (s *Session) completeNames(c *completions, prefix string) {
	cfg := s.config()
	for _, name := range slices.Sorted(maps.Keys(cfg.Routes)) {
		if skill := s.Catalog.Skills.Get(cfg.Routes[name].Skill); skill != nil {
			c.add(prefix+name, skill.Description)
		}
	}
	for _, meta := range catalog.Metas {
		c.add(prefix+meta.Name, meta.Description)
	}
	for _, name := range slices.Sorted(maps.Keys(cfg.Aliases)) {
		c.add(prefix+name, "alias for "+cfg.Aliases[name].Target)
	}
	for _, skill := range s.Catalog.Skills.All {
		c.add(prefix+skill.Name, skill.Description)
	}
}

func (s *Session) completeCommands(c *completions) {
	for _, name := range s.Catalog.Commands.Names() {
		if !c.wants("/" + name) {
			continue
		}
		if command, err := s.Catalog.Commands.Get(name); err == nil {
			c.add("/"+name, strings.TrimSpace(command.ArgumentHint+" "+command.Description))
		}
	}
	for _, meta := range catalog.Metas {
		c.add("/"+meta.Name, meta.Description)
	}
}

func (s *Session) completeMeta(c *completions, name string) {
	switch name {
	case "help", "route":
		s.completeNames(c, "")
	case "skills":
		_, domains := s.domains()
		for _, domain := range domains {
			c.add(domain, "")
		}
	case "model":
		for _, name := range slices.Sorted(maps.Keys(s.config().Models)) {
			c.add(name, s.config().Models[name].ID)
		}
	case "agent":
		for _, name := range slices.Sorted(maps.Keys(s.config().Agents)) {
			c.add(name, skillsOf(s.config().Agents[name].Skills))
		}
	case "again":
		s.completePaths(c)
	}
}

// completeParams reports whether the word is a flag or a choice, and so no path.
func (s *Session) completeParams(c *completions, skill *registry.Skill, given []string) bool {
	params := skill.Params()
	if strings.HasPrefix(c.word, "-") {
		for _, p := range params {
			c.add("--"+registry.Flag(p.Name), p.Description)
		}
		c.add("--help", "Explain this skill")
		return true
	}
	for i, p := range params {
		isFirst := i == 0 && p.Positional && len(given) == 0
		if p.Choices != nil && (isFirst || len(given) > 0 && strings.TrimSuffix(given[len(given)-1], "=") == "--"+registry.Flag(p.Name)) {
			for _, choice := range p.Choices {
				c.add(choice, p.Description)
			}
			return true
		}
	}
	return false
}

func (s *Session) completePaths(c *completions) {
	dir, start := path.Split(strings.TrimPrefix(c.word, `"`))
	folder := hostpath.Absolute(s.config().Workspace, s.Catalog.Place.Name(dir+"."))
	entries, _ := os.ReadDir(folder) // a folder that is not there has no completions
	for _, entry := range entries {
		name := entry.Name()
		if !strings.HasPrefix(name, start) || start == "" && strings.HasPrefix(name, ".") ||
			printable.Line(name) != name || len(c.found) == maxCompletions {
			continue
		}
		open, end, kind := "", " ", "file"
		if strings.ContainsFunc(dir+name, unicode.IsSpace) || strings.HasPrefix(c.word, `"`) {
			open, end = `"`, `" `
		}
		if info, err := os.Stat(filepath.Join(folder, name)); err == nil && info.IsDir() { // a link to one too
			end, kind = "/", "folder"
		}
		c.found = append(c.found, terminal.Candidate{Text: open + dir + name + end, Description: kind})
	}
}
