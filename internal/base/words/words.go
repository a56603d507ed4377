// Package words splits typed arguments. Quotes group words and nothing else is
// special, so Windows paths, patterns and prices need no escaping.
//
// A quote opens at the start of a word or after "--flag=", and closes at the
// end of a word. Anywhere else it is a letter, as in it's or f("x"). If a quote
// never closes, the text is split on spaces alone.
package words

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

// Word is one argument, without the quotes that grouped it.
type Word struct {
	Text string
	// Quoted is true when the whole word stood in quotes.
	Quoted bool
}

// Split returns every word of text.
func Split(text string) []Word {
	list, _ := split(text, false)
	return list
}

// Cut returns the words before the first unquoted "--", and the text after it
// as it was typed.
func Cut(text string) (before []Word, after string) {
	return split(text, true)
}

func split(text string, cut bool) ([]Word, string) {
	list, after, balanced := scan(text, cut, nextGrouped)
	if !balanced {
		list, after, _ = scan(text, cut, nextBare)
	}
	return list, after
}

func scan(text string, cut bool, next func(string) (Word, string, bool)) (list []Word, after string, ok bool) {
	for {
		text = strings.TrimLeftFunc(text, unicode.IsSpace)
		if text == "" {
			return list, "", true
		}
		var word Word
		if word, text, ok = next(text); !ok {
			return nil, "", false
		}
		if cut && word == (Word{Text: "--"}) {
			return list, strings.TrimSpace(text), true
		}
		list = append(list, word)
	}
}

func nextBare(text string) (word Word, rest string, ok bool) {
	end := strings.IndexFunc(text, unicode.IsSpace)
	if end < 0 {
		end = len(text)
	}
	return Word{Text: text[:end]}, text[end:], true
}

func nextGrouped(text string) (word Word, rest string, ok bool) {
	word, rest, _ = nextBare(text)
	start := 0
	if text[0] == '-' {
		start = strings.IndexByte(word.Text, '=') + 1
	}
	opening, size := utf8.DecodeRuneInString(text[start:])
	closing := closingQuote(opening)
	if closing == "" {
		return word, rest, true
	}
	inside := text[start+size:]
	for rest = inside; ; {
		if _, rest, ok = strings.Cut(rest, closing); !ok {
			return Word{}, "", false
		}
		if following, _ := utf8.DecodeRuneInString(rest); rest == "" || unicode.IsSpace(following) {
			grouped := inside[:len(inside)-len(rest)-len(closing)]
			return Word{Text: text[:start] + grouped, Quoted: start == 0}, rest, true
		}
	}
}

// closingQuote knows the curly quotes too: Chinese keyboards type no others.
func closingQuote(opening rune) string {
	switch opening {
	case '"':
		return `"`
	case '\'':
		return "'"
	case '“':
		return "”"
	case '‘':
		return "’"
	}
	return ""
}
