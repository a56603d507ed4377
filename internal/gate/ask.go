package gate

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"

	"cordon/internal/audit"
	"cordon/internal/catalog/hcledit"
	"cordon/internal/terminal"
	"cordon/runtime"
	"cordon/runtime/rights"
)

// Person answers questions. The error is terminal.ErrNoTerminal if nobody can.
type Person interface {
	Approve(context.Context, terminal.Approval) (terminal.Choice, error)
}

// answers is a set of things that a person agreed to.
type answers struct{ keys sync.Map }

func (a *answers) add(keys []string) {
	for _, key := range keys {
		a.keys.Store(key, true)
	}
}

func (a *answers) cover(keys []string) bool {
	return !slices.ContainsFunc(keys, func(key string) bool {
		_, ok := a.keys.Load(key)
		return !ok
	})
}

var choiceNames = map[terminal.Choice]string{
	terminal.No: "no", terminal.Once: "once", terminal.Conversation: "conversation", terminal.Always: "always",
}

// Ask decides whether a thing that the rights allow may go ahead.
func (s *supervisor) Ask(ctx context.Context, question runtime.Question) error {
	q := newQuery(s.gate.catalog.Config, s.settings.Name, question)
	var trips []trip
	if q.Kind != rights.Write {
		trips = s.trips(ctx, question)
	}
	if q.Kind == rights.HTTP || q.Network || q.Unconfined {
		for _, t := range trips {
			if t.Network == "deny" {
				return q.denial(fmt.Sprintf("%s, and flow %q denies the network after that", t, t.Name), t.Origin)
			}
			q.addFlow(t)
		}
	}
	if err := s.obtain(ctx, q); err != nil {
		return err
	}
	for _, t := range trips {
		if q.Job {
			s.gate.addJobRead(jobRead{q.skill, t.key}, t.file)
		}
		if t.pending {
			if err := s.Scope.Conversation.MarkRead(t.key, t.file); err != nil {
				return err
			}
		}
	}
	return nil
}

// obtain finds consent in the cheapest place that may give it.
func (s *supervisor) obtain(ctx context.Context, q *query) error {
	policyAsks := s.gate.catalog.Config.AlwaysAsks(q.Kind)
	switch {
	case q.everyTime:
	case q.Kind == rights.HTTP && s.once.cover(q.keys):
		return nil
	case s.Scope.answers.cover(q.keys):
		s.noteAnswer(q, "conversation")
		return nil
	case len(q.needsPerson) > 0:
	case !slices.Contains(s.settings.Ask, q.Kind):
		return nil
	case policyAsks:
		q.needsPerson = append(q.needsPerson, "a policy has every "+string(q.Kind)+" asked about")
	case q.saved || s.gate.saved.cover(q.keys):
		s.noteAnswer(q, "always")
		return nil
	case s.gate.options.Yes:
		s.noteAnswer(q, "flag")
		return nil
	}
	return s.askPerson(ctx, q)
}

func (s *supervisor) askPerson(ctx context.Context, q *query) error {
	choice, err := s.Person.Approve(ctx, q.approval(s.Asker))
	switch {
	case errors.Is(err, terminal.ErrNoTerminal):
		return q.unanswered()
	case errors.Is(err, terminal.ErrInterrupted):
		s.stop(context.Canceled)
		return context.Canceled
	case err != nil:
		return err
	}
	s.noteAnswer(q, choiceNames[choice])
	if choice == terminal.No {
		return q.denial("the user said no", "")
	}
	s.once.add(q.keys)
	if choice >= terminal.Conversation && slices.Contains(q.offers(), terminal.Conversation) {
		s.Scope.answers.add(q.keys)
	}
	if choice == terminal.Always && slices.Contains(q.offers(), terminal.Always) {
		if _, err := hcledit.SaveApproval(s.gate.catalog.Config, q.rule); err != nil {
			s.gate.options.Warn("the answer holds for this conversation only, as it could not be saved: " + err.Error())
		} else {
			s.gate.saved.add(q.keys)
		}
	}
	return nil
}

func (s *supervisor) noteAnswer(q *query, answer string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.approvals.add(audit.Approval{Kind: string(q.Kind), Target: q.target, Answer: answer})
}
