package rights

import (
	"errors"
	"fmt"
	"slices"
	"strings"
)

// Exec decides whether argv may be run. The command is nil unless it may.
func (r *Rights) Exec(argv []string) (Decision, *Command) {
	d := Decision{Skill: r.Skill, Kind: Exec, Target: CommandLine(argv)}
	if len(argv) == 0 || argv[0] == "" || strings.ContainsRune(d.Target, 0) {
		return d.refuse(Malformed, "", ""), nil
	}
	if n := len(r.program); n > 0 && len(argv) > n && slices.Equal(argv[:n], r.program) {
		d.Target = CommandLine(r.program) // as with a module, the arguments are no part of the record
	}
	var rules execRules
	for _, c := range r.Ceilings {
		var rule *ExecRule
		if c.restricts(Exec) {
			rule = findExecRule(c.Grant, argv)
		}
		if c.forbids(Exec) || c.restricts(Exec) && rule == nil {
			return d.refuse(AboveCeiling, "", c.Origin), nil
		}
		rules.ceilings = append(rules.ceilings, rule)
	}
	rules.granted = findExecRule(r.Grant, argv)
	if rules.granted == nil {
		return d.refuse(NotGranted, "", r.Grant.Origin), nil
	}
	if r.Request != nil {
		rules.requested = findExecRule(*r.Request, argv)
		if rules.requested == nil {
			return d.refuse(NotRequested, "", r.Request.Origin), nil
		}
	}
	return d.allow(rules.granted.Pattern, rules.granted.Origin), r.command(d.Target, rules)
}

func findExecRule(g Grant, argv []string) *ExecRule {
	for i, rule := range g.Exec {
		if words, err := parseWords(rule.Pattern); err == nil && words.matches(argv) {
			return &g.Exec[i]
		}
	}
	return nil
}

// CheckExec reports what is wrong with the pattern of an ExecRule.
func CheckExec(pattern string) error {
	_, err := parseWords(pattern)
	return err
}

const blanks = " \t\r\n"

func parseWords(pattern string) (glob, error) {
	var words glob
	for rest := strings.TrimLeft(pattern, blanks); rest != ""; rest = strings.TrimLeft(rest, blanks) {
		word := part{kind: starsPart}
		for rest != "" && strings.IndexByte(blanks, rest[0]) < 0 {
			piece, after, closed := rest[:1], rest[1:], true
			if piece == `'` || piece == `"` {
				word.kind = literalPart
				piece, after, closed = strings.Cut(after, piece)
			}
			if !closed {
				return nil, errors.New("a quote is not closed")
			}
			word.text, rest = word.text+piece, after
		}
		if word == (part{starsPart, "**"}) {
			word.kind = anyParts
		}
		words = append(words, word)
		if len(words) >= maxPatternParts {
			return nil, fmt.Errorf("a pattern must have fewer than %d words; end it with **", maxPatternParts)
		}
	}
	if len(words) == 0 {
		return nil, errors.New(`a pattern cannot be empty; "**" is any command`)
	}
	return words, nil
}

// CommandLine writes argv on one line, quoting where needed. As a pattern the
// line matches argv and nothing else.
func CommandLine(argv []string) string {
	words := make([]string, len(argv))
	for i, word := range argv {
		words[i] = word
		if word == "" || strings.ContainsAny(word, blanks+`*'"`) {
			words[i] = "'" + strings.ReplaceAll(word, "'", `'"'"'`) + "'"
		}
	}
	return strings.Join(words, " ")
}
