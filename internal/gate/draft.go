package gate

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"cordon/internal/approval"
	"cordon/internal/audit"
	"cordon/internal/base/fault"
	"cordon/internal/base/printable"
	"cordon/internal/skill/registry"
	"cordon/runtime"
	"cordon/runtime/rights"
)

// maxReviews bounds how often a draft is looked at anew because its files keep changing.
const maxReviews = 5

// Draft is the one that every call sees. Use may replace it.
func (g *Gate) Draft() *runtime.Draft { return g.draft }

// LeavesDraft reports whether the draft is to stay unapplied.
func (g *Gate) LeavesDraft() bool { return g.options.LeaveDraft }

// Patch writes the workspace's draft for `git apply`, and returns the paths that it leaves out.
func (g *Gate) Patch(w io.Writer) (omitted []string, err error) {
	return g.runtime.Patch(g.catalog.Config.Workspace, w)
}

func (g *Gate) closeDraft() {
	if err := g.draft.Close(); err != nil {
		g.options.Warn("the draft: " + printable.Line(err.Error()))
	}
}

// Settling says how to settle the draft.
type Settling struct {
	// Title stands for the change in the list of those that can be undone.
	Title string
	// Look has a person review it, even if nothing needs asking.
	Look bool
	// Note is shown with the review.
	Note string
	// KeepBoth applies it in spite of conflicts, with the draft's side put beside.
	KeepBoth bool
}

// Outcome is what became of the draft. Its texts are not escaped.
type Outcome struct {
	Applied, Discarded []string
	// Conflicts are those in spite of which it was applied.
	Conflicts []string
	// Kept says that the draft still holds changes.
	Kept bool
	// Reviewed says that a person decided, and Request what they want changed.
	Reviewed bool
	Request  string
}

// Settle applies the draft if nothing in it needs asking, and else does as the
// caller's reviewer says. With nobody to ask, it is kept.
func (g *Gate) Settle(ctx context.Context, caller Caller, how Settling) (outcome Outcome, err error) {
	g.settling.Lock()
	defer g.settling.Unlock()
	for range maxReviews {
		outcome, err = g.settleOnce(ctx, caller, how)
		if !errors.Is(err, runtime.ErrDraftChanged) {
			break
		}
		how.Note = "The draft or its files changed during the review, so nothing was applied yet."
	}
	outcome.Kept = !g.draft.Empty()
	if outcome.Kept {
		err = errors.Join(err, g.draft.Keep())
	}
	return outcome, err
}

func (g *Gate) settleOnce(ctx context.Context, caller Caller, how Settling) (outcome Outcome, err error) {
	if g.draft.Empty() {
		return outcome, nil
	}
	review, err := g.draft.Review(ctx)
	if err != nil {
		return outcome, err
	}
	if len(review.Changes)+len(review.Conflicts) == 0 {
		_, err = g.draft.Discard()
		return outcome, err
	}
	verdict, answer, err := g.findVerdict(ctx, caller, review, how)
	if err != nil {
		return outcome, err
	}
	outcome.Reviewed, outcome.Request = answer == approval.ForOnce, verdict.Request
	if verdict.Fate == approval.Apply || len(verdict.Chosen) > 0 {
		changes, err := g.draft.Apply(ctx, review, verdict.Chosen, how.Title)
		if err != nil {
			return Outcome{}, err
		}
		outcome.Applied, outcome.Conflicts = pathsOf(changes), review.Conflicts
		g.logDraft(caller.Scope, approval.Apply, outcome.Applied, answer)
	}
	switch verdict.Fate {
	case approval.Discard:
		outcome.Discarded, err = g.DiscardDraft(caller.Scope)
	case approval.Keep:
		g.logDraft(caller.Scope, approval.Keep, nil, answer)
	}
	return outcome, err
}

