// Package router decides where a line of input goes: to a meta command, a
// skill, a macro or the model. It also ranks skills against plain language.
//
// It does no I/O and runs nothing. A ranking is a hint, never a permission.
package router

import (
	"maps"
	"slices"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// Table is everything that a line can name. Letter case and full-width forms
// do not tell names apart; of two equal names in a list the first counts.
//
// After "~" a name is looked up among the meta commands, the routes, the
// aliases and the skills, in that order, so no skill can take over a configured
// name. After "/" the order is meta commands, commands, aliases.
type Table struct {
	// Meta names the commands that the program answers itself.
	Meta   []string
	Skills []Skill
	// Routes maps a name to the name of a skill.
	Routes map[string]string
	// Aliases maps a name to a line, which may carry arguments. A line
	// without a prefix is read as if it began with "~".
	Aliases map[string]string
	// Commands names the macros.
	Commands []string
	// Locked names the routes and aliases that a policy set. No route or command
	// hides such an alias, and if its line names a skill, only a meta command or
	// another locked name can come between them.
	Locked []string
}

// Skill is what the router knows of a skill.
type Skill struct {
	Name, Description string
	// Keywords are words or phrases that point at the skill when a request
	// holds them whole. Examples are requests that the skill answers.
	Keywords, Examples []string
	// DefaultKeywords are keywords that nobody chose with this table in view. They count
	// fully only in a short request about files, code or commands, and yield to a better match.
	DefaultKeywords []string
	// Priority decides between skills that match about equally; higher wins.
	Priority int
	// Hidden skills can be called by name but are never ranked.
	Hidden bool
}

// Router answers for one Table. It is safe for concurrent use.
type Router struct {
	table Table
	// The maps are keyed by folded name.
	meta, commands, skills map[string]string
	locked                 map[string]string
	routes                 map[string]string
	aliases                map[string]target
	index                  func() *index
}

// New returns a router for table, which the caller must not change afterwards.
// It fails only when aliases form a cycle; see [Router.Problems] for the rest.
func New(table Table) (*Router, error) {
	r := &Router{
		table:    table,
		meta:     byFoldedName(table.Meta),
		commands: byFoldedName(table.Commands),
		locked:   byFoldedName(table.Locked),
		skills:   make(map[string]string, len(table.Skills)),
		routes:   make(map[string]string, len(table.Routes)),
		aliases:  make(map[string]target, len(table.Aliases)),
		index:    sync.OnceValue(func() *index { return newIndex(table.Skills) }),
	}
	for _, skill := range slices.Backward(table.Skills) {
		r.skills[fold(skill.Name)] = skill.Name
	}
	for _, name := range slices.Sorted(maps.Keys(table.Routes)) {
		r.routes[parseTarget(name).name] = table.Routes[name]
	}
	for _, name := range slices.Sorted(maps.Keys(table.Aliases)) {
		alias, next := parseTarget(name).name, parseTarget(table.Aliases[name])
		next.direct = has(r.locked, alias) && next.prefix == tilde && has(r.skills, next.name) &&
			(next.name == alias || !has(r.locked, next.name))
		r.aliases[alias] = next
	}
	if err := r.checkCycles(); err != nil {
		return nil, err
	}
	return r, nil
}

func byFoldedName(names []string) map[string]string {
	folded := make(map[string]string, len(names))
	for _, name := range slices.Backward(names) {
		folded[fold(name)] = name
	}
	return folded
}

// fold removes the differences of letter case and character width.
func fold(text string) string {
	return strings.ToLower(norm.NFKC.String(text))
}

const (
	tilde = "~"
	slash = "/"
)

// target is a line taken apart.
type target struct {
	prefix string
	name   string // folded
	args   string // as typed
	// direct is set when the name is a skill's, whatever else answers to it.
	direct bool
}

// cutPrefix returns the ASCII form of the line's prefix, or "" if it has none.
func cutPrefix(line string) (prefix, rest string) {
	switch first, size := utf8.DecodeRuneInString(line); first {
	case '~', '～', '〜':
		return tilde, line[size:]
	case '/', '／':
		return slash, line[size:]
	}
	return "", line
}

// parseTarget reads a line whose prefix is "~" unless it has another.
func parseTarget(line string) target {
	prefix, rest := cutPrefix(strings.TrimSpace(line))
	if prefix == "" {
		prefix = tilde
	}
	end := strings.IndexFunc(rest, unicode.IsSpace)
	if end < 0 {
		end = len(rest)
	}
	return target{prefix: prefix, name: fold(rest[:end]), args: strings.TrimSpace(rest[end:])}
}

func (t target) String() string { return t.prefix + t.name }
