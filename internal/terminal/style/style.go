// Package style holds the few text attributes that Cordon uses, and measures
// and wraps text in terminal cells.
package style

import (
	"strings"

	"github.com/rivo/uniseg"
)

// Style is a set of attributes.
type Style uint16

// The colours are the terminal's own, so they suit light and dark backgrounds.
const (
	Bold Style = 1 << iota
	Faint
	Italic
	Underline
	Strike
	Red
	Green
	Yellow
	Cyan
)

var codes = [...]string{"1", "2", "3", "4", "9", "31", "32", "33", "36"}

// Palette is the set of attributes that an output may use.
type Palette Style

// The palettes of a colour terminal, of one under NO_COLOR, and of anything else.
const (
	Colour = ^Palette(0)
	Mono   = Palette(Red - 1)
	None   = Palette(0)
)

// Paint gives text those attributes of s that the palette has.
func (p Palette) Paint(s Style, text string) string {
	var on []string
	for i, code := range codes {
		if s&Style(p)&(1<<i) != 0 {
			on = append(on, code)
		}
	}
	if len(on) == 0 || text == "" {
		return text
	}
	return "\x1b[" + strings.Join(on, ";") + "m" + text + "\x1b[0m"
}

// ExpandTabs replaces each tab with spaces, so that text has a known width.
func ExpandTabs(text string) string { return strings.ReplaceAll(text, "\t", "    ") }

// Chop cuts one unstyled line into rows of at most width cells, dropping nothing.
func Chop(line string, width int) []string {
	var rows []string
	start, used, state := 0, 0, -1
	place := func(at, cells int) {
		if used > 0 && used+cells > width {
			rows, start, used = append(rows, line[start:at]), at, 0
		}
		used += cells
	}
	for rest := line; rest != ""; {
		at := len(line) - len(rest)
		var cells int
		_, rest, cells, state = uniseg.FirstGraphemeClusterInString(rest, state)
		if cells <= max(2, width) {
			place(at, cells)
			continue
		}
		for i, c := range line[at : len(line)-len(rest)] { // a run of Hangul letters is one glyph of any width
			place(at+i, uniseg.StringWidth(string(c)))
		}
	}
	return append(rows, line[start:])
}
