package rights

import (
	"net/netip"
	"slices"
	"strings"
	"sync"
)

// Here the rules of each kind become sets of texts, which can be compared.

const fileName = `(?:[^\x00/.][^\x00/]*|\.[^\x00/.][^\x00/]*|\.\.[^\x00/]+)\x00`

// These are the texts that name something: a pattern can match others too.
var (
	everyPath     = sync.OnceValue(func() patternSet { return setOf("(?:"+fileName+")*", false) })
	everyCommand  = sync.OnceValue(func() patternSet { return setOf(`[^\x00]+\x00(?:`+oneName+")*", false) })
	everyRequest  = sync.OnceValue(func() patternSet { return setOf(`[A-Z]+\x00(?:[^\x00]+\x00)*`, false) })
	everyVariable = sync.OnceValue(func() patternSet { return setOf(`[^\x00]+\x00`, false) })
)

func literals(names ...string) glob {
	g := make(glob, len(names))
	for i, name := range names {
		g[i] = part{literalPart, name}
	}
	return g
}

var anything = glob{{kind: anyParts}}

// A path's text is "in" and its names from the workspace on, or else "out" and
// its names from the root on.
func (rules *pathRules) set(patterns pathPatterns) (set patternSet) {
	for _, pp := range patterns {
		compile, workspace := glob.set, rules.workspace
		if pp.folded {
			compile, workspace = glob.setAnyCase, rules.foldedWorkspace
		}
		if pp.absolute || pp.anywhere {
			set = append(set, compile(slices.Concat(literals("out"), pp.glob))...)
		}
		states := uint64(1)
		if pp.absolute {
			states = pp.glob.run(splitNames(workspace))
		}
		for i := range len(pp.glob) + 1 {
			if states&(1<<i) != 0 {
				set = append(set, compile(slices.Concat(literals("in"), pp.glob[i:]))...)
			}
		}
	}
	return set
}

// misnamed holds the texts that call a file in the workspace "out".
func (rules *pathRules) misnamed() patternSet {
	return slices.Concat(literals("out"), literals(splitNames(rules.workspace)...), anything).set()
}

func execSet(rule ExecRule) patternSet {
	words, err := parseWords(rule.Pattern)
	if err != nil {
		return nil
	}
	return words.set()
}

// A request's text is its method, scheme, host and port, and the names of its path.
func httpSet(rules ...HTTPRule) (set patternSet) {
	for _, rule := range rules {
		p, err := parseURLPattern(rule.Pattern)
		if err != nil {
			continue
		}
		for _, method := range rule.methods() {
			head := glob{{starsPart, strings.ToUpper(method)}, {literalPart, p.scheme}, {starsPart, p.host}, {starsPart, p.port}}
			for _, path := range p.paths {
				set = append(set, slices.Concat(head, path).set()...)
			}
		}
	}
	return set
}

// privateAddress returns the address of the rule's host, if it is one that a
// grant has to name.
func (rule HTTPRule) privateAddress() (address netip.Addr, ok bool) {
	p, err := parseURLPattern(rule.Pattern)
	address = endpoint{host: p.host}.knownAddress()
	return address, err == nil && address.IsValid() && !isPublic(address)
}

// namingSet holds every request to the ports at which rules name address.
func namingSet(rules []HTTPRule, address netip.Addr) (set patternSet) {
	for _, rule := range rules {
		if p, err := parseURLPattern(rule.Pattern); err == nil && p.names(address) {
			set = append(set, glob{{starsPart, "*"}, {starsPart, "*"}, {starsPart, "*"}, {starsPart, p.port}, {kind: anyParts}}.set()...)
		}
	}
	return set
}

func envSet(patterns ...string) (set patternSet) {
	for _, pattern := range patterns {
		set = append(set, glob{{starsPart, pattern}}.set()...)
	}
	return set
}

// firstMatches calls visit for each of sets that is the first to hold some text
// which lies in all and not in none. visit gets these two, narrowed to such texts.
func (b *budget) firstMatches(sets []patternSet, none patternSet, all []patternSet, visit func(i int, none patternSet, all []patternSet)) {
	for i, set := range sets {
		narrowed := append(slices.Clip(all), set)
		if !b.exists(nil, narrowed...) { // most rules have nothing in common, which is quick to see
			continue
		}
		if b.exists(none, narrowed...) {
			visit(i, none, narrowed)
		}
		none = slices.Concat(none, set)
	}
}

func execSets(rules []ExecRule) []patternSet {
	sets := make([]patternSet, len(rules))
	for i, rule := range rules {
		sets[i] = execSet(rule)
	}
	return sets
}
