package rights

import (
	"encoding/binary"
	"regexp"
	"regexp/syntax"
	"slices"
	"strings"
	"unicode"
)

// Why automata? "Is there a command that these rules allow and those do not?"
// cannot be answered by trying a few: "touch x" says nothing of "touch x y".
// So each pattern becomes an automaton, and all are run side by side over every
// text at once. A text is its names or words, each followed by a NUL.

// automaton accepts the texts that one glob matches.
type automaton struct {
	program *syntax.Prog
	// open is set if all that continues an accepted text is accepted too.
	open bool
}

// patternSet is the texts that any of its automata accept.
type patternSet []automaton

const oneName = `[^\x00]*\x00`

// setOf compiles a regular expression. For one that does not compile, as with
// a name that is not UTF-8, the automaton has no program, and exists is in doubt.
func setOf(expression string, open bool) patternSet {
	a := automaton{open: open}
	if parsed, err := syntax.Parse(expression, syntax.Perl); err == nil {
		a.program, _ = syntax.Compile(parsed.Simplify()) // it has no errors of its own
	}
	return patternSet{a}
}

func (g glob) set() patternSet        { return setOf(g.expression(), g.isOpen()) }
func (g glob) setAnyCase() patternSet { return setOf("(?i)"+g.expression(), g.isOpen()) }
func (g glob) isOpen() bool           { return len(g) > 0 && g[len(g)-1].kind == anyParts }

func (g glob) expression() string {
	var out strings.Builder
	for _, p := range g {
		switch p.kind {
		case anyParts:
			out.WriteString("(?:" + oneName + ")*")
		case literalPart:
			out.WriteString(regexp.QuoteMeta(p.text) + `\x00`)
		case starsPart:
			out.WriteString(strings.ReplaceAll(regexp.QuoteMeta(p.text), `\*`, `[^\x00]*`) + `\x00`)
		case globPart:
			out.WriteString(nameExpression([]rune(p.text)) + `\x00`)
		}
	}
	return out.String()
}

// nameExpression translates a valid pattern for one name.
func nameExpression(pattern []rune) string {
	var out strings.Builder
	inClass := false
	for i := 0; i < len(pattern); i++ {
		switch c := pattern[i]; {
		case c == '\\' && i+1 < len(pattern):
			i++
			out.WriteString(escapeRune(pattern[i]))
		case inClass && c == ']':
			inClass = false
			out.WriteByte(']')
		case inClass && c == '-':
			out.WriteByte('-')
		case inClass:
			out.WriteString(escapeRune(c))
		case c == '[' && i+1 < len(pattern) && (pattern[i+1] == '!' || pattern[i+1] == '^'):
			inClass = true
			i++
			out.WriteString(`[^\x00-\x00`)
		case c == '[':
			inClass = true
			out.WriteByte('[')
		case c == '*':
			out.WriteString(`[^\x00]*`)
		case c == '?':
			out.WriteString(`[^\x00]`)
		default:
			out.WriteString(escapeRune(c))
		}
	}
	return out.String()
}

func escapeRune(c rune) string {
	if c == '-' {
		return `\-`
	}
	return regexp.QuoteMeta(string(c))
}

// maxSearchSteps bounds one search. Patterns can be written to need far more.
const maxSearchSteps = 1_000_000

// budget is the steps that are left to many searches together.
type budget int

func newBudget() *budget { return new(budget(20 * maxSearchSteps)) }

// exists reports whether some text lies in each set of all, and not in none.
// It is true when in doubt, so use it only where true is the careful answer.
func exists(none patternSet, all ...patternSet) bool { return newBudget().exists(none, all...) }

