package gate

import (
	"context"
	"errors"
	"fmt"

	"cordon/internal/approval"
	"cordon/internal/audit"
	"cordon/runtime"
	"cordon/runtime/rights"
)

// Ask decides whether a thing that the rights allow may go ahead.
func (s *supervisor) Ask(ctx context.Context, question runtime.Question) error {
	q := approval.NewRequest(s.gate.catalog.Config, s.settings.Name, question)
	var exposures []exposure
	if q.Kind != rights.Write {
		exposures = s.exposures(ctx, question)
	}
	if q.Kind == rights.HTTP || q.Network || q.Unconfined {
		for _, e := range exposures {
			if e.Network == "deny" {
				return q.Denial(fmt.Sprintf("%s, and flow %q denies the network after that", e, e.Name), e.Origin)
			}
			q.AddFlow(e.key, fmt.Sprintf("%s, and flow %q (%s) asks before the network after that", e, e.Name, e.Origin))
		}
	}
	if err := s.obtain(ctx, q); err != nil {
		return err
	}
	for _, e := range exposures {
		if q.Job {
			s.gate.addJobRead(jobRead{s.settings.Name, e.key}, e.file)
		}
		if e.pending {
			if err := s.Scope.Conversation.MarkRead(e.key, e.file); err != nil {
				return err
			}
		}
	}
	return nil
}

func (s *supervisor) obtain(ctx context.Context, request *approval.Request) error {
	answer, err := s.consent.Obtain(ctx, request)
	if errors.Is(err, context.Canceled) && ctx.Err() == nil { // the person gave up
		s.stop(context.Canceled)
		return context.Canceled
	}
	if answer != approval.NotNeeded {
		s.mu.Lock()
		defer s.mu.Unlock()
		s.approvals.add(audit.Approval{Kind: string(request.Kind), Target: request.Target, Answer: string(answer)})
	}
	return err
}
