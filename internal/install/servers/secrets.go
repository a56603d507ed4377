package servers

// A secret cannot be told for certain, so what is in doubt is left out, and the person is told.

import (
	"regexp"
	"slices"
	"strings"
	"unicode"
)

var (
	secretName = regexp.MustCompile(`(?i)token|secret|passw|passphrase|credential|auth([^o]|$)|authoriz|bearer|cookie|session|header|private|key($|[^w])|(^|[^a-z])(pat|pwd?|pass|dsn|jwt|sig)($|[^a-z])`)
	plainName  = regexp.MustCompile(`^-{0,2}[A-Za-z_][A-Za-z_.-]{0,40}\d?$`)
	// tokenStart matches how the tokens of well-known services begin.
	tokenStart = regexp.MustCompile(`(?i)(^|[^a-z0-9])(sk|pk|rk|gh[pousr]|github_pat|glpat|xox[a-z]|hf|ntn|npm|lin_api|secret|tvly|bearer|basic)[-_ ]`)
)

func isFlag(word string) bool { return strings.HasPrefix(word, "-") }

func isPlainName(word string) bool { return plainName.MatchString(word) }

func namesSecret(name string) bool { return name == "-H" || secretName.MatchString(name) }

// isHarmless is true of words, numbers, paths and plain addresses.
func isHarmless(text string) bool {
	if fields := strings.Fields(text); len(fields) > 1 { // perhaps a script for a shell
		isSuspect := func(word string) bool { return isFlag(word) && namesSecret(word) || !isHarmless(word) }
		if slices.ContainsFunc(fields, isSuspect) {
			return false
		}
	}
	_, afterScheme, isAddress := strings.Cut(text, "://")
	name, _, isPair := strings.Cut(strings.ReplaceAll(text, ":", "="), "=")
	switch {
	case isAddress && strings.ContainsAny(afterScheme, "@?#"), strings.HasPrefix(text, "{"), tokenStart.MatchString(text):
		return false
	case isPair && !isAddress && (namesSecret(name) || strings.ContainsAny(text, ";@")):
		return false
	case strings.HasPrefix(text, "/") && strings.Count(text, "/") > 1 && !strings.ContainsAny(text, "+="):
		return true
	}
	for _, run := range strings.FieldsFunc(text, func(c rune) bool { return !unicode.IsLetter(c) && !unicode.IsDigit(c) }) {
		mixes := strings.ContainsFunc(run, unicode.IsDigit) && strings.ContainsFunc(run, unicode.IsLetter)
		if len(run) >= 20 || mixes && len(run) >= 8 {
			return false
		}
	}
	return true
}
