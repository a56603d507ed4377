package terminal

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/dustin/go-humanize/english"

	"cordon/internal/approval"
	"cordon/internal/terminal/style"
	"cordon/runtime"
)

// The answers to a review. The first that is offered is the default, and changes nothing.
const (
	readDiffs    = "Read the diffs"
	keepDraft    = "Keep it for now"
	reviseDraft  = "Keep it, and say what to change"
	applyAll     = "Apply all"
	applyBoth    = "Apply, keeping both sides of each conflict"
	chooseFiles  = "Choose files"
	discardDraft = "Discard it"
)

// Review shows a draft and asks what is to become of it.
func (t *Terminal) Review(ctx context.Context, r approval.Review) (approval.Verdict, error) {
	verdict := approval.Verdict{}
	err := t.ask(ctx, func(ctx context.Context) (err error) {
		diffs := t.diffBox(r.Summary)
		labels := reviewLabels(r, t.showReview(r, diffs))
		for verdict.Fate == "" && err == nil {
			verdict, err = t.askVerdict(ctx, r, labels, diffs)
		}
		return err
	})
	if err != nil {
		return approval.Verdict{Fate: approval.Keep}, err
	}
	return verdict, nil
}

// showReview leaves the diffs out if they would push the summary out of sight,
// and then reports that they are to be paged.
func (t *Terminal) showReview(r approval.Review, diffs *box) (paged bool) {
	const formRows = 8
	summary, notes := t.newBox(), t.newBox()
	summary.prose(style.Bold, "The draft is ready. None of it is applied yet.")
	for _, item := range r.Summary {
		summary.quoteLine(item.Text+countLines(item.Diff), 0)
		for _, note := range item.Notes {
			summary.quoteLine("    "+note, 0)
		}
	}
	for _, c := range r.Commands {
		notes.quoteLine(resultText(c))
	}
	if len(r.Commands) == 0 {
		notes.prose(style.Faint, "No command has run against it.")
	}
	for _, conflict := range r.Conflicts {
		notes.prose(style.Bold|style.Yellow, "! Conflict: "+conflict+".")
	}
	for _, note := range r.Notes {
		notes.prose(style.Bold|style.Yellow, "! "+note)
	}
	_, height := t.screen.size()
	rows := summary.rows + notes.rows + formRows
	if rows > height {
		notes.prose(style.Yellow, fmt.Sprintf("%d lines: scroll up to read them all.", summary.rows))
	}
	paged = diffs.rows > 0 && rows+diffs.rows > height
	if !paged {
		summary.text.WriteString(diffs.text.String())
	}
	t.screen.say(t.stderr, summary.text.String()+notes.text.String())
	return paged
}

func resultText(c runtime.CommandResult) (string, style.Style) {
	const longest = 100
	text, colour := "failed", style.Red
	if c.Passed {
		text, colour = "passed", style.Green
	}
	if c.Outdated {
		text, colour = text+", before later changes", style.Faint
	}
	if runes := []rune(c.Command); len(runes) > longest {
		c.Command = string(runes[:longest]) + "…"
	}
	return "command " + text + ": " + c.Command, colour
}

func countLines(diff string) string {
	_, hunks, found := strings.Cut(diff, "\n@@")
	if !found {
		return ""
	}
	return fmt.Sprintf("  +%d -%d", strings.Count(hunks, "\n+"), strings.Count(hunks, "\n-"))
}

func (t *Terminal) diffBox(items []runtime.Item) *box {
	diffs := t.newBox()
	for _, item := range items {
		if item.Diff != "" {
			diffs.prose(style.Bold, item.Text)
			diffs.quote(item.Diff, diffStyle)
		}
	}
	return diffs
}

func reviewLabels(r approval.Review, paged bool) []string {
	keep, apply := keepDraft, applyAll
	if r.TakesRequest {
		keep = reviseDraft
	}
	if len(r.Conflicts) > 0 {
		apply = applyBoth
	}
	labels := []string{keep, apply, chooseFiles, discardDraft}
	if paged {
		labels = []string{readDiffs, apply, chooseFiles, keep, discardDraft}
	}
	return slices.DeleteFunc(labels, func(label string) bool {
		return label == apply && len(r.Summary) == 0 || label == chooseFiles && len(r.Summary) < 2
	})
}

// askVerdict returns one without a fate if the question is to be asked again.
// Only keys pressed after a question is shown count.
func (t *Terminal) askVerdict(ctx context.Context, r approval.Review, labels []string, diffs *box) (v approval.Verdict, err error) {
	if err := t.keyboard().Discard(ctx); err != nil {
		return v, err
	}
	index, err := t.choose(ctx, "Apply the draft?", labels, false)
	if err != nil {
		return v, err
	}
	switch labels[index] {
	case readDiffs:
		err = t.page(ctx, diffs)
	case applyAll, applyBoth:
		v.Fate = approval.Apply
	case chooseFiles:
		return t.chooseItems(ctx, r.Summary)
	case discardDraft:
		v.Fate = approval.Discard
	case reviseDraft:
		v.Fate = approval.Keep
		v.Request, err = t.enter(ctx, "What should change", "Leave it empty to only keep the draft.", "", func(string) error { return nil })
	default:
		v.Fate = approval.Keep
	}
	return v, err
}

func (t *Terminal) chooseItems(ctx context.Context, items []runtime.Item) (v approval.Verdict, err error) {
	texts := make([]string, len(items))
	for i, item := range items {
		texts[i] = item.Text
	}
	ticked, err := t.tick(ctx, "Apply which?", texts)
	if err != nil || len(ticked) == 0 {
		return v, err
	}
	if len(ticked) == len(items) {
		return approval.Verdict{Fate: approval.Apply}, nil
	}
	for _, i := range ticked {
		v.Chosen = append(v.Chosen, items[i].Paths...)
	}
	others := english.Plural(len(items)-len(ticked), "other", "")
	index, err := t.choose(ctx, "And the "+others+"?", []string{"Keep in the draft", "Discard"}, false)
	v.Fate = []approval.Fate{approval.Keep, approval.Discard}[index]
	return v, err
}
