// Package printable makes text that a skill, a model or a file controls safe to
// show on a terminal. Whatever could move the cursor, reorder a line or hide
// in it is shown as a Go-style escape such as \x1b or \u202e. Nothing is
// dropped, so a reader can see that it was there.
package printable

import (
	"fmt"
	"io"
	"unicode"
	"unicode/utf8"
)

// Text escapes s but keeps its newlines and tabs. CRLF becomes a newline.
func Text(s string) string {
	var e escaper
	out, _ := e.append(nil, []byte(s), true)
	return string(out)
}

// Line escapes s so that it stays on one line: newlines and tabs are escaped too.
func Line(s string) string {
	e := escaper{oneLine: true}
	out, _ := e.append(nil, []byte(s), true)
	return string(out)
}

// Writer does what Text does to a stream, however the stream is cut into
// writes. It is not safe for concurrent use.
type Writer struct {
	w    io.Writer
	e    escaper
	held []byte // a CR or part of a rune, whose meaning depends on the next byte
}

// NewWriter returns a Writer on w. Close it to write out the last few bytes.
func NewWriter(w io.Writer) *Writer { return &Writer{w: w} }

func (w *Writer) Write(p []byte) (int, error) {
	if err := w.emit(append(w.held, p...), false); err != nil {
		return 0, err
	}
	return len(p), nil
}

// Close ends the stream. It does not close the underlying writer.
func (w *Writer) Close() error { return w.emit(w.held, true) }

func (w *Writer) emit(in []byte, final bool) error {
	out, rest := w.e.append(make([]byte, 0, len(in)), in, final)
	w.held = append([]byte(nil), rest...)
	if len(out) == 0 {
		return nil
	}
	_, err := w.w.Write(out)
	return err
}

type escaper struct {
	oneLine  bool
	previous rune // the last rune kept, or 0 after an escape
}

// append escapes in onto out. Unless final, it returns an undecided tail as rest.
func (e *escaper) append(out, in []byte, final bool) (escaped, rest []byte) {
	for len(in) > 0 {
		if !final && (!utf8.FullRune(in) || string(in) == "\r") {
			break
		}
		r, size := utf8.DecodeRune(in)
		if r == '\r' && !e.oneLine && len(in) > 1 && in[1] == '\n' {
			in = in[1:]
			continue
		}
		switch {
		case r == utf8.RuneError && size == 1:
			out, r = fmt.Appendf(out, `\x%02x`, in[0]), 0
		case e.keeps(r):
			out = append(out, in[:size]...)
		default:
			out, r = appendEscape(out, r), 0
		}
		e.previous, in = r, in[size:]
	}
	return out, in
}

const (
	nonJoiner  = '\u200c'
	joiner     = '\u200d'
	textStyle  = '\ufe0e'
	emojiStyle = '\ufe0f'
)

func (e *escaper) keeps(r rune) bool {
	switch {
	case r == '\n' || r == '\t':
		return !e.oneLine
	case r < utf8.RuneSelf:
		return r >= ' ' && r != 0x7f
	case r == joiner || r == nonJoiner:
		// Emoji sequences, Persian and the Indic scripts need one joiner
		// after a character. In ASCII, or in a run, it can only hide things.
		return e.previous >= utf8.RuneSelf && e.previous != joiner && e.previous != nonJoiner
	case r == textStyle || r == emojiStyle:
		keycap := e.previous == '#' || e.previous == '*' || '0' <= e.previous && e.previous <= '9'
		return keycap || e.previous >= utf8.RuneSelf && !invisible(e.previous)
	}
	return !invisible(r)
}

func invisible(r rune) bool {
	return unicode.In(r, unicode.Cc, unicode.Cf, unicode.Zl, unicode.Zp,
		unicode.Variation_Selector, unicode.Other_Default_Ignorable_Code_Point)
}

func appendEscape(out []byte, r rune) []byte {
	switch {
	case r == '\n':
		return append(out, `\n`...)
	case r == '\r':
		return append(out, `\r`...)
	case r == '\t':
		return append(out, `\t`...)
	case r < utf8.RuneSelf:
		return fmt.Appendf(out, `\x%02x`, r)
	case r <= 0xffff:
		return fmt.Appendf(out, `\u%04x`, r)
	}
	return fmt.Appendf(out, `\U%08x`, r)
}