// findVerdict asks only if it has to, and says where the verdict came from.
func (g *Gate) findVerdict(ctx context.Context, caller Caller, review *runtime.Review, how Settling) (approval.Verdict, approval.Answer, error) {
	keep := approval.Verdict{Fate: approval.Keep}
	needsPerson := review.NeedsPerson
	if len(needsPerson) == 0 && g.catalog.Config.AlwaysAsks(rights.Write) { // it may be newer than the draft
		needsPerson = []string{"a policy has every write asked about"}
	}
	conflicted, unanswered := len(review.Conflicts) > 0 && !how.KeepBoth, review.Ask && !g.options.Yes
	switch {
	case !how.Look && !conflicted && !unanswered && len(needsPerson) == 0:
		if review.Warning != "" {
			g.options.Warn(review.Warning)
		}
		if g.options.Yes {
			return approval.Verdict{Fate: approval.Apply}, approval.ByFlag, nil
		}
		return approval.Verdict{Fate: approval.Apply}, approval.NotNeeded, nil
	case caller.Reviewer != nil:
	case unanswered || how.Look:
		return keep, approval.NotNeeded, nil
	case len(needsPerson) > 0:
		return keep, approval.NotNeeded, fault.Errorf(fault.Denied, "the draft was not applied: %s; only a person can approve that, so run `cordon draft apply` on a terminal",
			printable.Line(strings.Join(needsPerson, "; ")))
	default:
		return keep, approval.NotNeeded, conflictError(review.Conflicts)
	}
	question := approval.Review{Summary: review.Summary, Conflicts: review.Conflicts, Commands: review.Commands, TakesRequest: caller.Scope != nil}
	for _, reason := range needsPerson {
		question.Notes = append(question.Notes, "Asked because "+reason+".")
	}
	question.Notes = slices.DeleteFunc(append(question.Notes, review.Warning, how.Note), func(note string) bool { return note == "" })
	verdict, err := caller.Reviewer.Review(ctx, question)
	return verdict, approval.ForOnce, err
}

func conflictError(conflicts []string) error {
	text := "nothing was changed: conflict: files were edited meanwhile. With `cordon draft apply --keep-both`:"
	for _, conflict := range conflicts[:min(len(conflicts), maxDenialsShown)] {
		text += "\n" + printable.Line(conflict)
	}
	if more := len(conflicts) - maxDenialsShown; more > 0 {
		text += fmt.Sprintf("\nand %d more", more)
	}
	return errors.New(text)
}

// DiscardDraft empties the draft, and returns the paths that it held. scope may be nil.
func (g *Gate) DiscardDraft(scope *Scope) ([]string, error) {
	paths, err := g.draft.Discard()
	g.logDraft(scope, approval.Discard, paths, approval.NotNeeded)
	return paths, err
}

func (g *Gate) logDraft(scope *Scope, fate approval.Fate, paths []string, answer approval.Answer) {
	record := audit.Record{Kind: audit.Draft, Asker: audit.Person, Action: string(fate), Written: paths, Drafted: fate != approval.Apply}
	if answer != approval.NotNeeded && fate == approval.Apply {
		record.Approvals = []audit.Approval{{Kind: string(rights.Write), Target: approval.Summary(paths, 0), Answer: string(answer)}}
	}
	g.Log(scope, record)
}

func pathsOf(changes []runtime.Change) (paths []string) {
	for _, change := range changes {
		paths = append(paths, change.Path)
	}
	return paths
}

// settleFirst comes before a command that cannot be staged, which would neither
// see the draft nor keep its writes out of the workspace.
func (s *supervisor) settleFirst(ctx context.Context, request *approval.Request) error {
	g := s.gate
	if request.Kind != rights.Exec || request.Staged {
		return nil
	}
	if g.options.LeaveDraft && (!g.draft.Empty() || request.Writes || request.Unconfined) {
		return request.Denial("it cannot be staged here (see `cordon doctor`), and --draft leaves the workspace as it is", "")
	}
	note := "The command " + request.Target + " cannot be staged, so it runs only once the draft is applied."
	outcome, err := g.Settle(ctx, s.Caller, Settling{Note: note})
	switch {
	case errors.Is(err, context.Canceled):
		s.stop(context.Canceled)
		return err
	case err != nil:
		return request.Denial("it cannot be staged, so the draft must be applied first, but "+err.Error(), "")
	case outcome.Request != "":
		return request.Denial("it cannot be staged, and the user kept the earlier changes unapplied, saying: "+outcome.Request, "")
	case outcome.Kept:
		return request.Denial("it cannot be staged, and earlier changes are still unapplied in the draft", "")
	case len(outcome.Discarded) > 0:
		return request.Denial("it cannot be staged, and the user discarded the earlier changes to "+approval.Summary(outcome.Discarded, 0), "")
	}
	return nil
}

// noteForDraft keeps what the draft and the log need of a question that was answered with yes.
func (s *supervisor) noteForDraft(request *approval.Request) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.record.Drafted = s.record.Drafted || request.Postpone != nil
	if request.Kind == rights.Exec && request.Staged && !request.Job {
		s.command = request.Target
	}
	if request.Kind == rights.Exec && request.Job {
		s.noteJob()
	}
}

// noteCommand tells the draft how the call's command ended. Another's module
// could exit with any status, so only ours and scripts count.
func (s *supervisor) noteCommand(skill *registry.Skill, report Report) {
	s.mu.Lock()
	command := s.command
	s.mu.Unlock()
	if command == "" || skill.Source != registry.BuiltIn && !skill.IsInstructions() {
		return
	}
	if err := s.gate.draft.Ran(command, report.Err == nil); err != nil {
		s.gate.options.Warn("the draft: " + printable.Line(err.Error()))
	}
}
