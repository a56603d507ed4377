package web

import (
	"encoding/base64"
	"encoding/hex"
	"fmt"
	"regexp"
	"strings"
	"unicode/utf16"
)

// maxEscape is the most bytes that escapedPattern takes for one character.
const maxEscape = 26

// encodedForms returns the secret in hex, and the base64 that it yields at each
// of the three offsets at which it can stand in a longer text.
func encodedForms(secret string) []string {
	forms := []string{hex.EncodeToString([]byte(secret))}
	for offset := range 3 {
		padded := append(make([]byte, offset), secret...)
		// The characters at either end also depend on the bytes around the secret.
		first, end := (offset*8+5)/6, len(padded)*8/6
		standard := base64.RawStdEncoding.EncodeToString(padded)[first:end]
		forms = append(forms, standard)
		if forURLs := base64.RawURLEncoding.EncodeToString(padded)[first:end]; forURLs != standard {
			forms = append(forms, forURLs)
		}
	}
	return forms
}

// isPlain reports whether c is a letter or digit, which nothing escapes.
func isPlain(c rune) bool {
	return 'a' <= c && c <= 'z' || 'A' <= c && c <= 'Z' || '0' <= c && c <= '9'
}

// longestEscaped returns the most bytes that escapedPattern(text) can match.
func longestEscaped(text string) (size int) {
	for _, c := range text {
		if isPlain(c) {
			size++
		} else {
			size += maxEscape
		}
	}
	return size
}

// escapedPattern matches text in which any character but a letter or digit may
// be escaped as in a URL (once or twice), JSON or HTML.
func escapedPattern(text string) *regexp.Regexp {
	var pattern strings.Builder
	for _, c := range string(lower([]byte(text))) {
		if isPlain(c) {
			pattern.WriteRune(c)
			continue
		}
		var percent, unicode string
		for _, b := range []byte(string(c)) {
			percent += fmt.Sprintf(`(?:%%(?:25)?|\\x)%02x`, b)
		}
		for _, unit := range utf16.AppendRune(nil, c) {
			unicode += fmt.Sprintf(`\\{1,8}u%04x`, unit)
		}
		fmt.Fprintf(&pattern, `(?:%s|%s|&#0{0,8}%d;|&#x0{0,8}%x;|&[a-z]{2,8};|\\{0,16}%s`, percent, unicode, c, c, regexp.QuoteMeta(string(c)))
		if c == ' ' {
			pattern.WriteString(`|\+`)
		}
		pattern.WriteByte(')')
	}
	return regexp.MustCompile(pattern.String())
}

// lower folds ASCII only, so that each byte keeps its place.
func lower(data []byte) []byte {
	folded := make([]byte, len(data))
	for i, c := range data {
		if 'A' <= c && c <= 'Z' {
			c += 'a' - 'A'
		}
		folded[i] = c
	}
	return folded
}
