package install

import (
	"fmt"
	"strings"

	"cordon/internal/base/printable"
)

// A first look at a skill shows less of its text than an update does, where each line is news.
const (
	maxLinesOfNew    = 20
	maxLinesOfUpdate = 200
)

// Report shows the plan to a person. Each of a stranger's texts stays on one
// marked line, and the rights come last, where no text can scroll them away.
func (p *Plan) Report() string {
	var out strings.Builder
	line := func(format string, args ...any) { out.WriteString(printable.Line(fmt.Sprintf(format, args...)) + "\n") }
	list := func(title, mark string, items []string) {
		if len(items) > 0 {
			line("%s", title)
		}
		for _, item := range items {
			line("  %s %s", mark, item)
		}
	}
	most := maxLinesOfNew
	if p.compared {
		most = maxLinesOfUpdate
	}
	for _, change := range p.Changes {
		line("%s:", change.Part)
		for _, text := range change.Lines[:min(most, len(change.Lines))] {
			line("  %.1s %s", text, strings.ReplaceAll(text[min(1, len(text)):], "\t", "    "))
		}
		if rest := len(change.Lines) - most; rest > 0 {
			line("  … %d more lines; --dry-run --json shows them all", rest)
		}
	}
	if len(p.Changes) > 0 {
		line("")
	}
	line("Skill     %s", p.Name)
	line("Source    %s", p.Source)
	if p.Resolved != "" {
		line("Revision  %s", p.Resolved)
	}
	line("Digest    %s", p.Digest)
	line("Saved in  %s", p.File)
	switch {
	case p.compared && len(p.More)+len(p.Less) == 0:
		line("It asks for the same rights as before.")
	case p.compared:
		list("It no longer asks to:", "-", p.Less)
		list("It now also asks to:", "+", p.More)
	case !p.version.runsCode():
		line("It is only instructions for the model, and has no rights.")
	case len(p.More) == 0:
		line("It asks for no rights.")
	default:
		list("It asks to:", "+", p.More)
	}
	for _, note := range p.Notes {
		line("%s", note)
	}
	return out.String()
}
