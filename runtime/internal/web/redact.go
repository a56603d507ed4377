package web

import (
	"bytes"
	"cmp"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
)

const (
	redacted = "[redacted]"
	// minEncoded is the length below which an encoded form would match by chance.
	minEncoded = 8
	// maxGap is the number of zero bytes between two ASCII characters in UTF-32.
	maxGap = 3
)

// redactor finds secrets, in any letter case, as they are and as servers
// commonly encode them.
type redactor struct {
	// patterns are for text in lower case.
	patterns []*regexp.Regexp
	// literals are the UTF-16 of secrets that are not ASCII, which no pattern can express.
	literals []literal
	sieve    *sieve
	// longest is the most bytes that one match can have.
	longest int
	// spansLines is set if a secret holds a line break.
	spansLines bool
}

type literal struct{ secret, mask []byte }

// A span is the place of a secret, and what to put there.
type span struct {
	start, end int
	mask       []byte
}

func newRedactor(secrets map[string]string) *redactor {
	r := new(redactor)
	var forms []string
	for _, secret := range secrets {
		secret = strings.TrimSpace(secret)
		if secret == "" {
			continue
		}
		forms = append(forms, secret)
		forms = append(forms, slices.DeleteFunc(encodedForms(secret), func(form string) bool { return len(form) < minEncoded })...)
		if utf8.RuneCountInString(secret) < len(secret) {
			r.addLiteral(secret, unicode.LittleEndian)
			r.addLiteral(secret, unicode.BigEndian)
		}
		r.spansLines = r.spansLines || strings.Contains(secret, "\n")
	}
	for _, form := range forms {
		r.patterns = append(r.patterns, escapedPattern(form))
		r.longest = max(r.longest, longestEscaped(form)*(maxGap+1))
	}
	r.sieve = newSieve(forms)
	return r
}

func (r *redactor) addLiteral(secret string, order unicode.Endianness) {
	encoder := unicode.UTF16(order, unicode.IgnoreBOM).NewEncoder()
	// UTF-16 can hold any text, so these cannot fail.
	encoded, _ := encoder.Bytes([]byte(secret))
	mask, _ := encoder.Bytes([]byte(redacted))
	r.literals = append(r.literals, literal{encoded, mask})
	r.spansLines = r.spansLines || bytes.Contains(encoded, []byte("\n"))
}

func (r *redactor) idle() bool { return len(r.patterns) == 0 }

func (r *redactor) text(s string) string { return string(r.bytes([]byte(s))) }

func (r *redactor) bytes(data []byte) []byte {
	spans := r.find(data)
	if len(spans) == 0 {
		return data
	}
	return appendMasked(nil, data, spans)
}

// appendMasked appends data with each span that begins in it replaced.
func appendMasked(clean, data []byte, spans []span) []byte {
	at := 0
	for _, s := range spans {
		if s.start >= len(data) {
			break
		}
		clean = append(append(clean, data[at:s.start]...), s.mask...)
		at = min(s.end, len(data))
	}
	return append(clean, data[at:]...)
}

// find returns the places of secrets in order, joined with those already known.
func (r *redactor) find(data []byte, known ...span) []span {
	if r.idle() || !r.sieve.mayHold(data) {
		return known
	}
	folded := lower(data)
	spans := append(known, r.match(folded)...)
	if bytes.IndexByte(data, 0) >= 0 {
		spans = append(spans, r.matchWide(folded)...)
	}
	for _, l := range r.literals {
		for at := 0; ; {
			found := bytes.Index(data[at:], l.secret)
			if found < 0 {
				break
			}
			at += found + len(l.secret)
			spans = append(spans, span{at - len(l.secret), at, l.mask})
		}
	}
	return join(spans)
}

func (r *redactor) match(folded []byte) (spans []span) {
	mask := []byte(redacted)
	for _, pattern := range r.patterns {
		for _, match := range pattern.FindAllIndex(folded, -1) {
			spans = append(spans, span{match[0], match[1], mask})
		}
	}
	return spans
}

// matchWide finds secrets in UTF-16 and UTF-32 of either byte order, where ASCII
// has zero bytes between its characters. The mask has them too, so that the
// text around it can still be decoded.
func (r *redactor) matchWide(folded []byte) (spans []span) {
	narrow, places := make([]byte, 0, len(folded)), make([]int, 0, len(folded))
	for i, c := range folded {
		if c != 0 {
			narrow, places = append(narrow, c), append(places, i)
		}
	}
	for _, s := range r.match(narrow) {
		first, last := places[s.start], places[s.end-1]
		for _, gap := range []int{1, maxGap} {
			if last-first == (s.end-s.start-1)*(gap+1) {
				spans = append(spans, span{first, last + 1, widen(redacted, gap)})
			}
		}
	}
	return spans
}

func widen(ascii string, gap int) []byte {
	return bytes.Join(bytes.Split([]byte(ascii), nil), make([]byte, gap))
}

// join makes one span of those that touch, so that secrets which overlap leave nothing of each other.
func join(spans []span) []span {
	slices.SortStableFunc(spans, func(a, b span) int { return cmp.Compare(a.start, b.start) })
	joined := spans[:0]
	for _, s := range spans {
		if last := len(joined) - 1; last >= 0 && s.start <= joined[last].end {
			joined[last].end = max(joined[last].end, s.end)
		} else {
			joined = append(joined, s)
		}
	}
	return joined
}
