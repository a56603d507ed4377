package style

import (
	"strings"

	"github.com/rivo/uniseg"
)

// Span is a run of text in one style.
type Span struct {
	Text  string
	Style Style
}

type glyph struct {
	Span
	cells int
}

// Wrap lays spans out in rows of at most width cells. It breaks at spaces and
// after wide characters, and inside a word only if that is longer than a row.
// Each row carries its own attributes.
func (p Palette) Wrap(spans []Span, width int) []string {
	glyphs := split(spans)
	var rows []string
	for {
		n := fit(glyphs, width)
		rows = append(rows, p.join(glyphs[:n]))
		for glyphs = glyphs[n:]; len(glyphs) > 0 && glyphs[0].Text == " "; {
			glyphs = glyphs[1:]
		}
		if len(glyphs) == 0 {
			return rows
		}
	}
}

func split(spans []Span) []glyph {
	var glyphs []glyph
	for _, span := range spans {
		for rest, state := span.Text, -1; rest != ""; {
			g := glyph{Span: span}
			g.Text, rest, g.cells, state = uniseg.FirstGraphemeClusterInString(rest, state)
			glyphs = append(glyphs, g)
		}
	}
	return glyphs
}

// fit says how many glyphs belong in the next row.
func fit(glyphs []glyph, width int) int {
	used, lastBreak := 0, 0
	for i, g := range glyphs {
		if i > 0 && (g.Text == " " || glyphs[i-1].cells > 1) {
			lastBreak = i
		}
		used += g.cells
		if used > width && i > 0 {
			if lastBreak > 0 {
				return lastBreak
			}
			return i
		}
	}
	return len(glyphs)
}

func (p Palette) join(glyphs []glyph) string {
	var row, run strings.Builder
	for i, g := range glyphs {
		run.WriteString(g.Text)
		if i == len(glyphs)-1 || glyphs[i+1].Style != g.Style {
			row.WriteString(p.Paint(g.Style, run.String()))
			run.Reset()
		}
	}
	return row.String()
}
