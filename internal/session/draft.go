package session

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"cordon/internal/agent"
	"cordon/internal/agent/conversation"
	"cordon/internal/approval"
	"cordon/internal/audit"
	"cordon/internal/base/printable"
	"cordon/internal/cli/exit"
	"cordon/internal/gate"
	"cordon/internal/terminal"
	"cordon/runtime"
)

const maxTitleRunes = 80

// resumeDraft opens the draft of the conversation that goes on, or with --draft any.
func (s *Session) resumeDraft() error {
	var owner string
	switch {
	case s.Gate.LeavesDraft():
	case s.Conversation != nil:
		owner = s.Conversation.ID()
	default:
		return nil
	}
	err := s.Gate.Draft().Resume(owner)
	if errors.Is(err, runtime.ErrNoDraft) || errors.Is(err, runtime.ErrDraftBusy) {
		return nil
	} else if err != nil {
		return err
	}
	return s.Gate.Draft().Keep()
}

// MentionDraft tells a person who has just come of a draft that waits.
func (s *Session) MentionDraft() {
	if draft := s.Gate.Draft(); !draft.Empty() {
		s.Terminal.Note("The draft is open, and not applied; ~draft shows it.")
	} else if draft.Kept() > 0 {
		s.Terminal.Note("An earlier draft is kept, and not applied; ~draft opens it.")
	}
}

// withDraft runs one input, all of whose changes --draft keeps back.
func (in *input) withDraft(ctx context.Context, do func(context.Context, *input) error) (err error) {
	if in.Gate.LeavesDraft() {
		defer in.Gate.Draft().Collect(in.scope.Conversation.ID())()
		defer func() { err = errors.Join(err, in.Gate.Draft().Keep()) }()
	}
	defer in.settleJobs(ctx)
	return do(ctx, in)
}

func (in *input) settleJobs(ctx context.Context) { in.Gate.SettleJobs(ctx, in.caller(audit.Person)) }

// Leave offers the changes of the jobs that have ended since the last line, and
// says how to come back to a draft.
func (s *Session) Leave(ctx context.Context) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	in := &input{Session: s, cancel: cancel}
	if err := in.withDraft(ctx, func(context.Context, *input) error { return nil }); err != nil {
		s.Terminal.Warn(err.Error())
	}
	if !s.Gate.Draft().Empty() {
		s.Terminal.Note(keptText(false))
	}
}

// turn runs a turn as one change, and another for as long as the person keeps
// the draft and says what to change.
func (in *input) turn(ctx context.Context, t turn) error {
	title := in.title()
	for {
		stop := in.Gate.Draft().Collect(in.scope.Conversation.ID())
		err := in.runTurn(ctx, t)
		in.settleJobs(ctx)
		stop()
		if in.Gate.Draft().Empty() || exit.Code(err) == exit.Usage {
			return err
		}
		if ctx.Err() != nil || in.Gate.LeavesDraft() {
			in.Terminal.Note(keptText(in.AtPrompt))
			return errors.Join(err, in.Gate.Draft().Keep())
		}
		how := gate.Settling{Title: title}
		if err != nil {
			how.Note = "The turn did not finish: " + err.Error()
		}
		request, settleErr := in.settle(ctx, how)
		if request == "" || settleErr != nil {
			return errors.Join(err, settleErr)
		}
		t = in.followUp(request, t)
	}
}

// followUp returns the turn for what the person typed at a review.
func (in *input) followUp(request string, earlier turn) turn {
	in.Gate.NextTurn(in.scope)
	in.data, in.FollowUp, in.RawArgs = nil, "", request
	return turn{prompt: request, agent: earlier.agent, model: earlier.model}
}

// title is what the list of changes says of a turn, unless nothing typed may be saved.
func (in *input) title() string {
	if !in.saves() {
		return ""
	}
	line, _, _ := strings.Cut(strings.TrimSpace(in.last), "\n")
	if runes := []rune(line); len(runes) > maxTitleRunes {
		return string(runes[:maxTitleRunes]) + "…"
	}
	return line
}

