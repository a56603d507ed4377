package terminal

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"cordon/internal/approval"
	"cordon/internal/base/printable"
	"cordon/internal/terminal/style"
)

// Approve shows all of a and asks about it. With an error the answer is No.
func (t *Terminal) Approve(ctx context.Context, a approval.Question) (approval.Choice, error) {
	choices, labels := []approval.Choice{approval.No, approval.Once}, []string{"No", "Yes, once"}
	if slices.Contains(a.Offer, approval.Conversation) {
		choices, labels = append(choices, approval.Conversation), append(labels, "Yes, for this conversation")
	}
	box := t.newBox()
	box.prose(style.Bold, fmt.Sprintf("%s wants to %s", a.Skill, a.Action))
	box.prose(0, "Asked by "+a.AskedBy)
	for _, line := range a.Detail {
		box.quoteLine(line, 0)
	}
	box.quote(a.Diff, diffStyle)
	for _, note := range a.Notes {
		box.prose(style.Bold|style.Yellow, "! "+note)
	}
	if slices.Contains(a.Offer, approval.Always) {
		choices, labels = append(choices, approval.Always), append(labels, "Yes, always")
		if a.Rule != "" {
			box.prose(0, `"Always" saves:`)
			box.quoteLine(a.Rule, style.Faint)
		}
	}
	if a.Beginning != "" {
		choices, labels = append(choices, approval.Alike), append(labels, "Yes, and in this conversation to commands that begin like this: "+a.Beginning)
	}
	index, err := t.decide(ctx, box, fmt.Sprintf("Allow %s to %s?", a.Skill, a.Action), labels)
	return choices[index], err
}

// Confirm shows detail and asks a question whose default answer is no.
func (t *Terminal) Confirm(ctx context.Context, question, detail string) (bool, error) {
	box := t.newBox()
	box.quote(detail, func(string) style.Style { return 0 })
	index, err := t.decide(ctx, box, question, []string{"No", "Yes"})
	return index == 1, err
}

// decide asks about what is in the box. Only keys pressed after it is shown count.
func (t *Terminal) decide(ctx context.Context, about *box, question string, labels []string) (index int, err error) {
	err = t.ask(ctx, func(ctx context.Context) error {
		// Padding could push the part that matters out of sight.
		if _, height := t.screen.size(); about.rows+len(labels)+3 > height {
			about.prose(style.Yellow, fmt.Sprintf("%d lines: scroll up to read them all.", about.rows))
		}
		t.screen.say(t.stderr, about.text.String())
		if err := t.keyboard().Discard(ctx); err != nil {
			return err
		}
		index, err = t.choose(ctx, question, labels, false)
		return err
	})
	return index, err
}

func diffStyle(line string) style.Style {
	switch {
	case strings.HasPrefix(line, "+"):
		return style.Green
	case strings.HasPrefix(line, "-"):
		return style.Red
	case strings.HasPrefix(line, "@"):
		return style.Cyan
	}
	return 0
}

// box is what a question is about. It wraps its own rows and starts each with
// a margin, so no text in it reaches the left edge, where the form is.
type box struct {
	palette style.Palette
	width   int
	text    strings.Builder
	rows    int
}

func (t *Terminal) newBox() *box { return &box{palette: t.stderr.palette, width: t.Width()} }

func (b *box) row(margin, text string) {
	b.text.WriteString(b.palette.Paint(style.Faint, margin) + text + "\n")
	b.rows++
}

// prose adds a sentence of ours, which may mention untrusted names.
func (b *box) prose(s style.Style, text string) {
	margin := ""
	for _, row := range b.palette.Wrap([]style.Span{{Text: printable.Line(text), Style: s}}, b.width-2) {
		b.row(margin, row)
		margin = "  "
	}
}

// quote adds text exactly: a CR at the end of a line shows, and a row that only
// continues a line has a margin of its own.
func (b *box) quote(text string, styleOf func(line string) style.Style) {
	for line := range strings.Lines(text) {
		b.quoteLine(strings.TrimSuffix(line, "\n"), styleOf(line))
	}
}

// quoteLine keeps text to one line, even if it holds a newline.
func (b *box) quoteLine(text string, s style.Style) {
	margin := "| "
	for _, row := range style.Chop(printable.Line(style.ExpandTabs(text)), b.width-len(margin)) {
		b.row(margin, b.palette.Paint(s, row))
		margin = ": "
	}
}
