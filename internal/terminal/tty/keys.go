package tty

import (
	"bytes"
	"context"
	"errors"
	"strings"
	"time"
	"unicode/utf8"
)

// Key is a key press, or typed or pasted text.
type Key struct {
	Name string // such as "enter", "ctrl+a" or "alt+b"; empty for text
	Text string
}

// Names of events that are not keys.
const (
	Idle      = "idle"    // nothing was typed for a moment: a chance to notice a new window size
	HugePaste = "huge"    // a paste over MaxInput, which was dropped
	unknown   = "unknown" // a sequence that means nothing to us
)

const (
	escapeTime = 100 * time.Millisecond // tells the Esc key from the start of a sequence
	idleTime   = 250 * time.Millisecond
	maxEscape  = 32
	pasteStart = "\x1b[200~"
	pasteEnd   = "\x1b[201~"
)

// Key reads the next key in Raw mode.
func (in *Input) Key(ctx context.Context) (Key, error) {
	for {
		if len(in.pending) > 0 {
			if in.afterCR && in.pending[0] == '\n' {
				in.pending = in.pending[1:]
			}
			in.afterCR = false
		}
		if rest, ok := bytes.CutPrefix(in.pending, []byte(pasteStart)); ok {
			in.pending = rest
			return in.paste(ctx)
		}
		if key, n := decode(in.pending); n > 0 {
			in.afterCR, in.pending = in.pending[n-1] == '\r', in.pending[n:]
			return key, nil
		}
		wait, onTimeout := idleTime, Idle
		if string(in.pending) == "\x1b" {
			wait, onTimeout = escapeTime, "esc"
		}
		if err := in.fill(ctx, time.After(wait)); errors.Is(err, errTimeout) {
			if onTimeout == "esc" {
				in.pending = nil
			}
			return Key{Name: onTimeout}, nil
		} else if err != nil {
			return Key{}, err
		}
	}
}

// paste reads up to the end of a bracketed paste.
func (in *Input) paste(ctx context.Context) (Key, error) {
	var text []byte
	for {
		body, rest, ended := bytes.Cut(in.pending, []byte(pasteEnd))
		if !ended { // the tail may be the start of the end mark
			cut := max(0, len(body)-len(pasteEnd))
			body, rest = body[:cut], body[cut:]
		}
		in.pending = rest
		if len(text) <= MaxInput {
			text = append(text, body...)
		}
		if ended && len(text) > MaxInput {
			return Key{Name: HugePaste}, nil
		}
		if ended {
			return Key{Text: strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(string(text))}, nil
		}
		if err := in.fill(ctx, nil); err != nil {
			return Key{}, err
		}
	}
}

// decode returns the first key in b and its length, which is 0 if it is incomplete.
func decode(b []byte) (Key, int) {
	switch {
	case len(b) == 0:
		return Key{}, 0
	case b[0] == '\x1b':
		name, n := decodeEscape(b)
		return Key{Name: name}, n
	case isControl(b[0]):
		return Key{Name: controlName(b[0])}, 1
	}
	n := 0
	for n < len(b) && !isControl(b[n]) && utf8.FullRune(b[n:]) {
		_, size := utf8.DecodeRune(b[n:])
		n += size
	}
	return Key{Text: string(b[:n])}, n
}

func isControl(c byte) bool { return c < ' ' || c == 0x7f }

func controlName(c byte) string {
	switch c {
	case '\r', '\n': // a terminal turns an Enter typed before the first prompt into LF
		return "enter"
	case '\t':
		return "tab"
	case '\b', 0x7f:
		return "backspace"
	}
	return "ctrl+" + string(rune(c|0x60))
}

func decodeEscape(b []byte) (name string, n int) {
	switch {
	case len(b) < 2:
		return "", 0
	case b[1] == '\x1b' || b[1] >= utf8.RuneSelf:
		return "esc", 1
	case isControl(b[1]):
		return "alt+" + controlName(b[1]), 2
	case b[1] != '[' && b[1] != 'O':
		return "alt+" + string(rune(b[1])), 2
	}
	for i := 2; i < len(b); i++ {
		if isControl(b[i]) || i == maxEscape {
			return unknown, i
		}
		if b[i] >= '@' {
			return sequenceName(string(b[2 : i+1])), i + 1
		}
	}
	return "", 0
}

func sequenceName(s string) string {
	switch s {
	case "A":
		return "up"
	case "B":
		return "down"
	case "C":
		return "right"
	case "D":
		return "left"
	case "H", "1~", "7~":
		return "home"
	case "F", "4~", "8~":
		return "end"
	case "3~":
		return "delete"
	case "Z":
		return "shift+tab"
	case "1;3C", "1;5C":
		return "alt+f"
	case "1;3D", "1;5D":
		return "alt+b"
	case "13;2u", "27;2;13~": // Shift-Enter, where the terminal reports it
		return "alt+enter"
	}
	return unknown
}