// settle tells the person and the model how the draft was settled, and returns
// what the person wants changed in it.
func (in *input) settle(ctx context.Context, how gate.Settling) (request string, err error) {
	outcome, err := in.Gate.Settle(ctx, in.caller(audit.Person), how)
	if text := OutcomeText(outcome); text != "" {
		in.Terminal.Note(text)
	}
	if outcome.Kept && outcome.Request == "" {
		in.Terminal.Note(keptText(in.AtPrompt))
	}
	return outcome.Request, errors.Join(err, TellModel(in.scope.Conversation, outcome))
}

func keptText(prompting bool) string {
	if prompting {
		return "The draft is kept, and not applied. Later lines see it and add to it; ~draft shows it."
	}
	return "The draft is kept, and not applied: see `cordon draft show`, then `cordon draft apply` or `discard`."
}

// OutcomeText tells a person, in escaped lines, what was applied and discarded.
func OutcomeText(outcome gate.Outcome) string {
	var lines []string
	if len(outcome.Applied) > 0 {
		lines = append(lines, "Applied "+printable.Line(approval.Summary(approval.FoldGit(outcome.Applied), 0))+".")
	}
	for _, conflict := range outcome.Conflicts {
		lines = append(lines, "Conflict: "+printable.Line(conflict)+".")
	}
	if len(outcome.Discarded) > 0 {
		lines = append(lines, "Discarded "+printable.Line(approval.Summary(approval.FoldGit(outcome.Discarded), 0))+".")
	}
	return strings.Join(lines, "\n")
}

// TellModel leaves word of the outcome in the conversation.
func TellModel(c *conversation.Conversation, outcome gate.Outcome) error {
	const kept = "kept as a draft: your tools still see them, but they are not in the workspace yet"
	applied := len(outcome.Applied) > 0
	detail := strings.Join(outcome.Conflicts, "\n")
	switch {
	case applied && (outcome.Kept || len(outcome.Discarded) > 0):
		rest := "discarded"
		if outcome.Kept {
			rest = kept
		}
		detail += fmt.Sprintf("\napplied: %q", approval.FoldGit(outcome.Applied))
		return agent.Notify(c, "Only some of your changes were applied. The others were "+rest+".", strings.TrimSpace(detail))
	case applied:
		return agent.Notify(c, "Your changes were applied.", detail)
	case len(outcome.Discarded) > 0:
		return agent.Notify(c, "The user discarded your changes. The files are as they were before them.", "")
	case outcome.Kept:
		return agent.Notify(c, "Your changes were "+kept+".", "")
	}
	return nil
}

// showDraft is ~draft. With nobody to ask, it only lists.
func (in *input) showDraft(ctx context.Context) error {
	draft := in.Gate.Draft()
	if err := draft.Resume(""); errors.Is(err, runtime.ErrNoDraft) {
		return in.print("There is no draft.")
	} else if err != nil {
		return err
	}
	if in.reviewer() != nil && !in.Capture {
		request, err := in.settle(ctx, gate.Settling{Look: true})
		if request == "" || err != nil {
			return err
		}
		in.last = request
		return in.turn(ctx, in.followUp(request, turn{}))
	}
	review, err := draft.Review(ctx)
	if err != nil {
		return err
	}
	var text strings.Builder
	for _, item := range review.Summary {
		text.WriteString(printable.Line(item.Text) + "\n")
		for _, note := range item.Notes {
			text.WriteString("    " + printable.Line(note) + "\n")
		}
	}
	for _, conflict := range review.Conflicts {
		text.WriteString("Conflict: " + printable.Line(conflict) + ".\n")
	}
	return errors.Join(draft.Keep(), in.print(cmp.Or(text.String(), "The draft changes nothing.")))
}

func (in *input) reviewer() approval.Reviewer {
	if !in.Terminal.CanAsk() {
		return nil
	}
	return in
}

// Review makes Ctrl-C cancel the whole input, as Approve does.
func (in *input) Review(ctx context.Context, review approval.Review) (approval.Verdict, error) {
	verdict, err := in.Terminal.Review(ctx, review)
	if errors.Is(err, terminal.ErrInterrupted) {
		in.cancel()
	}
	return verdict, err
}
