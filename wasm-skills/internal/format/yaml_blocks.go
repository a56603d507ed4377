package format

import (
	"strings"

	"gopkg.in/yaml.v3"
)

// A blockReader reads the lists, mappings and one-line scalars of block style, which are nearly
// all of a large YAML file. It cuts any other entry out by its indentation, for the library.
//
// Its methods return false for what it does not understand, which the caller then cuts out.
type blockReader struct {
	text string
	stack
	pieces []piece

	// The current line is text[start:end], and is read up to at.
	start, at, end int
	line           int
	// column is that of at, or -1 where a document ends.
	column int
}

// A piece is a list or mapping with one entry, as it stands in the text.
type piece struct {
	text         string
	line, column int
}

// A hole stands where the value in the next piece belongs.
type hole struct{}

func (hole) value() {}

func (r *blockReader) documents() (documents []Value, ok bool) {
	r.end = -1
	for r.nextLine(); r.at < len(r.text); {
		if r.column < 0 {
			if r.text[r.at:r.at+3] != "---" || !isBlank(r.text[r.at+3:r.end]) {
				return nil, false
			}
			r.nextLine()
			continue
		}
		v, ok := r.collection(0)
		if !ok || r.column >= 0 {
			return nil, false
		}
		documents = append(documents, v)
	}
	return documents, true
}

// nextLine goes to the first word of the next line that is neither empty nor a comment.
func (r *blockReader) nextLine() {
	text := r.text
	for r.end+1 < len(text) {
		r.start = r.end + 1
		r.line++
		at := skipSpaces(text, r.start)
		r.end = len(text)
		if n := strings.IndexByte(text[at:], '\n'); n >= 0 {
			r.end = at + n
		}
		if at < r.end && text[at] != '#' {
			r.at, r.column = at, at-r.start
			if r.column == 0 && isDocumentMarker(text[at:r.end]) {
				r.column = -1
			}
			return
		}
	}
	r.start, r.at, r.end, r.column = len(text), len(text), len(text), -1
}

func skipSpaces(text string, at int) int {
	for at < len(text) && text[at] == ' ' {
		at++
	}
	return at
}

// isBlank reports whether the rest of a line holds at most a comment.
func isBlank(rest string) bool {
	at := skipSpaces(rest, 0)
	return at == len(rest) || at > 0 && rest[at] == '#'
}

func isDocumentMarker(line string) bool {
	return (strings.HasPrefix(line, "---") || strings.HasPrefix(line, "...")) && (len(line) == 3 || line[3] == ' ' || line[3] == '\t')
}

func (r *blockReader) atItem() bool {
	return r.column >= 0 && r.text[r.at] == '-' && (r.at+1 == r.end || r.text[r.at+1] == ' ')
}

// collection reads the list or mapping that starts here.
func (r *blockReader) collection(depth int) (Value, bool) {
	column, keys, values := r.column, len(r.keys), len(r.values)
	if depth == MaxDepth {
		return nil, false
	}
	if r.atItem() {
		for r.column == column && r.atItem() {
			r.entry(1, true, depth+1)
		}
		return r.popList(values), true
	}
	for r.column == column {
		key, length := cutKey(r.text[r.at:r.end])
		if length == 0 {
			return nil, false
		}
		r.keys = append(r.keys, key)
		r.entry(length, false, depth+1)
	}
	object := r.popObject(keys)
	return object, object != nil
}

// entry pushes the value after a dash or key of the given length, or else a hole.
func (r *blockReader) entry(length int, isItem bool, depth int) {
	from, line, column := r.at, r.line, r.column
	keys, values, pieces := len(r.keys), len(r.values), len(r.pieces)
	continues := func() bool { return r.column > column || r.column == column && !isItem && r.atItem() }

	var v Value
	ok := true
	if rest := r.text[r.at+length : r.end]; isBlank(rest) {
		if r.nextLine(); continues() {
			v, ok = r.collection(depth)
		}
	} else {
		r.at = skipSpaces(r.text, r.at+length)
		r.column = r.at - r.start
		if v, ok = r.lineValue(r.text[r.at:r.end], depth); ok {
			r.nextLine()
		} else if isItem {
			v, ok = r.collection(depth)
		}
	}
	if !ok || continues() {
		for r.line == line && r.column >= 0 || continues() {
			r.nextLine()
		}
		r.keys, r.values = r.keys[:keys], r.values[:values]
		r.pieces = append(r.pieces[:pieces], piece{r.text[from:r.start], line, column})
		v = hole{}
	}
	r.values = append(r.values, v)
}

// cutKey returns the key that line starts with, and its length with the colon, or 0.
func cutKey(line string) (key string, length int) {
	key, length = cutScalar(line)
	if length == 0 || length > maxImplicitKey || line[0] == '<' && key == "<<" || !isColon(line, length) {
		return "", 0
	}
	return key, length + 1
}

func isColon(line string, at int) bool {
	return at < len(line) && line[at] == ':' && (at+1 == len(line) || line[at+1] == ' ')
}

// lineValue reads a scalar or an empty collection that is all the rest of a line.
func (r *blockReader) lineValue(line string, depth int) (Value, bool) {
	text, length := cutScalar(line)
	switch {
	case line == "[]":
		return List{}, depth < MaxDepth
	case line == "{}":
		return &Object{}, depth < MaxDepth
	case length == 0 || !isBlank(line[length:]):
		return nil, false
	case line[0] == '"' || line[0] == '\'':
		return box(&r.strings, String(text)), true
	}
	// The library is slow to tell a type, so it is not asked about words and numbers.
	const longestKeyword = len("false")
	switch first := text[0]; {
	case first > '9' && (len(text) > longestKeyword || !strings.Contains("~nNtTfF", text[:1])):
		return box(&r.strings, String(text)), true
	case isNumber(text):
		return box(&r.numbers, Number(text)), true
	case text == "true" || text == "false":
		return Bool(text == "true"), true
	}
	return yamlScalar(&yaml.Node{Kind: yaml.ScalarNode, Value: text}), true
}

// cutScalar returns the scalar that line starts with and its length there, or 0.
// It leaves escapes and tabs to the library.
func cutScalar(line string) (text string, length int) {
	switch first := line[0]; first {
	case '"', '\'':
		for i := 1; i < len(line) && (line[i] != '\\' || first == '\''); i++ {
			if line[i] == first {
				return line[1:i], i + 1
			}
		}
		return "", 0
	case '?', ':', ',', '[', ']', '{', '}', '&', '*', '!', '|', '>', '%', '@', '`':
		return "", 0
	case '-':
		if len(line) == 1 || line[1] == ' ' {
			return "", 0
		}
	}
	for i := range len(line) {
		switch b := line[i]; {
		case b == '\t':
			return "", 0
		case b == ':' && isColon(line, i), b == '#' && i > 0 && line[i-1] == ' ':
			return line[:length], length
		case b != ' ':
			length = i + 1
		}
	}
	return line[:length], length
}
