package registry

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"cordon/config"
)

// ErrHelp means that the words ask for the skill's help.
var ErrHelp = errors.New("help was asked for")

// Word is one argument on a line.
type Word struct {
	Text string
	// Quoted words are never flags.
	Quoted bool
	// FromAlias marks a word that the person did not type.
	FromAlias bool
}

// Bind checks a person's words. A skill without params gets them as they are.
func (s *Skill) Bind(words []Word, place Place) (Arguments, error) {
	manifest, err := s.Manifest()
	if err != nil {
		return Arguments{}, err
	}
	if len(s.Params()) == 0 && s.Served == nil {
		var args Arguments
		for _, word := range words {
			args.Words = append(args.Words, word.Text)
		}
		return args, nil
	}
	b := s.newBinder(place)
	var args Arguments
	if err = b.takeWords(words, manifest); err == nil {
		args, err = b.finish()
	}
	if err != nil && !errors.Is(err, ErrHelp) {
		err = s.misuse(err, "usage: ~"+s.Usage(s.Name)+"; see --help")
	}
	return args, err
}

func (b *binder) takeWords(words []Word, manifest *config.Manifest) error {
	if len(words) == 1 && words[0] == (Word{Text: "-h"}) {
		return ErrHelp
	}
	var plain []Word
	for ; len(words) > 0; words = words[1:] {
		// The flags after a command's first word are that command's.
		if len(manifest.Request.Exec) > 0 && b.listHasBegun(len(plain)) {
			break
		}
		if words[0].Text == "--" && !words[0].Quoted {
			words = words[1:]
			break
		}
		name, value, hasValue := b.cutFlag(words[0])
		if isShortFlag(words[0]) {
			return fmt.Errorf("flags are written in full, with two dashes, so %s is none; to pass it as text, quote it (after -- in a shell)", words[0].Text)
		} else if name == "" {
			plain = append(plain, words[0])
			continue
		}
		p, err := b.flag(name)
		if err != nil {
			return err
		}
		given := Word{Text: value, FromAlias: words[0].FromAlias}
		switch {
		case hasValue:
		case p.Type == "bool":
			given.Text = "true"
		case len(words) == 1:
			return fmt.Errorf("--%s needs a value", name)
		default:
			words = words[1:]
			given = words[0]
		}
		if err := b.setWord(p, given); err != nil {
			return err
		}
	}
	return b.takePositional(append(plain, words...))
}

// isShortFlag catches the habits of other programs, such as -i and -rn.
func isShortFlag(word Word) bool {
	letters, dashed := strings.CutPrefix(word.Text, "-")
	return dashed && !word.Quoted && (len(letters) == 1 || len(letters) == 2) && strings.Trim(strings.ToLower(letters), "abcdefghijklmnopqrstuvwxyz") == ""
}

// cutFlag returns no name for text such as "--- a/file" or "-1". A server's param may have any name, such as $top.
func (b *binder) cutFlag(word Word) (name, value string, hasValue bool) {
	rest, dashed := strings.CutPrefix(word.Text, "--")
	name, value, hasValue = strings.Cut(rest, "=")
	isParam := func(p config.Param) bool { return Flag(p.Name) == Flag(name) }
	if !dashed || word.Quoted || !isFlagName(name) && !slices.ContainsFunc(b.skill.Params(), isParam) {
		return "", "", false
	}
	return name, value, hasValue
}

func isFlagName(name string) bool {
	return name != "" && unicode.IsLetter(rune(name[0])) && !strings.ContainsFunc(name, func(c rune) bool {
		return c > unicode.MaxASCII || !unicode.IsLetter(c) && !unicode.IsDigit(c) && c != '-' && c != '_'
	})
}

// Flag is how a param is written on a line, without the dashes.
func Flag(param string) string { return strings.ReplaceAll(param, "_", "-") }

func (b *binder) flag(name string) (config.Param, error) {
	if name == "help" {
		return config.Param{}, ErrHelp
	}
	var flags []string
	for _, p := range b.skill.Params() {
		if Flag(p.Name) != Flag(name) {
			flags = append(flags, "--"+Flag(p.Name))
		} else if b.has(p) && p.Type != "list" && p.Type != "bool" {
			return p, fmt.Errorf("--%s is given twice", name)
		} else {
			return p, nil
		}
	}
	return config.Param{}, fmt.Errorf("there is no flag --%s; the flags are %s", name, strings.Join(flags, ", "))
}

// open lists the positional params that no flag has filled.
func (b *binder) open() []config.Param {
	return slices.DeleteFunc(slices.Clone(b.skill.Params()), func(p config.Param) bool {
		return !p.Positional || b.has(p) && p.Type != "list"
	})
}

func (b *binder) listHasBegun(plainWords int) bool {
	list := slices.IndexFunc(b.open(), func(p config.Param) bool { return p.Type == "list" })
	return list >= 0 && plainWords > list
}

func (b *binder) takePositional(words []Word) error {
	open := b.open()
	for _, word := range words {
		if len(open) == 0 {
			return fmt.Errorf("%q is one argument too many; put quotes around text that has spaces", word.Text)
		}
		if err := b.setWord(open[0], word); err != nil {
			return err
		}
		if open[0].Type != "list" {
			open = open[1:]
		}
	}
	return nil
}

func (b *binder) setWord(p config.Param, word Word) error {
	switch p.Type {
	case "int":
		n, err := strconv.ParseInt(word.Text, 10, 64)
		if err != nil {
			return fmt.Errorf("%s must be a whole number, not %q", p.Name, word.Text)
		}
		b.values[p.Name] = encode(n)
	case "bool":
		yes, err := strconv.ParseBool(word.Text)
		if err != nil {
			return fmt.Errorf("%s must be true or false, not %q", p.Name, word.Text)
		}
		b.values[p.Name] = encode(yes)
	case "number", "json":
		return b.setJSONWord(p, word.Text)
	default:
		return b.setText(p, word.Text, !word.FromAlias)
	}
	return nil
}
