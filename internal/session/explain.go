package session

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"cordon/internal/agent/tools"
	"cordon/internal/base/printable"
	"cordon/internal/catalog"
	"cordon/internal/cli/exit"
	"cordon/internal/skill/registry"
	"cordon/router"
)

// Explanation is where a line would go. Its JSON form is part of the command line.
type Explanation struct {
	Branch router.Branch `json:"branch"`
	Name   string        `json:"name"`
	// Prompt is the text that the model would get.
	Prompt      string      `json:"prompt"`
	Candidates  []Candidate `json:"candidates"`
	Confident   bool        `json:"confident"`
	Suggestions []string    `json:"suggestions"`
	Args        []string    `json:"args"`
	Via         []string    `json:"via"`

	plausible bool
}

// Candidate is a skill that may fit a prompt.
type Candidate struct {
	Name  string  `json:"name"`
	Score float64 `json:"score"`
	Why   string  `json:"why"`
}

// Explain routes a line and runs nothing.
func Explain(ctx context.Context, c *catalog.Catalog, ranker *Ranker, line string, warn func(string)) (Explanation, error) {
	d := c.Route(line)
	e := Explanation{
		Branch: d.Branch, Name: d.Name, Confident: d.Branch == router.BranchMeta || d.Branch == router.BranchSkill, Candidates: []Candidate{},
		Suggestions: append([]string{}, d.Suggestions...), Args: append([]string{}, d.Args...), Via: append([]string{}, d.Via...),
	}
	switch d.Branch {
	case router.BranchSkill:
		var err error
		e.Prompt = d.FollowUp
		if c.Skills.Get(d.Name).IsInstructions() {
			e.Prompt, err = tools.Instructions(c.Skills.Get(d.Name), d.RawArgs)
		}
		return e, err
	case router.BranchMacro:
		command, err := c.Commands.Get(d.Name)
		if err != nil {
			return e, exit.With(exit.Usage, err)
		}
		e.Prompt = command.Expand(d.RawArgs)
	case router.BranchPrompt:
		e.Prompt = d.RawArgs
	default:
		return e, nil
	}
	ranking := ranker.rank(ctx, d.Branch, e.Prompt, warn)
	e.Confident, e.plausible = ranking.Confident, ranking.Plausible
	for _, candidate := range ranking.Candidates {
		e.Candidates = append(e.Candidates, Candidate{candidate.Name, candidate.Score, candidate.Why()})
	}
	return e, nil
}

// String is safe for a terminal.
func (e Explanation) String() string {
	var out strings.Builder
	line := func(format string, args ...any) { out.WriteString(printable.Line(fmt.Sprintf(format, args...)) + "\n") }
	switch e.Branch {
	case router.BranchMeta:
		line("meta %s: answered by Cordon itself", e.Name)
	case router.BranchSkill:
		line("skill %s: called by name", e.Name)
	case router.BranchMacro:
		line("macro %s: expanded, then sent to the model", e.Name)
	case router.BranchPrompt:
		line("prompt: sent to the model")
	default:
		line("unknown %s: nothing has this name", e.Name)
	}
	if len(e.Via) > 0 {
		line("  through %s", strings.Join(e.Via, ", "))
	}
	if len(e.Args) > 0 {
		line("  arguments %q", e.Args)
	}
	if len(e.Suggestions) > 0 {
		line("  did you mean %s?", strings.Join(e.Suggestions, " or "))
	}
	if e.Prompt != "" && e.Branch != router.BranchPrompt {
		line("  the model gets:")
		for text := range strings.SplitSeq(strings.TrimSpace(e.Prompt), "\n") {
			line("  | %s", text)
		}
	}
	switch {
	case len(e.Candidates) > 0 && e.Confident:
		line("  skills that may fit (confident):")
	case e.plausible:
		line("  skills that may fit (none is well ahead):")
	case len(e.Candidates) > 0:
		line("  skills that may fit (not confident, so the model gets no hint):")
	case e.Branch == router.BranchPrompt:
		line("  no skill matches")
	}
	for _, candidate := range e.Candidates {
		line("  %6.3f %s = %s", candidate.Score, candidate.Name, candidate.Why)
	}
	return out.String()
}

func (in *input) route(ctx context.Context) error {
	if len(in.Args) == 0 {
		return exit.Errorf(exit.Usage, "usage: ~route SKILL, or ~route LINE")
	}
	if skill, err := in.Catalog.Find(in.RawArgs); err == nil {
		return in.routesTo(skill)
	}
	line := in.RawArgs
	if len(in.Args) == 1 {
		line = in.Args[0] // without its quotes
	}
	explanation, err := Explain(ctx, in.Catalog, in.ranker, line, in.Terminal.Warn)
	if err != nil {
		return err
	}
	return in.print(explanation.String())
}

func (in *input) routesTo(skill *registry.Skill) error {
	c, rows := in.Catalog, table{}
	rows.heading(skill.Name + ": " + firstSentence(skill.Description))
	rows.add("~"+skill.Name, "its own name")
	addWords := func(keywords, examples []string) {
		if len(keywords) > 0 {
			rows.add("  keywords", strings.Join(keywords, ", "))
		}
		for _, example := range examples {
			rows.add("  example", example)
		}
	}
	if manifest, _ := skill.Manifest(); manifest != nil {
		addWords(manifest.Keywords, manifest.Examples)
	}
	for _, route := range c.RoutesTo(skill.Name) {
		rows.add("~"+route.Name, fmt.Sprintf("route at %s, priority %d", route.Origin, route.Priority))
		addWords(route.Keywords, route.Examples)
	}
	for _, name := range slices.Sorted(maps.Keys(c.Config.Aliases)) {
		if d := c.Route("~" + name); d.Branch == router.BranchSkill && d.Name == skill.Name {
			rows.add("~"+name, fmt.Sprintf("alias for %q at %s", c.Config.Aliases[name].Target, c.Config.Aliases[name].Origin))
		}
	}
	return in.print(rows.String(in.width()))
}
