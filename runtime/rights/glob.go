package rights

import (
	"errors"
	"fmt"
	"math/bits"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
)

// Patterns are matched part by part, rather than by doublestar alone, because
// folders need two more answers: could something below match, and does all?

const (
	maxPatternParts = 62 // the states of a match are the bits of one word
	maxAlternatives = 256
	maxPatternBytes = 4096
)

type partKind uint8

const (
	literalPart partKind = iota
	starsPart            // only * is special
	globPart
	anyParts // **
)

// part matches one name of a path, or one word of a command.
type part struct {
	kind partKind
	text string
}

func namePart(text string) part {
	switch {
	case text == "**":
		return part{kind: anyParts}
	case !strings.ContainsAny(text, `*?[\`):
		return part{literalPart, text}
	case !strings.ContainsAny(text, `?[\`):
		return part{starsPart, text}
	}
	var plain strings.Builder
	for i := 0; i < len(text); i++ {
		if strings.IndexByte("*?[", text[i]) >= 0 {
			return part{globPart, text}
		}
		if text[i] == '\\' && i+1 < len(text) {
			i++
		}
		plain.WriteByte(text[i])
	}
	return part{literalPart, plain.String()}
}

func (p part) matches(name string) bool {
	switch p.kind {
	case literalPart:
		return p.text == name
	case starsPart:
		return matchStars(p.text, name)
	case globPart:
		return doublestar.MatchUnvalidated(p.text, name)
	}
	return true
}

// literalEnd returns text with which every name that p matches ends.
func (p part) literalEnd() string {
	switch p.kind {
	case literalPart:
		return p.text
	case starsPart:
		return p.text[strings.LastIndexByte(p.text, '*')+1:]
	}
	return ""
}

// matchStars matches text against a pattern in which * is any text.
func matchStars(pattern, text string) bool {
	head, rest, starred := strings.Cut(pattern, "*")
	if !starred {
		return pattern == text
	}
	text, ok := strings.CutPrefix(text, head)
	for ok {
		head, rest, starred = strings.Cut(rest, "*")
		if !starred {
			return strings.HasSuffix(text, head)
		}
		_, text, ok = strings.Cut(text, head)
	}
	return false
}

// glob is a sequence of parts. In a set of states, bit i means that the first
// i parts have matched, so a match takes linear time whatever the pattern.
type glob []part

func (g glob) skipEmpty(states uint64) uint64 {
	for i, p := range g {
		if p.kind == anyParts && states&(1<<i) != 0 {
			states |= 1 << (i + 1)
		}
	}
	return states
}

func (g glob) run(names []string) uint64 {
	states := g.skipEmpty(1)
	for _, name := range names {
		var next uint64
		for live := states &^ (1 << len(g)); live != 0; live &= live - 1 {
			if i := bits.TrailingZeros64(live); g[i].kind == anyParts {
				next |= 1 << i
			} else if g[i].matches(name) {
				next |= 1 << (i + 1)
			}
		}
		if next == 0 {
			return 0
		}
		states = g.skipEmpty(next)
	}
	return states
}

func (g glob) matches(names []string) bool { return g.run(names)&(1<<len(g)) != 0 }

// leadsBelow reports whether names, or something below it, could match.
func (g glob) leadsBelow(names []string) bool { return g.run(names) != 0 }

// coversAll reports whether names and everything below it match.
func (g glob) coversAll(names []string) bool {
	return g.isOpen() && g.run(names)&(1<<(len(g)-1)) != 0
}

// literalPrefix returns the leading parts that hold no wildcard.
func (g glob) literalPrefix() []string {
	var names []string
	for _, p := range g {
		if p.kind != literalPart {
			break
		}
		names = append(names, p.text)
	}
	return names
}

// parseGlobs returns one glob for each alternative that pattern's braces give.
func parseGlobs(pattern string) ([]glob, error) {
	if len(pattern) > maxPatternBytes {
		return nil, fmt.Errorf("a pattern may have at most %d bytes", maxPatternBytes)
	}
	if !doublestar.ValidatePattern(pattern) {
		return nil, errors.New(`a bracket or brace is not closed; write \ before one that is part of a name`)
	}
	var globs []glob
	for pending := []string{pattern}; len(pending) > 0; pending = pending[1:] {
		if len(globs)+len(pending) > maxAlternatives {
			return nil, fmt.Errorf("a pattern's braces may give at most %d alternatives", maxAlternatives)
		}
		if expanded := expandFirstBraces(pending[0]); expanded != nil {
			pending = append(pending, expanded...)
			continue
		}
		g := make(glob, 0, strings.Count(pending[0], "/")+2)
		for name := range strings.SplitSeq(pending[0], "/") {
			if name == ".." {
				return nil, errors.New(`".." may only begin a pattern`)
			}
			if name != "" && name != "." {
				g = append(g, namePart(name))
			}
		}
		if len(g) >= maxPatternParts {
			return nil, fmt.Errorf("a pattern must have fewer than %d parts", maxPatternParts)
		}
		globs = append(globs, g)
	}
	return globs, nil
}

// expandFirstBraces returns nil for a valid pattern that has no braces.
func expandFirstBraces(pattern string) []string {
	var choices []string
	open, start, depth, inClass := 0, 0, 0, false
	for i := 0; i < len(pattern); i++ {
		switch c := pattern[i]; {
		case c == '\\':
			i++
		case c == '[' || inClass:
			inClass = c != ']'
		case c == '{':
			depth++
			if depth == 1 {
				open, start = i, i+1
			}
		case c == ',' && depth == 1:
			choices, start = append(choices, pattern[start:i]), i+1
		case c == '}' && depth > 0:
			depth--
			if depth == 0 {
				choices = append(choices, pattern[start:i])
				for n, choice := range choices {
					choices[n] = pattern[:open] + choice + pattern[i+1:]
				}
				return choices
			}
		}
	}
	return nil
}

// Literal returns the pattern that matches path and nothing else.
func Literal(path string) string {
	var pattern strings.Builder
	for i := range len(path) {
		if strings.IndexByte(`*?[]{}\`, path[i]) >= 0 {
			pattern.WriteByte('\\')
		}
		pattern.WriteByte(path[i])
	}
	return pattern.String()
}
