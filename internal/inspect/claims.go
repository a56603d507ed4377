package inspect

import (
	"fmt"
	"strings"

	"cordon/config"
	"cordon/router"
)

// Outcome is the result of one test block. Its JSON form is part of the command line.
type Outcome struct {
	Name string `json:"name"`
	OK   bool   `json:"ok"`
	// Detail says what was found.
	Detail string `json:"detail"`
	File   string `json:"file"`
	Line   int    `json:"line"`
}

// RunTest checks a test block, offline.
func (c *Inspector) RunTest(t config.Test) Outcome {
	o := Outcome{Name: t.Name}
	o.File, o.Line = SplitOrigin(t.Origin)
	if t.Input != "" {
		o.OK, o.Detail = c.testRoute(t.Input, t.RoutesTo)
		return o
	}
	decision, err := c.Decide(t.Skill, t.Kind, t.Target)
	if err != nil { // a mistyped skill must not pass for a denial
		o.Detail = err.Error()
		return o
	}
	o.OK, o.Detail = Verdict(decision) == t.Expect, decision.String()
	if !o.OK {
		o.Detail = fmt.Sprintf("expected %s, but %s", t.Expect, o.Detail)
	}
	return o
}

// testRoute takes for want a skill, a route's name, a command or a meta command.
func (c *Inspector) testRoute(input, want string) (bool, string) {
	decision := c.Route(input)
	got, isSkill := decision.Name, decision.Branch == router.BranchSkill
	switch decision.Branch {
	case router.BranchUnknown:
		return false, fmt.Sprintf("expected %s, but nothing is called %q", want, got)
	case router.BranchPrompt:
		ranking := c.index().Rank(decision.RawArgs)
		if !ranking.Plausible {
			return false, fmt.Sprintf("expected %s, but the router is sure of no skill; add keywords or examples to its route", want)
		}
		got, isSkill = ranking.Candidates[0].Name, true
	}
	name := strings.TrimLeft(want, "~/")
	if strings.EqualFold(got, name) || isSkill && c.Config.Routes[strings.ToLower(name)].Skill == got {
		return true, "goes to " + got
	}
	return false, fmt.Sprintf("expected %s, but it goes to %s; `cordon route` says why", want, got)
}
