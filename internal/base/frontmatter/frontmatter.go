// Package frontmatter reads the YAML header of a markdown command or skill.
//
// Many headers in use are not valid YAML. Where the whole does not parse, each
// top-level key is parsed alone, and a value that still does not is kept as text.
package frontmatter

import (
	"fmt"
	"strings"
)

// The limits of a header.
const (
	maxBytes = 64 << 10
	maxDepth = 32
	// maxValues counts values as if every alias were written out.
	maxValues = 10_000
)

// Error is a fault at a line of the file.
type Error struct {
	Line    int
	Message string
}

func (e *Error) Error() string { return fmt.Sprintf("line %d: %s", e.Line, e.Message) }

// Document is a markdown file taken apart.
type Document struct {
	// Body is the text after the header, without blank lines around it.
	Body   string
	fields map[string]field
}

type field struct {
	text string
	line int
}

// Parse splits text into its header and body. The header is optional. Text is
// expected as package textfile decodes it. An error is an *Error.
func Parse(text string) (Document, error) {
	text = strings.ReplaceAll(text, "\r", "\n") // a line end in YAML and markdown alike
	if at := strings.IndexByte(text, 0); at >= 0 {
		return Document{}, &Error{1 + strings.Count(text[:at], "\n"), "this is not text; save the file as UTF-8"}
	}
	start := strings.TrimLeft(text, " \t\n")
	opening, rest, _ := strings.Cut(start, "\n")
	if !isDelimiter(opening) {
		return Document{Body: trimBody(text)}, nil
	}
	openingLine := 1 + strings.Count(text[:len(text)-len(start)], "\n")
	size := 0
	for line := range strings.Lines(rest) {
		if isDelimiter(line) {
			fields, err := parseHeader(rest[:size], openingLine+1)
			return Document{Body: trimBody(rest[size+len(line):]), fields: fields}, err
		}
		size += len(line)
		if size > maxBytes {
			return Document{}, &Error{openingLine, fmt.Sprintf("the frontmatter is over %d KiB; close it with a line of ---, and move long text below", maxBytes>>10)}
		}
	}
	return Document{}, &Error{openingLine, "the frontmatter is never closed; end it with a line of ---"}
}

// ParseYAML reads a file that is all header, by the same rules.
func ParseYAML(text string) (Document, error) {
	if len(text) > maxBytes {
		return Document{}, &Error{1, fmt.Sprintf("the file is over %d KiB; shorten it", maxBytes>>10)}
	}
	fields, err := parseHeader(text, 1)
	return Document{fields: fields}, err
}

func isDelimiter(line string) bool { return strings.TrimRight(line, " \t\n") == "---" }

// trimBody keeps the indentation of the first line, which markdown gives a meaning.
func trimBody(body string) string {
	blank := body[:len(body)-len(strings.TrimLeft(body, " \t\n"))]
	return strings.TrimRight(body[strings.LastIndexByte(blank, '\n')+1:], " \t\n")
}

// Text returns a value, or "". Keys are asked for in lower case with hyphens,
// and match in any case and with underscores; "a.b" is the key b inside a. A
// list in brackets is its source text, and any other list its items.
func (d Document) Text(key string) string { return d.fields[key].text }

// Line returns the line of the file that sets key, or 0.
func (d Document) Line(key string) int { return d.fields[key].line }

// Bool returns a switch, or fallback if it is not set. A value that is neither
// true nor false is an *Error.
func (d Document) Bool(key string, fallback bool) (bool, error) {
	switch strings.ToLower(d.Text(key)) {
	case "":
		return fallback, nil
	case "true", "yes", "on", "1":
		return true, nil
	case "false", "no", "off", "0":
		return false, nil
	}
	return false, &Error{d.Line(key), key + " must be true or false"}
}

// Description returns the description, or else the start of the body's first line.
func (d Document) Description() string {
	if description := d.Text("description"); description != "" {
		return description
	}
	first, _, _ := strings.Cut(d.Body, "\n")
	return fmt.Sprintf("%.200s", strings.TrimSpace(strings.TrimLeft(first, "# ")))
}

func normalKey(key string) string {
	return strings.ReplaceAll(strings.ToLower(key), "_", "-")
}
