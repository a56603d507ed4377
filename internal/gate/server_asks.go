package gate

// This file holds what an MCP server asks and tells while it is called.

import (
	"context"
	"io"
	"net/http"

	"cordon/internal/approval"
	"cordon/internal/base/printable"
	"cordon/runtime"
	"cordon/runtime/rights"
)

// Ask puts a server's questions as those of any call, with two exceptions.
func (v *visit) Ask(ctx context.Context, question runtime.Question) error {
	switch {
	case question.Kind == rights.Exec:
		v.server.question = question
	case question.Kind == rights.Write: // agreeing to its start was not agreeing to all that it would write
		question.Argv = nil
	case question.Argv == nil && question.Method != http.MethodPost && question.BodySize == 0:
		return nil // Cordon listens on, or ends, a session that was agreed to, and sends nothing with that
	}
	return v.supervisor.Ask(ctx, question)
}

// attend has the server's own messages go to this call, until the result is called.
func (v *visit) attend(ctx context.Context) (leave func()) {
	s := v.server
	s.mu.Lock()
	defer s.mu.Unlock()
	ctx, cancel := context.WithCancel(ctx)
	s.visit, v.ctx, v.link = v, ctx, s.link
	return func() {
		cancel()
		s.mu.Lock()
		defer s.mu.Unlock()
		s.visit = nil
	}
}

func (s *server) visitor() *visit {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.visit
}

// Progress implements [client.Host].
func (s *server) Progress(text string) {
	s.mu.Lock()
	defer s.mu.Unlock() // nothing is written once the call has left
	if s.visit != nil && s.visit.call.CommandOutput != nil {
		_, _ = io.WriteString(s.visit.call.CommandOutput, printable.Line(text)+"\n")
	}
}

// Refused implements [client.Host].
func (s *server) Refused(what string) {
	if v := s.visitor(); v != nil {
		decision := rights.Decision{Skill: v.name(), Kind: "use", Target: what, Cause: "no server may"}
		v.Observe(runtime.Event{Denial: &runtime.DeniedError{Decision: decision}})
	}
}

// Fill implements [client.Host].
func (s *server) Fill(_ context.Context, form approval.Form) (approval.Answers, error) {
	v := s.visitor()
	if v == nil {
		return nil, approval.ErrNobodyToAsk
	}
	respondent, ok := v.Person.(approval.Respondent)
	if !ok || !v.filling.TryLock() { // one at a time, so that no server can bury the person
		return nil, approval.ErrNobodyToAsk
	}
	defer v.filling.Unlock()
	defer v.link.Pause()()
	form.Server = v.name()
	answers, err := respondent.Fill(v.ctx, form)
	if err == nil && answers == nil {
		v.noteAnswer("form", v.name(), approval.Refused)
	} else if err == nil {
		v.noteAnswer("form", v.name(), approval.ForOnce)
	}
	return answers, err
}
