// Package textdiff shows how two texts differ. The host and file.diff share it.
package textdiff

import (
	"fmt"
	"slices"
	"strings"
)

// Unified returns a unified diff with the usual context, or "" for equal texts.
func Unified(fromLabel, toLabel, from, to string) string {
	return string(WithContext(fromLabel, toLabel, from, to, 3))
}

// WithContext is Unified with that many lines around each change.
func WithContext(fromLabel, toLabel, from, to string, context int) []byte {
	return unified(fromLabel, toLabel, splitLines(from), splitLines(to), context)
}

func splitLines(text string) []string {
	return slices.AppendSeq(make([]string, 0, strings.Count(text, "\n")+1), strings.Lines(text))
}

// A span is the lines of both files from one point to another.
type span struct{ from, to point }

// changedSpans returns the runs of lines that are not common.
func changedSpans(inA, inB []bool) (spans []span) {
	for at := (point{}); at.x < len(inA) || at.y < len(inB); at = (point{at.x + 1, at.y + 1}) {
		from := at
		for at.x < len(inA) && !inA[at.x] {
			at.x++
		}
		for at.y < len(inB) && !inB[at.y] {
			at.y++
		}
		if at != from {
			spans = append(spans, span{from, at})
		}
	}
	return spans
}

func unified(nameA, nameB string, a, b []string, context int) []byte {
	spans := changedSpans(commonLines(a, b))
	if len(spans) == 0 {
		return nil
	}
	out := fmt.Appendf(nil, "--- %s\n+++ %s\n", nameA, nameB)
	write := func(op byte, lines []string) {
		for _, line := range lines {
			out = append(append(out, op), line...)
			if !strings.HasSuffix(line, "\n") {
				out = append(out, "\n\\ No newline at end of file\n"...)
			}
		}
	}
	for len(spans) > 0 {
		n := 1
		for n < len(spans) && spans[n].from.x-spans[n-1].to.x <= 2*context {
			n++
		}
		from, to := spans[0].from, spans[n-1].to
		before, after := min(context, from.x), min(context, len(a)-to.x)
		out = fmt.Appendf(out, "@@ -%s +%s @@\n", hunkRange(from.x-before, to.x+after), hunkRange(from.y-before, to.y+after))
		next := from.x - before
		for _, s := range spans[:n] {
			write(' ', a[next:s.from.x])
			write('-', a[s.from.x:s.to.x])
			write('+', b[s.from.y:s.to.y])
			next = s.to.x
		}
		write(' ', a[next:next+after])
		spans = spans[n:]
	}
	return out
}

func hunkRange(from, to int) string {
	switch to - from {
	case 0: // an empty range names the line before it
		return fmt.Sprintf("%d,0", from)
	case 1:
		return fmt.Sprint(to)
	}
	return fmt.Sprintf("%d,%d", from+1, to-from)
}
