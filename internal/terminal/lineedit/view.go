package lineedit

import (
	"fmt"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"cordon/internal/base/printable"
	"cordon/internal/terminal/style"
)

const menuRows = 8

// View lays the editor out in a window, and says where the cursor belongs.
func (e *Editor) View(prompt string, palette style.Palette, width, height int) (rows []string, row, column int) {
	width-- // the cursor needs a cell after a full row
	prompt = ansi.Truncate(printable.Line(prompt), width/2, "")
	indent := ansi.StringWidth(prompt)

	// No more than a window of lines on each side of the cursor can be seen.
	start := len(e.before) + 1
	for n := 0; n < height && start > 0; n++ {
		start = lineStart(e.before[:start-1])
	}
	following := strings.SplitN(e.after, "\n", height+1)
	following = following[:min(len(following), height)]

	rows = layOut(e.before[start:], width-indent)
	row, column = len(rows)-1, indent+ansi.StringWidth(rows[len(rows)-1])
	rows = layOut(e.before[start:]+strings.Join(following, "\n"), width-indent)
	row = min(row, len(rows)-1) // broken bytes on both sides of the cursor can join into a shorter glyph
	if row+1 < len(rows) && following[0] != "" && column >= indent+ansi.StringWidth(rows[row]) {
		row, column = row+1, indent // the next glyph was wrapped
	}
	for i := range rows {
		lead := strings.Repeat(" ", indent)
		if i == 0 && start == 0 {
			lead = palette.Paint(style.Bold|style.Cyan, prompt)
		}
		rows[i] = lead + rows[i]
	}

	var below []string
	if e.menu != nil {
		below = e.menu.view(palette, width, min(menuRows, height-2))
	} else if e.notice != "" {
		below = palette.Wrap([]style.Span{{Text: e.notice, Style: style.Yellow}}, width)
	}
	below = below[:min(len(below), height-1)]
	room := height - len(below)
	top := max(0, row+1-room)
	return append(rows[top:min(len(rows), top+room)], below...), row - top, column
}

func layOut(text string, width int) []string {
	var rows []string
	for line := range strings.SplitSeq(style.ExpandTabs(printable.Text(text)), "\n") {
		rows = append(rows, style.Chop(line, width)...)
	}
	return rows
}

// view shows the page of candidates that holds the selected one.
func (m *menu) view(palette style.Palette, width, perPage int) []string {
	perPage = max(1, perPage)
	first := max(0, m.selected) / perPage * perPage
	page := m.candidates[first:min(len(m.candidates), first+perPage)]
	names, nameWidth := make([]string, len(page)), 0
	for i, c := range page {
		names[i] = printable.Line(strings.TrimSuffix(c.Text, " "))
		if over := ansi.StringWidth(names[i]) - (width - 2); over > 0 {
			names[i] = ansi.TruncateLeft(names[i], over+2, "…") // paths differ at their ends
			names[i] = ansi.Truncate(names[i], width-2, "")     // that keeps a glyph whole, however wide
		}
		nameWidth = max(nameWidth, ansi.StringWidth(names[i]))
	}
	var rows []string
	for i, c := range page {
		row := "  " + names[i]
		if first+i == m.selected {
			row = palette.Paint(style.Bold|style.Cyan, "› "+names[i])
		}
		if room := width - nameWidth - 4; room > 3 && c.Description != "" {
			description := printable.Line(strings.Join(strings.Fields(c.Description), " "))
			row += strings.Repeat(" ", nameWidth-ansi.StringWidth(names[i])+2) +
				palette.Paint(style.Faint, ansi.Truncate(description, room, "…"))
		}
		rows = append(rows, row)
	}
	if len(page) < len(m.candidates) {
		count := fmt.Sprintf("  %d-%d of %d", first+1, first+len(page), len(m.candidates))
		rows = append(rows, palette.Paint(style.Faint, ansi.Truncate(count, width, "")))
	}
	return rows
}
