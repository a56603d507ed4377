package rights

import (
	"errors"
	"path"
	"path/filepath"
	"slices"
	"strings"
)

// pathPattern is one alternative of a PathRule, ready for matching.
type pathPattern struct {
	PathRule
	glob     glob
	absolute bool
	// anywhere lets a pattern that begins with ** match outside the workspace.
	anywhere bool
	// folded patterns are matched against folded names.
	folded bool
	// endings are found in every folded path that a folded pattern matches.
	endings uint64
}

// names returns the form of p that the pattern is matched against.
func (pp *pathPattern) names(p place) (names []string, applies bool) {
	if p.inside && !pp.absolute {
		return p.relative, true
	}
	return p.absolute, pp.absolute || pp.anywhere
}

type pathPatterns []pathPattern

// find returns the first pattern for which test holds at p, or nil.
func (patterns pathPatterns) find(p place, test func(glob, []string) bool) *pathPattern {
	for i := range patterns {
		if names, ok := patterns[i].names(p); ok && test(patterns[i].glob, names) {
			return &patterns[i]
		}
	}
	return nil
}

// CheckPath reports what is wrong with a path pattern.
func CheckPath(pattern string) error {
	_, err := compilePath("/", PathRule{Pattern: pattern})
	return err
}

func compilePath(workspace string, rule PathRule) (pathPatterns, error) {
	pattern := rule.Pattern
	if pattern == "" {
		return nil, errors.New(`a pattern cannot be empty; "**" is everything`)
	}
	if strings.HasSuffix(pattern, "/") {
		pattern += "**"
	}
	if strings.HasPrefix(pattern, "../") {
		for strings.HasPrefix(pattern, "../") {
			workspace, pattern = path.Dir(workspace), pattern[len("../"):]
		}
		pattern = Literal(workspace) + "/" + pattern
	}
	globs, err := parseGlobs(pattern)
	patterns := make(pathPatterns, len(globs))
	for i, g := range globs {
		patterns[i] = pathPattern{PathRule: rule, glob: g, absolute: isAbsolute(pattern)}
	}
	return patterns, err
}

// compileAllows leaves out a pattern that is not valid, so that it allows nothing.
func compileAllows(workspace string, lists ...[]PathRule) pathPatterns {
	var all pathPatterns
	for _, rule := range slices.Concat(lists...) {
		patterns, _ := compilePath(workspace, rule)
		all = append(all, patterns...)
	}
	return all
}

func (patterns pathPatterns) reachingAnywhere() pathPatterns {
	for i, pp := range patterns {
		patterns[i].anywhere = len(pp.glob) > 0 && pp.glob[0].kind == anyParts
	}
	return patterns
}

// compileDenies makes each pattern cover what lies below it, in any spelling.
// A pattern that is not valid denies everything.
func compileDenies(workspace string, lists ...[]PathRule) pathPatterns {
	rules := slices.Concat(lists...)
	all := make(pathPatterns, 0, len(rules))
	for _, rule := range rules {
		patterns, err := compilePath(workspace, rule)
		if err != nil {
			rule.Liftable = false
			patterns = pathPatterns{{PathRule: rule, absolute: true}}
		}
		for _, pp := range patterns {
			if n := len(pp.glob); n == 0 || pp.glob[n-1].kind != anyParts {
				pp.glob = append(pp.glob, part{kind: anyParts})
			}
			if strings.Contains(rule.Pattern, "[") { // folding would shrink a class such as [!A-Z]
				all = append(all, pp)
				pp.glob = slices.Clone(pp.glob)
			}
			for i := range pp.glob {
				pp.glob[i].text = fold(pp.glob[i].text)
				pp.endings |= ending(pp.glob[i].literalEnd())
			}
			pp.folded = true
			all = append(all, pp)
		}
	}
	return all.reachingAnywhere()
}

// denies reports whether a pattern from compileDenies covers the path.
func (pp *pathPattern) denies(exact, folded *place) bool {
	// A search asks about every file, and this settles nearly all of them.
	return pp.endings&^folded.endings == 0 && pp.covers(exact, folded)
}

func (pp *pathPattern) covers(exact, folded *place) bool {
	p := exact
	if pp.folded {
		p = folded
	}
	names, ok := pp.names(*p)
	return ok && pp.glob.matches(names)
}

// bound is one set of patterns that a path must lie within.
type bound struct {
	patterns pathPatterns
	origin   string
}

// access holds all that decides one of reading and writing.
type access struct {
	ceilings       []bound
	granted, typed pathPatterns
	request        *bound
	// literal holds the granted patterns that name one file.
	literal pathPatterns
}

type pathRules struct {
	workspace, foldedWorkspace string
	read, write                access
	deny, protected            pathPatterns
	lastParts                  lastParts
}

var alwaysProtected = []PathRule{
	{Pattern: "**/agent.hcl"}, {Pattern: "**/agent.lock"}, {Pattern: "**/.cordon"}, {Pattern: "**/.git"},
}

func (r *Rights) paths() *pathRules {
	r.compileOnce.Do(func() {
		workspace := path.Clean(filepath.ToSlash(r.Workspace))
		r.compiled = &pathRules{
			workspace: workspace, foldedWorkspace: fold(workspace),
			read:      r.compileAccess(workspace, Read),
			write:     r.compileAccess(workspace, Write),
			deny:      compileDenies(workspace, r.denies()...),
			protected: compileDenies(workspace, r.git.protectedNames(), r.Protected),
		}
		r.compiled.lastParts = newLastParts(r.compiled.deny)
	})
	return r.compiled
}

func (r *Rights) denies() [][]PathRule {
	denies := [][]PathRule{r.Deny, r.Grant.Deny}
	if r.Request != nil {
		denies = append(denies, r.Request.Deny)
	}
	for _, c := range r.Ceilings {
		denies = append(denies, c.Grant.Deny)
	}
	return denies
}

func (r *Rights) compileAccess(workspace string, kind Kind) access {
	allows := func(g Grant) pathPatterns {
		if kind == Write {
			return compileAllows(workspace, g.Write)
		}
		return compileAllows(workspace, g.Read, g.Write)
	}
	a := access{granted: allows(r.Grant), typed: allows(Grant{Read: trees(r.TypedRead), Write: trees(r.TypedWrite)})}
	for _, pp := range a.granted {
		if len(pp.glob.literalPrefix()) == len(pp.glob) && r.toolsName(workspace, kind, pp) {
			a.literal = append(a.literal, pp)
		}
	}
	if r.Request != nil {
		a.request = &bound{allows(*r.Request).reachingAnywhere(), r.Request.Origin}
	}
	for _, c := range r.Ceilings {
		if c.forbids(Read) || c.forbids(kind) {
			a.ceilings = append(a.ceilings, bound{origin: c.Origin})
		}
		if c.restricts(Read) {
			a.ceilings = append(a.ceilings, bound{compileAllows(workspace, c.Grant.Read), c.Origin})
		}
		if kind == Write && c.restricts(Write) {
			a.ceilings = append(a.ceilings, bound{compileAllows(workspace, c.Grant.Write), c.Origin})
		}
	}
	return a
}

func trees(paths []string) []PathRule {
	var rules []PathRule
	for _, name := range paths {
		if name != "" {
			rules = append(rules, PathRule{Pattern: Literal(name) + "/**", Origin: "typed_paths"})
		}
	}
	return rules
}
