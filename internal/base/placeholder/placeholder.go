// Package placeholder puts typed arguments into the text of a command or a skill.
package placeholder

import (
	"slices"
	"strconv"
	"strings"
	"unicode"

	"cordon/internal/base/words"
)

// Options say what is a placeholder besides $ARGUMENTS and $1 to $9.
type Options struct {
	// NumbersInCode makes $1 one in fenced code too.
	NumbersInCode bool
	// MayCountFromZero admits $0 and $ARGUMENTS[N], as Claude Code writes them.
	// In a text that uses either, $0 is the first word and $1 the second.
	MayCountFromZero bool
	// Names stand for the words in order, so that $file can be the first.
	Names []string
}

// Template is a text that was cut at its placeholders.
type Template struct {
	pieces   []piece
	fromZero bool
}

// piece is literal text and the placeholder that follows it.
type piece struct {
	text string
	slot
}

type slot struct {
	kind   kind
	number int
}

type kind int

const (
	none     kind = iota
	all           // $ARGUMENTS
	numbered      // $1
	indexed       // $ARGUMENTS[0]
	named         // $file
)

// Count returns the number of placeholders.
func (t Template) Count() int { return len(t.pieces) - 1 }

// TakesAll reports whether the text has $ARGUMENTS.
func (t Template) TakesAll() bool {
	return slices.ContainsFunc(t.pieces, func(p piece) bool { return p.kind == all })
}

// Expand returns the text with rawArgs put in. Arguments are never scanned for
// placeholders. If nothing took them, they follow a blank line.
func (t Template) Expand(rawArgs string) string {
	rawArgs = strings.TrimSpace(rawArgs)
	args := words.Split(rawArgs)
	var out strings.Builder
	taken := false
	for _, p := range t.pieces {
		out.WriteString(p.text)
		index := p.number
		if p.kind == numbered && !t.fromZero {
			index--
		}
		switch {
		case p.kind == all:
			out.WriteString(rawArgs)
			taken = true
		case p.kind != none && index < len(args):
			out.WriteString(args[index].Text)
			taken = true
		}
	}
	if !taken && rawArgs != "" {
		if out.Len() > 0 {
			out.WriteString("\n\n")
		}
		out.WriteString(rawArgs)
	}
	return out.String()
}

// Compile cuts body at its placeholders. $$ is a dollar sign.
func Compile(body string, o Options) Template {
	var pieces []piece
	var text strings.Builder
	var code Fence
	for line := range strings.Lines(body) {
		inCode := code.Advance(line)
		numbers := o.NumbersInCode || !inCode
		for {
			before, after, found := strings.Cut(line, "$")
			text.WriteString(before)
			if !found {
				break
			}
			slot, size := o.read(after, numbers)
			line = after[size:]
			if slot.kind != none {
				pieces = append(pieces, piece{text.String(), slot})
				text.Reset()
				continue
			}
			text.WriteByte('$')
			if rest, doubled := strings.CutPrefix(after, "$"); doubled {
				line = rest
				// Code has its own uses for $$, so there it only escapes a placeholder.
				if escaped, _ := o.read(rest, numbers); inCode && escaped.kind == none {
					text.WriteByte('$')
				}
			}
		}
	}
	fromZero := slices.ContainsFunc(pieces, func(p piece) bool { return p.kind == indexed || p.slot == slot{numbered, 0} })
	return Template{append(pieces, piece{text: text.String()}), fromZero}
}

// read takes what follows a dollar sign. $100, $1.50 and $1,000 are prices.
func (o Options) read(text string, numbers bool) (s slot, size int) {
	const arguments = "ARGUMENTS"
	if rest, found := strings.CutPrefix(text, arguments); found {
		const longestIndex = len("[999]")
		digits, _, closed := strings.Cut(rest[:min(len(rest), longestIndex)], "]")
		digits, opened := strings.CutPrefix(digits, "[")
		if n, err := strconv.ParseUint(digits, 10, 16); err == nil && opened && closed && o.MayCountFromZero {
			return slot{indexed, int(n)}, len(arguments) + len(digits) + len("[]")
		}
		return slot{kind: all}, len(arguments)
	}
	rest := strings.TrimLeftFunc(text, func(c rune) bool { return c == '_' || unicode.IsLetter(c) || unicode.IsDigit(c) })
	for i, name := range o.Names {
		if name != "" && strings.HasPrefix(text, name) && len(text)-len(name) <= len(rest) {
			return slot{named, i}, len(name)
		}
	}
	digitAt := func(i int) bool { return i < len(text) && '0' <= text[i] && text[i] <= '9' }
	switch {
	case !numbers || !digitAt(0) || digitAt(1):
		return slot{}, 0
	case text[0] == '0' && !o.MayCountFromZero:
		return slot{}, 0
	case digitAt(2) && (text[1] == '.' || text[1] == ','):
		return slot{}, 0
	}
	return slot{numbered, int(text[0] - '0')}, 1
}

// Fence is the run of backticks or tildes that opened the current code block.
type Fence string

// Advance takes the next line and reports whether it is part of a code block.
// Fences count at any indentation, and in lists and quotations.
func (f *Fence) Advance(line string) bool {
	if *f != "" {
		line = strings.TrimSpace(strings.TrimLeft(line, " \t>"))
		if strings.HasPrefix(line, string(*f)) && strings.Trim(line, string(*f)) == "" {
			*f = ""
		}
		return true
	}
	line = strings.TrimLeft(line, " \t>-*+.)0123456789")
	if !strings.HasPrefix(line, "```") && !strings.HasPrefix(line, "~~~") {
		return false
	}
	info := strings.TrimLeft(line, line[:1])
	if line[0] == '`' && strings.Contains(info, "`") {
		return false // inline code
	}
	*f = Fence(line[:len(line)-len(info)])
	return true
}
