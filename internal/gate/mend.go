package gate

// A person at the prompt can mend a denial: add the narrowest rule that would
// have allowed it, and have the call run again.

import (
	"context"
	"errors"
	"os"
	"slices"
	"sync"

	"cordon/internal/approval"
	"cordon/internal/audit"
	"cordon/internal/base/fault"
	"cordon/internal/base/hostpath"
	"cordon/internal/catalog/hcledit"
	"cordon/runtime/rights"
)

// maxMended keeps the question short enough to be read.
const maxMended = 10

// additions are the rules that a person has added to grants, by skill.
type additions struct {
	mu      sync.Mutex
	bySkill map[string][]rights.Grant
}

func (a *additions) add(skill string, more rights.Grant) {
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.bySkill == nil {
		a.bySkill = map[string][]rights.Grant{}
	}
	a.bySkill[skill] = append(a.bySkill[skill], more)
}

func (a *additions) of(skill string) []rights.Grant {
	a.mu.Lock()
	defer a.mu.Unlock()
	return slices.Clone(a.bySkill[skill])
}

// additionsFor returns all that was added to a skill's grant for request.
func (g *Gate) additionsFor(request Request, skill string) []rights.Grant {
	return slices.Concat(g.savedRules.of(skill), request.Scope.rules.of(skill), request.rules)
}

// mend offers the person a rule for what the call was denied. It returns the rule
// if the call should run again with it.
func (s *supervisor) mend(ctx context.Context, request Request, report Report) (*rights.Grant, error) {
	s.mu.Lock()
	denials, ranCommand := slices.Clone(s.denials), len(s.record.Commands) > 0
	actedOutside := ranCommand || len(s.record.Requests) > 0
	missesPort := false
	for _, withheld := range s.withheld {
		if withheld.Kind == rights.Listen {
			missesPort = request.Asker == audit.Person // a model reaches the server without it
			denials = append(denials, withheld)
		} else if _, err := os.Lstat(hostpath.Absolute(s.config.Workspace, withheld.Target)); err == nil { // most are guesses that name nothing
			denials = append(denials, withheld)
		}
	}
	s.mu.Unlock()
	// A module that coped with a denial needs no help, but a program's status says little.
	failed := fault.Of(report.Err) == fault.Denied || ranCommand && (report.Err == nil || errors.As(report.Err, new(*StatusError)))
	if !request.CanMend || request.Stdin != nil || !failed && !missesPort || ctx.Err() != nil {
		return nil, nil
	}
	rule, mended := s.gate.narrowestRule(request, denials)
	if len(mended) == 0 {
		return nil, nil
	}
	choice, err := s.Person.Approve(ctx, s.mendQuestion(rule, mended, actedOutside))
	if errors.Is(err, context.Canceled) {
		return nil, context.Canceled
	} else if err != nil {
		return nil, nil // the denial stands
	}
	for _, d := range mended {
		s.noteAnswer("grant", string(d.Kind)+" "+d.Target, choice.Answer())
	}
	switch choice {
	case approval.No:
		for _, d := range mended {
			s.Scope.declined.Store(d, true)
		}
		return nil, nil
	case approval.Conversation:
		s.Scope.rules.add(s.settings.Name, rule)
	case approval.Always:
		s.saveRule(rule)
	}
	return &rule, nil
}

func (s *supervisor) mendQuestion(rule rights.Grant, mended []denial, actedOutside bool) approval.Question {
	q := approval.Question{
		Skill: s.settings.Name, AskedBy: s.consent.AskedBy, Action: "go beyond its grant", Detail: hcledit.Rules(rule),
		Offer: []approval.Choice{approval.Conversation, approval.Always},
		Rule:  "that rule for " + s.settings.Name + " in your own agent.hcl, for this workspace",
		Notes: []string{"Its grant lacks the rule above. A yes adds it, and runs the call again from its start."},
	}
	if actedOutside {
		q.Notes = append(q.Notes, "What it has already run or sent happens a second time.")
	}
	return q
}

func (s *supervisor) saveRule(rule rights.Grant) {
	if err := hcledit.SaveAllowance(s.gate.catalog.Config, s.settings.Name, rule); err != nil {
		s.gate.options.Warn("the rule holds for this conversation only, as it could not be saved: " + err.Error())
		s.Scope.rules.add(s.settings.Name, rule)
		return
	}
	s.gate.savedRules.add(s.settings.Name, rule)
}
