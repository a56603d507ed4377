package markdown

import (
	"slices"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"cordon/internal/terminal/style"
)

const (
	maxTableRows = 200 // later rows are shown as text
	minColumn    = 6   // rather than squeeze a column further, list each row's cells
	columnGap    = " │ "
)

func (r *Renderer) endTable() []string {
	rows := r.renderTable()
	r.table, r.drawn = nil, nil
	return rows
}

func (r *Renderer) renderTable() []string {
	var rows []string
	if len(r.table) < 2 || strings.Trim(r.table[1], "|-: ") != "" || !strings.Contains(r.table[1], "-") {
		for _, line := range r.table {
			rows = append(rows, r.block(line)...)
		}
		return rows
	}
	var records [][][]style.Span
	var widths []int
	base := style.Bold
	for _, line := range slices.Concat(r.table[:1], r.table[2:]) {
		var record [][]style.Span
		for i, cell := range splitCells(line) {
			record = append(record, r.inline(cell, base))
			if i == len(widths) {
				widths = append(widths, 1)
			}
			widths[i] = max(widths[i], spansWidth(record[i]))
		}
		records, base = append(records, record), 0
	}
	if !squeeze(widths, r.Width-(len(widths)-1)*ansi.StringWidth(columnGap)) {
		return r.listRecords(records)
	}
	alignments := splitCells(r.table[1])
	for i, record := range records {
		rows = append(rows, r.tableRow(record, widths, alignments)...)
		if i == 0 {
			var rules []string
			for _, width := range widths {
				rules = append(rules, strings.Repeat("─", width))
			}
			rows = append(rows, r.Palette.Paint(style.Faint, strings.Join(rules, "─┼─")))
		}
	}
	return rows
}

func splitCells(line string) []string {
	const pipe = "\x00" // printable text has none
	line = strings.TrimSuffix(strings.ReplaceAll(line[1:], `\|`, pipe), "|")
	cells := strings.Split(line, "|")
	for i, cell := range cells {
		cells[i] = strings.ReplaceAll(strings.TrimSpace(cell), pipe, "|")
	}
	return cells
}

func spansWidth(spans []style.Span) int {
	width := 0
	for _, span := range spans {
		width += ansi.StringWidth(span.Text)
	}
	return width
}

// squeeze narrows the widest columns until all fit in room, and reports whether they do.
func squeeze(widths []int, room int) bool {
	for limit := max(room, minColumn); limit >= minColumn; limit-- {
		total := 0
		for i := range widths {
			widths[i] = min(widths[i], limit)
			total += widths[i]
		}
		if total <= room {
			return true
		}
	}
	return false
}

func (r *Renderer) tableRow(record [][]style.Span, widths []int, alignments []string) []string {
	cells, height := make([][]string, len(widths)), 0
	for i, spans := range record {
		cells[i] = r.Palette.Wrap(spans, widths[i])
		height = max(height, len(cells[i]))
	}
	rows := make([]string, height)
	for y := range rows {
		parts := make([]string, len(widths))
		for i, width := range widths {
			if y < len(cells[i]) {
				parts[i] = cells[i][y]
			}
			spare, left := max(0, width-ansi.StringWidth(parts[i])), 0
			if i < len(alignments) && strings.HasSuffix(alignments[i], ":") {
				left = spare
				if alignments[i][0] == ':' {
					left = spare / 2
				}
			}
			parts[i] = strings.Repeat(" ", left) + parts[i] + strings.Repeat(" ", spare-left)
		}
		rows[y] = strings.TrimRight(strings.Join(parts, r.Palette.Paint(style.Faint, columnGap)), " ")
	}
	return rows
}

// listRecords shows a table that is too wide as "heading: cell" lines.
func (r *Renderer) listRecords(records [][][]style.Span) []string {
	var rows []string
	headings := records[0]
	if len(records) == 1 {
		headings, records = nil, append(records, headings)
	}
	for n, record := range records[1:] {
		if n > 0 {
			rows = append(rows, "")
		}
		for len(record) < len(headings) {
			record = append(record, nil)
		}
		for i, spans := range record {
			if i < len(headings) {
				spans = slices.Concat(headings[i], []style.Span{{Text: ": "}}, spans)
			}
			rows = append(rows, r.Palette.Wrap(spans, r.Width)...)
		}
	}
	return rows
}
