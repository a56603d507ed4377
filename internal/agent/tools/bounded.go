package tools

import (
	"context"
	"fmt"
	"strings"

	"cordon/internal/agent"
	"cordon/internal/audit"
	"cordon/internal/catalog"
	"cordon/internal/skill/registry"
	"cordon/internal/skill/skilldoc"
)

const boundedInstructions = "You carry out one request with one skill, under that skill's own grant. Its packages are installed already: do not try to install any. Whoever asked sees only your last message: say there what you did, or what you need."

// delegates reports whether using skill starts a sub-turn.
func (s Set) delegates(skill *registry.Skill) bool {
	return s.Delegate != nil && s.Caller.Bounded == nil && s.Catalog.Grants.Bounded(skill)
}

// Bound returns the sub-turn in which a bounded skill's text is read and obeyed.
func (s Set) Bound(skill *registry.Skill, request string) (SubTurn, error) {
	prompt, err := Instructions(skill, request)
	s.Gate.Log(s.Caller.Scope, audit.Record{Kind: audit.Call, Skill: skill.Name, Asker: s.Caller.Asker, Read: []string{skill.Path}, Outcome: err})
	bounded := s.inner(skill.Name)
	bounded.Caller.Bounded = skill
	return SubTurn{Set: bounded, Instructions: boundedInstructions, Request: request, Prompt: prompt}, err
}

func (s Set) delegateTo(ctx context.Context, skill *registry.Skill, request string) (string, error) {
	if strings.TrimSpace(request) == "" {
		return "", fmt.Errorf(`%s is bounded, so it does the work itself and sees nothing of this conversation; call again with all that it needs in "request"`, skill.Name)
	}
	sub, err := s.Bound(skill, request)
	if err != nil {
		return "", err
	}
	answer, err := s.Delegate(ctx, sub)
	return agent.Untrusted(skill.Name, answer), err
}

// lends reports whether the sub-turn of the bounded skill own may use other. Another skill's
// text is among its tools only if they were published together, and own's grant is no wider.
func (s Set) lends(own, other *registry.Skill) bool {
	if other.IsCode {
		return catalog.Lends(other)
	}
	location := s.source(own).Location
	together := location != "" && location == s.source(other).Location
	return together && (!s.Catalog.Grants.Bounded(other) || s.Catalog.Grants.Within(own, other))
}

// checkReadable keeps a bounded skill's text from a model that its grant does not bind.
func (s Set) checkReadable(skill *registry.Skill) error {
	switch {
	case s.delegates(skill):
		return fmt.Errorf(`%w: %s is bounded, so only its own turn reads its files; give it a "request" instead`, skilldoc.ErrDenied, skill.Name)
	case s.Delegate == nil && s.Catalog.Grants.RequiresBounds():
		return fmt.Errorf("%w: a policy requires that every skill is bounded, and Cordon cannot bound what this client's model does with a text; %s runs the scripts of %s",
			skilldoc.ErrDenied, scriptTool, skill.Name)
	}
	return nil
}

// unboundedNotice follows a bounded skill's text to a model that is not Cordon's.
func (s Set) unboundedNotice(skill *registry.Skill) string {
	if s.Delegate != nil || !s.Catalog.Grants.Bounded(skill) {
		return ""
	}
	return fmt.Sprintf("\n\n(Run this skill's scripts with %s, which keeps them to its grant. Nothing bounds what you do with other tools on its word.)", scriptTool)
}
