package terminal

import (
	"strings"

	"cordon/internal/base/printable"
	"cordon/internal/terminal/style"
)

// A Step is one line of a checklist.
type Step struct {
	Text          string
	Current, Done bool
}

// Checklist prints a to-do list on stderr.
func (t *Terminal) Checklist(steps []Step) {
	palette := t.stderr.palette
	lines := []string{"* " + palette.Paint(style.Bold, "to do")}
	for _, step := range steps {
		text := printable.Line(step.Text)
		switch {
		case step.Done:
			lines = append(lines, palette.Paint(style.Faint, "  [x] "+text))
		case step.Current:
			lines = append(lines, palette.Paint(style.Bold, "  [>] "+text))
		default:
			lines = append(lines, "  [ ] "+text)
		}
	}
	t.print(strings.Join(lines, "\n"))
}