func (b *budget) exists(none patternSet, all ...patternSet) bool {
	if *b <= 0 {
		return true
	}
	s := search{sets: len(all)}
	defer func() { *b -= budget(s.steps) }()
	for i, set := range append(slices.Clip(all), none) {
		for _, a := range set {
			if a.program == nil {
				return true
			}
			s.automata = append(s.automata, member{a, i})
		}
	}
	var start []thread
	for i, a := range s.automata {
		start = s.follow(start, thread{uint32(i), uint32(a.program.Start)})
	}
	seen := map[string]bool{}
	for queue := [][]thread{start}; len(queue) > 0; queue = queue[1:] {
		found, hopeless := s.judge(queue[0])
		if found || s.steps > maxSearchSteps {
			return true
		} else if hopeless {
			continue
		}
		for _, c := range s.alphabet(queue[0]) {
			next := s.step(queue[0], c)
			if key := stateKey(next); !seen[key] {
				seen[key] = true
				queue = append(queue, next)
			}
		}
	}
	return false
}

// search holds the automata of the sets that a text must lie in, and after
// them, as the set with the number sets, those that it must not.
type search struct {
	automata    []member
	sets, steps int
}

type member struct {
	automaton
	set int
}

// thread is a place that one automaton may be at. A state of the search lists
// them all, in the order of the automata.
type thread struct{ automaton, place uint32 }

func (s *search) instruction(t thread) *syntax.Inst {
	return &s.automata[t.automaton].program.Inst[t.place]
}

// follow adds t to state, or else the places that it leads to without reading.
func (s *search) follow(state []thread, t thread) []thread {
	switch inst := s.instruction(t); inst.Op {
	case syntax.InstAlt, syntax.InstAltMatch:
		return s.follow(s.follow(state, thread{t.automaton, inst.Out}), thread{t.automaton, inst.Arg})
	case syntax.InstNop, syntax.InstCapture:
		return s.follow(state, thread{t.automaton, inst.Out})
	case syntax.InstFail:
		return state
	}
	for i := len(state) - 1; i >= 0 && state[i].automaton == t.automaton; i-- {
		s.steps++
		if state[i] == t {
			return state
		}
	}
	return append(state, t)
}

func (s *search) step(state []thread, c rune) (next []thread) {
	s.steps += len(state)
	for _, t := range state {
		if inst := s.instruction(t); inst.Op != syntax.InstMatch && inst.MatchRune(c) {
			next = s.follow(next, thread{t.automaton, inst.Out})
		}
	}
	return next
}

// judge says whether the text that led to state is one that is looked for, and
// whether no longer text can be.
func (s *search) judge(state []thread) (found, hopeless bool) {
	alive, accepted := make([]bool, s.sets+1), make([]bool, s.sets+1)
	for _, t := range state {
		a := s.automata[t.automaton]
		alive[a.set] = true
		if s.instruction(t).Op == syntax.InstMatch {
			accepted[a.set] = true
			hopeless = hopeless || a.set == s.sets && a.open
		}
	}
	found = !accepted[s.sets] && !slices.Contains(accepted[:s.sets], false)
	return found, hopeless || slices.Contains(alive[:s.sets], false)
}

// alphabet returns one character of each range that all of state treats alike.
func (s *search) alphabet(state []thread) []rune {
	starts := []rune{0}
	for _, t := range state {
		runes := s.instruction(t).Rune
		if len(runes) == 1 {
			starts = append(starts, runes[0], runes[0]+1)
			for c := unicode.SimpleFold(runes[0]); c != runes[0]; c = unicode.SimpleFold(c) {
				starts = append(starts, c, c+1)
			}
		}
		for i := 0; i+1 < len(runes); i += 2 {
			starts = append(starts, runes[i], min(runes[i+1]+1, unicode.MaxRune))
		}
	}
	slices.Sort(starts)
	return slices.Compact(starts)
}

func stateKey(state []thread) string {
	numbers := make([]uint64, len(state))
	for i, t := range state {
		numbers[i] = uint64(t.automaton)<<32 | uint64(t.place)
	}
	slices.Sort(numbers)
	key := make([]byte, 0, 8*len(numbers))
	for _, n := range numbers {
		key = binary.LittleEndian.AppendUint64(key, n)
	}
	return string(key)
}
