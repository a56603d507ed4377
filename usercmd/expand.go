package usercmd

import (
	"strings"

	"cordon/internal/base/words"
)

// piece is literal text and the placeholder that follows it.
type piece struct {
	text string
	slot int // 1 to 9, allArguments or noSlot
}

const (
	noSlot       = 0
	allArguments = -1
)

func (p piece) takesAll() bool { return p.slot == allArguments }

// Expand returns the command's text with rawArgs put in: $ARGUMENTS is all of
// it as typed, $1 to $9 are its words, and $$ is a dollar sign. Arguments are
// never scanned for placeholders. If nothing took them, they follow a blank line.
func (c *Command) Expand(rawArgs string) string {
	rawArgs = strings.TrimSpace(rawArgs)
	args := words.Split(rawArgs)
	var out strings.Builder
	taken := false
	for _, p := range c.template {
		out.WriteString(p.text)
		switch {
		case p.takesAll():
			out.WriteString(rawArgs)
			taken = true
		case p.slot != noSlot && p.slot <= len(args):
			out.WriteString(args[p.slot-1].Text)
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

// compile cuts body at its placeholders. The last piece has none.
func compile(body string, numbersInCode bool) []piece {
	var pieces []piece
	var text strings.Builder
	var code fence
	for line := range strings.Lines(body) {
		inCode := code.advance(line)
		numbers := numbersInCode || !inCode
		for {
			before, after, found := strings.Cut(line, "$")
			text.WriteString(before)
			if !found {
				break
			}
			slot, size := placeholder(after, numbers)
			line = after[size:]
			if slot != noSlot {
				pieces = append(pieces, piece{text.String(), slot})
				text.Reset()
				continue
			}
			text.WriteByte('$')
			if rest, doubled := strings.CutPrefix(after, "$"); doubled {
				line = rest
				// Code has its own uses for $$, so there it only escapes a placeholder.
				if escaped, _ := placeholder(rest, numbers); inCode && escaped == noSlot {
					text.WriteByte('$')
				}
			}
		}
	}
	return append(pieces, piece{text: text.String()})
}

// placeholder reads what follows a dollar sign. $100, $1.50 and $1,000 are prices.
func placeholder(text string, numbers bool) (slot, size int) {
	const all = "ARGUMENTS"
	digitAt := func(i int) bool { return i < len(text) && '0' <= text[i] && text[i] <= '9' }
	switch {
	case strings.HasPrefix(text, all):
		return allArguments, len(all)
	case !numbers || !digitAt(0) || text[0] == '0' || digitAt(1):
		return noSlot, 0
	case digitAt(2) && (text[1] == '.' || text[1] == ','):
		return noSlot, 0
	}
	return int(text[0] - '0'), 1
}

// fence is the run of backticks or tildes that opened the current code block.
type fence string

// advance takes the next line and reports whether it is part of a code block.
// Fences count at any indentation, and in lists and quotations.
func (f *fence) advance(line string) bool {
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
	*f = fence(line[:len(line)-len(info)])
	return true
}
