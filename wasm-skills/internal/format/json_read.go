package format

import (
	"errors"
	"fmt"
	"strconv"
	"strings"
	"unicode/utf16"
	"unicode/utf8"
)

// A jsonReader exists because encoding/json keeps order only through its token
// stream, which is many times slower.
type jsonReader struct {
	text string
	at   int
	stack
	keyEnds []int // where each key on the stack ends
}

// readJSON reads any number of values, so it serves JSON Lines too.
func readJSON(text string) ([]Value, error) {
	r := &jsonReader{text: text}
	var documents []Value
	for r.peek(); r.at < len(text); r.peek() {
		v, err := r.value(0)
		if err != nil {
			before := text[:r.at]
			column := 1 + utf8.RuneCountInString(before[strings.LastIndexByte(before, '\n')+1:])
			return nil, fmt.Errorf("line %d, column %d: %w", 1+strings.Count(before, "\n"), column, err)
		}
		documents = append(documents, v)
	}
	return documents, nil
}

// peek skips white space and returns the byte that follows, or 0 at the end.
func (r *jsonReader) peek() byte {
	text := r.text
	for at := r.at; at < len(text); at++ {
		if b := text[at]; b > ' ' || b != ' ' && b != '\n' && b != '\t' && b != '\r' {
			r.at = at
			return b
		}
	}
	r.at = len(text)
	return 0
}

// take consumes token if it comes next.
func (r *jsonReader) take(token byte) bool {
	found := r.peek() == token
	if found {
		r.at++
	}
	return found
}

func (r *jsonReader) expected(what string) error {
	rest := r.text[r.at:]
	switch {
	case rest == "":
		return fmt.Errorf("the text ends where %s should come; is it cut short?", what)
	case strings.HasPrefix(rest, "//") || strings.HasPrefix(rest, "/*") || rest[0] == '#':
		return errors.New("JSON has no comments; remove this one")
	case (rest[0] == ']' || rest[0] == '}') && strings.HasSuffix(strings.TrimSpace(r.text[:r.at]), ","):
		return fmt.Errorf("JSON allows no comma before %c; remove it", rest[0])
	}
	line, _, _ := strings.Cut(rest, "\n")
	return fmt.Errorf("expected %s, found %.20q", what, line)
}

func (r *jsonReader) value(depth int) (Value, error) {
	first := r.peek()
	rest := r.text[r.at:]
	switch {
	case first == '"':
		text, err := r.quoted()
		return box(&r.strings, String(text)), err
	case first == '{' || first == '[':
		r.at++
		if depth == MaxDepth {
			return nil, ErrTooDeep
		} else if first == '{' {
			return r.object(depth + 1)
		}
		return r.list(depth + 1)
	case first == 't' && strings.HasPrefix(rest, "true"):
		r.at += len("true")
		return Bool(true), nil
	case first == 'f' && strings.HasPrefix(rest, "false"):
		r.at += len("false")
		return Bool(false), nil
	case first == 'n' && strings.HasPrefix(rest, "null"):
		r.at += len("null")
		return nil, nil
	}
	n := numberLength(rest)
	if n == 0 {
		return nil, r.expected("a value")
	}
	r.at += n
	return box(&r.numbers, Number(rest[:n])), nil
}

func (r *jsonReader) quoted() (string, error) {
	text, escaped := r.text, false
	for i := r.at + 1; i < len(text); i++ {
		switch b := text[i]; {
		case b > '"' && b != '\\':
		case b == '"':
			plain, ok := text[r.at+1:i], true
			if escaped {
				plain, ok = unescape(plain)
			}
			if !ok {
				return "", errors.New(`this string has an unknown escape; write a backslash as \\`)
			}
			r.at = i + 1
			return plain, nil
		case b == '\\':
			escaped = true
			i++
		case b == '\n':
			return "", errOpenString
		case b < ' ':
			return "", fmt.Errorf(`this string has a control character; write it as \u%04x`, b)
		}
	}
	return "", errOpenString
}

var errOpenString = errors.New("this string does not end on its line; add the closing quote")

// unescape takes what stands between a string's quotes. Half of a surrogate pair becomes U+FFFD.
func unescape(text string) (string, bool) {
	var plain strings.Builder
	plain.Grow(len(text))
	for {
		at := strings.IndexByte(text, '\\')
		if at < 0 {
			plain.WriteString(text)
			return plain.String(), true
		}
		plain.WriteString(text[:at])
		text = text[at:]
		if i := strings.IndexByte(`"\/bfnrt`, text[1]); i >= 0 {
			plain.WriteByte("\"\\/\b\f\n\r\t"[i])
			text = text[2:]
			continue
		}
		c, rest, ok := cutCodeUnit(text)
		if !ok {
			return "", false
		}
		if utf16.IsSurrogate(c) {
			low, after, _ := cutCodeUnit(rest)
			if c = utf16.DecodeRune(c, low); c != utf8.RuneError {
				rest = after
			}
		}
		plain.WriteRune(c)
		text = rest
	}
}

// cutCodeUnit reads the \uXXXX that text starts with.
func cutCodeUnit(text string) (c rune, rest string, ok bool) {
	if len(text) < 6 || text[:2] != `\u` {
		return 0, text, false
	}
	n, err := strconv.ParseUint(text[2:6], 16, 16)
	return rune(n), text[6:], err == nil
}

func (r *jsonReader) list(depth int) (Value, error) {
	from := len(r.values)
	for more := !r.take(']'); more; {
		v, err := r.value(depth)
		if err != nil {
			return nil, err
		}
		r.values = append(r.values, v)
		if more = r.take(','); !more && !r.take(']') {
			return nil, r.expected("a comma or ]")
		}
	}
	return r.popList(from), nil
}

func (r *jsonReader) object(depth int) (Value, error) {
	from := len(r.keys)
	err := r.members(depth)
	if err == nil {
		if object := r.popObject(from); object != nil {
			r.keyEnds = r.keyEnds[:from]
			return object, nil
		}
	}
	// A repeated key comes earlier in the text than any other error.
	if i := firstRepeated(r.keys[from:]); i >= 0 {
		r.at, err = r.keyEnds[from+i], errRepeatedKey(r.keys[from+i])
	}
	r.keys = r.keys[:from]
	return nil, err
}

func (r *jsonReader) members(depth int) error {
	for more := !r.take('}'); more; {
		if r.peek() != '"' {
			return r.expected("a key in double quotes")
		}
		key, err := r.quoted()
		if err != nil {
			return err
		}
		r.keys = append(r.keys, key)
		r.keyEnds = append(r.keyEnds, r.at)
		if !r.take(':') {
			return r.expected("a colon")
		}
		v, err := r.value(depth)
		if err != nil {
			return err
		}
		r.values = append(r.values, v)
		if more = r.take(','); !more && !r.take('}') {
			return r.expected("a comma or }")
		}
	}
	return nil
}
