package web

import (
	"encoding/base64"
	"encoding/hex"
	"fmt"
	"regexp"
	"strings"
	"unicode/utf16"
)

const (
	redacted = "[redacted]"
	// minEncoded is the length below which an encoded form would match by chance.
	minEncoded = 8
)

// redactor finds secrets, in any letter case, as they are and as servers
// commonly encode them. Its patterns are for text in lower case.
type redactor []*regexp.Regexp

func newRedactor(secrets map[string]string) redactor {
	var r redactor
	for _, secret := range secrets {
		secret = strings.TrimSpace(secret)
		if secret == "" {
			continue
		}
		r = append(r, escapedPattern(secret))
		for _, form := range encodedForms(secret) {
			if len(form) >= minEncoded {
				r = append(r, escapedPattern(form))
			}
		}
	}
	return r
}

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

// escapedPattern matches text in which any character but a letter or digit may
// be escaped as in a URL (once or twice), JSON or HTML.
func escapedPattern(text string) *regexp.Regexp {
	var pattern strings.Builder
	for _, c := range string(lower([]byte(text))) {
		if 'a' <= c && c <= 'z' || '0' <= c && c <= '9' {
			pattern.WriteRune(c)
			continue
		}
		var percent, unicode string
		for _, b := range []byte(string(c)) {
			percent += fmt.Sprintf(`(?:%%(?:25)?|\\x)%02x`, b)
		}
		for _, unit := range utf16.AppendRune(nil, c) {
			unicode += fmt.Sprintf(`\\+u%04x`, unit)
		}
		fmt.Fprintf(&pattern, `(?:%s|%s|&#0*%d;|&#x0*%x;|&[a-z]{2,8};|\\*%s`, percent, unicode, c, c, regexp.QuoteMeta(string(c)))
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

func (r redactor) text(s string) string { return string(r.bytes([]byte(s))) }

// bytes marks every match before it replaces any, so that secrets which overlap
// leave nothing of each other.
func (r redactor) bytes(data []byte) []byte {
	if len(r) == 0 {
		return data
	}
	folded, secret := lower(data), make([]bool, len(data))
	for _, pattern := range r {
		for at := 0; ; {
			match := pattern.FindIndex(folded[at:])
			if match == nil {
				break
			}
			for i := match[0]; i < match[1]; i++ {
				secret[at+i] = true
			}
			at += match[1]
		}
	}
	clean := folded[:0]
	for i, c := range data {
		if !secret[i] {
			clean = append(clean, c)
		} else if i == 0 || !secret[i-1] {
			clean = append(clean, redacted...)
		}
	}
	return clean
}
