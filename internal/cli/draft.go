package cli

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"cordon/internal/agent/conversation"
	"cordon/internal/approval"
	"cordon/internal/base/printable"
	"cordon/internal/gate"
	"cordon/internal/session"
)

const draftFlagHelp = "leave the changes unapplied, for the draft command; needs no --yes"

// shownDraft is the JSON of `cordon draft show`.
type shownDraft struct {
	Patch   string   `json:"patch"`
	Omitted []string `json:"omitted"`
}

func (a *app) draftCommand() *cobra.Command {
	var keepBoth bool
	apply := &cobra.Command{
		Use: "apply", Short: "Apply the draft, as one change that `cordon undo` takes back", Args: argCount(0, 0),
		RunE: func(command *cobra.Command, _ []string) error { return a.applyDraft(command.Context(), keepBoth) },
	}
	apply.Flags().BoolVar(&keepBoth, "keep-both", false, "leave what was edited meanwhile, and put the draft's version beside it")
	return group("draft", "Show, apply or discard the changes that a turn left unapplied", &cobra.Command{
		Use: "show", Short: "Print the draft as a patch that `git apply` takes", Args: argCount(0, 0),
		RunE: func(*cobra.Command, []string) error { return a.showDraft() },
	}, apply, &cobra.Command{
		Use: "discard", Short: "Drop the draft for good", Args: argCount(0, 0),
		RunE: func(*cobra.Command, []string) error {
			return a.settleDraft(func(g *gate.Gate) (outcome gate.Outcome, err error) {
				outcome.Discarded, err = g.DiscardDraft(nil)
				return outcome, err
			})
		},
	})
}

func (a *app) showDraft() error {
	c, err := a.inspect()
	if err != nil {
		return err
	}
	g := gate.New(c, gate.Options{Warn: a.terminal.Warn})
	defer g.Close()
	if a.json {
		var patch strings.Builder
		omitted, err := g.Patch(&patch)
		if err != nil {
			return err
		}
		return printJSON(a, shownDraft{patch.String(), append([]string{}, omitted...)})
	}
	out := a.terminal.Stdout()
	omitted, err := g.Patch(out)
	err = errors.Join(err, out.Close())
	if len(omitted) > 0 {
		a.terminal.Note("The draft also changes what a patch cannot hold: " + printable.Line(approval.Summary(omitted, 0)) + ". `cordon -p '~draft'` lists it all.")
	}
	return err
}

func (a *app) applyDraft(ctx context.Context, keepBoth bool) error {
	var caller gate.Caller
	if a.terminal.CanAsk() {
		caller.Reviewer = a.terminal
	}
	return a.settleDraft(func(g *gate.Gate) (gate.Outcome, error) {
		return g.Settle(ctx, caller, gate.Settling{KeepBoth: keepBoth})
	})
}

// settleDraft has settle decide about the newest draft, and tells of the outcome.
func (a *app) settleDraft(settle func(*gate.Gate) (gate.Outcome, error)) error {
	c, err := a.inspect()
	if err != nil {
		return err
	}
	// Typing the command is the yes. It answers no more than --yes would.
	g := gate.New(c, gate.Options{Yes: true, Warn: a.terminal.Warn})
	defer g.Close()
	if err := g.Draft().Resume(""); err != nil {
		return err
	}
	owner := g.Draft().Owner()
	outcome, err := settle(g)
	if err != nil {
		return err
	}
	if earlier, err := conversation.Open(c.Dirs.State, c.Config.Workspace, owner); err == nil {
		if err := errors.Join(session.TellModel(earlier, outcome), earlier.Close()); err != nil {
			a.terminal.Warn(err.Error())
		}
	}
	if outcome.Kept || g.Draft().Kept() > 0 {
		defer a.terminal.Note("A draft is still kept; `cordon draft show` prints it.")
	}
	if !a.json {
		return a.printf("%s\n", cmp.Or(session.OutcomeText(outcome), "Nothing was changed."))
	}
	for _, path := range slices.Concat(outcome.Applied, outcome.Discarded) {
		if err := printJSON(a, changedPath{path}); err != nil {
			return err
		}
	}
	return nil
}
