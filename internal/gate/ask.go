package gate

import (
	"context"
	"errors"
	"fmt"

	"cordon/internal/approval"
	"cordon/runtime"
	"cordon/runtime/rights"
)

// Ask decides whether a thing that the rights allow may go ahead.
func (s *supervisor) Ask(ctx context.Context, question runtime.Question) error {
	err := s.decide(ctx, question)
	if question.Kind == rights.HTTP && question.Job && errors.Is(err, approval.ErrNobodyToAsk) {
		s.postpone(question)
	}
	return err
}

func (s *supervisor) decide(ctx context.Context, question runtime.Question) error {
	request := approval.NewRequest(s.config, s.settings.Name, question)
	var exposures []exposure
	if question.Kind != rights.Write {
		exposures = s.exposures(ctx, question)
	}
	if question.Kind == rights.HTTP || question.Network || question.Unconfined {
		if err := applyFlows(request, exposures); err != nil {
			return err
		}
	}
	if err := s.settleFirst(ctx, request); err != nil {
		return err
	}
	if err := s.obtain(ctx, request); err != nil {
		return err
	}
	s.noteForDraft(request)
	return s.noteExposures(question, exposures)
}

// applyFlows refuses a way to the network, or has a person asked about it.
func applyFlows(request *approval.Request, exposures []exposure) error {
	for _, e := range exposures {
		switch {
		case e.Network == "deny":
			return request.Denial(fmt.Sprintf("%s, and flow %q denies the network after that", e.what, e.Name), e.Origin)
		case e.Default && request.Trusted:
		default:
			reason := fmt.Sprintf("%s, and flow %q (%s) asks before the network after that", e.what, e.Name, e.Origin)
			request.AddFlow(e.key, reason, e.Default)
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
	if errors.Is(err, approval.ErrNobodyToAsk) && request.TrustWouldDo() {
		s.noteUntrusted(request)
	}
	if answer != approval.NotNeeded {
		s.noteAnswer(string(request.Kind), request.Subject(), answer)
	}
	return err
}
