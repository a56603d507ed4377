package frontmatter

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

// maxPlainKey keeps the shortcut well inside the key length that YAML allows.
const maxPlainKey = 128

// readPlain is a shortcut for headers in which every entry is one line of
// ordinary text. Every start reads every skill's header, and the YAML parser
// costs more than the file's system calls. A fuzz test holds it to the parser's results.
func readPlain(header string, entries []entry, fields map[string]field) bool {
	// A comment above the first key could hold one of YAML's other line ends.
	if len(entries) == 0 || len(entries) > maxValues || !strings.HasPrefix(header, entries[0].source) {
		return false
	}
	for _, e := range entries {
		text, ok := plainValue(e.value)
		if !ok || len(e.key) > maxPlainKey {
			return false
		}
		fields[normalKey(e.key)] = field{text, e.line}
	}
	return true
}

func plainValue(source string) (string, bool) {
	text := strings.TrimLeft(strings.TrimRight(source, " \n"), " ")
	if !strings.HasPrefix(source, " ") || text == "" || !isOneLine(text) {
		return "", false
	}
	first, _ := utf8.DecodeRuneInString(text)
	if first == '"' || first == '\'' {
		inside, closed := strings.CutSuffix(text[1:], text[:1])
		return strings.TrimSpace(inside), closed && !strings.ContainsAny(inside, text[:1]+`\`)
	}
	return text, (unicode.IsLetter(first) || unicode.IsDigit(first)) &&
		!strings.Contains(text, " #") && !strings.EqualFold(text, "null")
}

// isOneLine reports whether text holds only visible characters and plain spaces.
func isOneLine(text string) bool {
	for _, c := range text {
		if (c < ' ' || c > '~') && (c == utf8.RuneError || !unicode.IsPrint(c)) {
			return false
		}
	}
	return true
}
