package scan

import (
	"bytes"
	"encoding/binary"
	"regexp/syntax"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

const maxNeedles = 16

// fragment is plain text within a pattern.
type fragment struct {
	text    string
	anyCase bool
}

// required returns fragments of which every match holds one, or nil if it finds
// no such set.
func required(tree *syntax.Regexp) (best []fragment) {
	switch tree.Op {
	case syntax.OpLiteral:
		anyCase := tree.Flags&syntax.FoldCase != 0
		for text := range strings.FieldsFuncSeq(string(tree.Rune), func(r rune) bool { return !plain(r, anyCase) }) {
			best = better(best, []fragment{{text, anyCase}})
		}
	case syntax.OpCapture, syntax.OpPlus, syntax.OpConcat, syntax.OpRepeat:
		if tree.Op == syntax.OpRepeat && tree.Min == 0 {
			return nil
		}
		for _, sub := range tree.Sub {
			best = better(best, required(sub))
		}
	case syntax.OpAlternate:
		for _, sub := range tree.Sub {
			choices := required(sub)
			best = append(best, choices...)
			if choices == nil || len(best) > maxNeedles {
				return nil
			}
		}
	}
	return best
}

// plain reports whether comparing bytes finds all that r matches. U+FFFD also
// matches bytes that are not UTF-8, and k in any case also the Kelvin sign.
func plain(r rune, anyCase bool) bool {
	for other := unicode.SimpleFold(r); anyCase && other != r; other = unicode.SimpleFold(other) {
		if max(r, other) >= utf8.RuneSelf {
			return false
		}
	}
	return r != utf8.RuneError
}

// better prefers the set whose shortest fragment is longer.
func better(a, b []fragment) []fragment {
	shortest := func(set []fragment) int {
		if set == nil {
			return 0
		}
		return len(slices.MinFunc(set, func(x, y fragment) int { return len(x.text) - len(y.text) }).text)
	}
	if shortest(b) > shortest(a) {
		return b
	}
	return a
}

// loosen copies text into room with the bit set that makes an ASCII letter
// small. Some other bytes come to look alike too, which the regexp sorts out.
func loosen(room, text []byte) []byte {
	room = slices.Grow(room[:0], len(text))[:len(text)]
	i := 0
	for ; i+8 <= len(text); i += 8 {
		binary.LittleEndian.PutUint64(room[i:], binary.LittleEndian.Uint64(text[i:])|0x2020202020202020)
	}
	for ; i < len(text); i++ {
		room[i] = text[i] | 0x20
	}
	return room
}

// needle is text to find, split before its rarest byte: bytes.Index is many
// times faster while the first byte that it looks for is rare.
type needle struct{ head, tail []byte }

// commonBytes are those of prose and source code, roughly, the commonest last.
const commonBytes = "jqz{}kw1y_=/\"xbv0gh.,()mfpud\tlcsoianrte "

func newNeedle(text []byte) needle {
	rarest := 0
	// A short head bounds the work for each false start.
	for i, c := range text[:min(len(text), 32)] {
		if strings.IndexByte(commonBytes, c) < strings.IndexByte(commonBytes, text[rarest]) {
			rarest = i
		}
	}
	return needle{text[:rarest], text[rarest:min(len(text), 32)]}
}

func (n needle) in(text []byte) bool {
	for from := len(n.head); from < len(text); from++ {
		i := bytes.Index(text[from:], n.tail)
		if i < 0 {
			return false
		}
		from += i
		if bytes.HasSuffix(text[:from], n.head) {
			return true
		}
	}
	return false
}
