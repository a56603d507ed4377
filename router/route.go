package router

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"cordon/internal/base/words"
)

// Branch is the kind of thing that answers a line.
type Branch string

// The branches.
const (
	BranchMeta    Branch = "meta"
	BranchSkill   Branch = "skill"
	BranchMacro   Branch = "macro"
	BranchPrompt  Branch = "prompt"
	BranchUnknown Branch = "unknown"
)

// Decision says where a line goes.
type Decision struct {
	Branch Branch
	// Name is the meta command, skill or macro as the Table spells it. For an
	// unknown line it is the name that was asked for, without its prefix.
	Name string
	// Args are the words after the name, an alias's first. Quoted[i] tells
	// whether all of Args[i] stood in quotes.
	Args   []string
	Quoted []bool
	// AliasArgs is how many of Args came from aliases, and were not typed.
	AliasArgs int
	// Typed is the first word of the line as it stands, or "" for a prompt.
	Typed string
	// RawArgs is all the text after the name, follow-up included. For a
	// prompt it is the whole line.
	RawArgs string
	// FollowUp is the text after a skill's first unquoted "--".
	FollowUp string
	// Via lists the aliases and the route that led here, such as "alias t".
	Via []string
	// Suggestions are the names nearest to an unknown one, with prefixes.
	Suggestions []string
}

// maxNameBytes is the longest first word that is taken for a mistyped name.
const maxNameBytes = 256

// Route decides where line goes. It does not rank, and for a known name its
// cost does not depend on the size of the table.
func (r *Router) Route(line string) Decision {
	line = strings.TrimSpace(strings.TrimPrefix(line, "\ufeff"))
	prompt := Decision{Branch: BranchPrompt, RawArgs: line}
	prefix, rest := cutPrefix(line)
	if prefix == "" {
		return prompt
	}
	typed := parseTarget(line)
	decision, args := r.resolve(typed)
	decision.Typed = line
	if end := strings.IndexFunc(line, unicode.IsSpace); end >= 0 {
		decision.Typed = line[:end]
	}
	if decision.Branch != BranchUnknown {
		decision.setArgs(args)
		return decision
	}
	if rest != "" && len(decision.Via) == 0 && !looksLikeName(typed.name) {
		return prompt
	}
	decision.Name, decision.RawArgs = typed.name, typed.args
	decision.Suggestions = r.suggest(typed)
	return decision
}

// looksLikeName tells a mistyped command from a sentence that opens with a
// path, a number or a comment.
func looksLikeName(word string) bool {
	word = strings.TrimRight(word, "?!,;。")
	first, _ := utf8.DecodeRuneInString(word)
	return len(word) <= maxNameBytes && unicode.IsLetter(first) && !strings.ContainsFunc(word, func(c rune) bool {
		return !unicode.In(c, unicode.Letter, unicode.Digit, unicode.Mark) && !strings.ContainsRune("._-:", c)
	})
}

// resolve follows aliases to the end. It returns the argument text of each
// step, the innermost alias's first and the typed text last.
func (r *Router) resolve(typed target) (Decision, []string) {
	var via []string
	args := []string{typed.args}
	at := typed
	for more := r.isAlias(at); more; {
		via = append(via, "alias "+at.name)
		at, more = r.follow(at)
		args = append(args, at.args)
	}
	decision := r.exact(at)
	if typed.prefix == slash && decision.Branch == BranchSkill {
		return Decision{Branch: BranchUnknown}, nil // "/" never runs a skill, even through an alias
	}
	decision.Via = append(via, decision.Via...)
	slices.Reverse(args)
	return decision, args
}

// exact looks a name up among everything but the aliases.
func (r *Router) exact(at target) Decision {
	if name, ok := r.meta[at.name]; ok {
		return Decision{Branch: BranchMeta, Name: name}
	}
	if at.prefix == slash {
		if name, ok := r.commands[at.name]; ok {
			return Decision{Branch: BranchMacro, Name: name}
		}
		return Decision{Branch: BranchUnknown}
	}
	decision := Decision{Branch: BranchUnknown}
	skill := at.name
	if routed, ok := r.routes[at.name]; ok && !at.direct {
		skill, decision.Via = fold(routed), []string{"route " + at.name}
	}
	if name, ok := r.skills[skill]; ok {
		decision.Branch, decision.Name = BranchSkill, name
	}
	return decision
}

// setArgs splits each text alone, so that a quote or "--" in an alias cannot
// swallow what was typed after it.
func (d *Decision) setArgs(texts []string) {
	var followUps []string
	for _, text := range texts {
		d.AliasArgs = len(d.Args) // the typed text comes last
		var list []words.Word
		if d.Branch == BranchSkill {
			var followUp string
			list, followUp = words.Cut(text)
			followUps = append(followUps, followUp)
		} else {
			list = words.Split(text)
		}
		for _, word := range list {
			d.Args = append(d.Args, word.Text)
			d.Quoted = append(d.Quoted, word.Quoted)
		}
	}
	d.RawArgs, d.FollowUp = joinFilled(texts), joinFilled(followUps)
}

func joinFilled(texts []string) string {
	return strings.Join(slices.DeleteFunc(texts, func(text string) bool { return text == "" }), " ")
}
