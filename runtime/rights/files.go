package rights

import (
	"path"
	"slices"
	"strings"
)

// Read decides whether the file at name may be read.
func (r *Rights) Read(name string) Decision { return r.decidePath(Read, name, glob.matches) }

// Write decides whether the file or folder at name may be made, changed or removed.
func (r *Rights) Write(name string) Decision { return r.decidePath(Write, name, glob.matches) }

// List decides whether the folder at name may be entered and listed: whether
// it, or something below it, could be read. Each entry needs its own decision.
func (r *Rights) List(name string) Decision { return r.decidePath(Read, name, glob.leadsBelow) }

// MakeFolder decides whether a folder may be made at name: whether it, or
// something below it, could be written.
func (r *Rights) MakeFolder(name string) Decision { return r.decidePath(Write, name, glob.leadsBelow) }

// Covers reports whether the folder at name and all below it may be read, or
// written, but for whatever is denied or protected further down.
func (r *Rights) Covers(kind Kind, name string) bool {
	return r.decidePath(kind, name, glob.coversAll).Allowed
}

// Undenied decides by the denies alone. It is for files that need no grant,
// such as those of a skill's own folder.
func (r *Rights) Undenied(name string) Decision {
	d := r.question(Read, name)
	if !checkable(name) {
		return d.refuse(Malformed, "", "")
	}
	rules := r.paths()
	return rules.checkDenies(d, locate(rules.workspace, name), false, false)
}

// NeedsPerson reports whether only a person, and no flag or saved answer, may
// approve a change to name. Such a file gives the model its instructions.
func NeedsPerson(name string) bool {
	base := fold(path.Base(name))
	return base == fold(agentsFile) || base == fold(claudeFile)
}

const agentsFile, claudeFile = "AGENTS.md", "CLAUDE.md"

// Roots returns the files and folders at or below which lies everything that
// may be read, or written. None of them lies below another.
func (r *Rights) Roots(kind Kind) []string {
	rules := r.paths()
	a := rules.access(kind)
	var absolute []string
	for _, pp := range slices.Concat(a.granted, a.typed) {
		absolute = append(absolute, pp.place(rules.workspace, pp.glob.literalPrefix()))
	}
	slices.Sort(absolute)
	absolute = slices.Compact(absolute)
	var roots []string
	for _, root := range absolute {
		if liesBelowOneOf(absolute, root) {
			continue
		}
		if p := locate(rules.workspace, root); p.inside {
			root = path.Clean(strings.Join(p.relative, "/"))
		}
		roots = append(roots, root)
	}
	return roots
}

func liesBelowOneOf(sorted []string, name string) bool {
	for dir := path.Dir(name); dir != name; name, dir = dir, path.Dir(dir) {
		if _, found := slices.BinarySearch(sorted, dir); found {
			return true
		}
	}
	return false
}

func (rules *pathRules) access(kind Kind) *access {
	if kind == Write {
		return &rules.write
	}
	return &rules.read
}

func (r *Rights) decidePath(kind Kind, name string, test func(glob, []string) bool) Decision {
	return r.decidePathIn(kind, name, test, true)
}

// decidePathIn gives first the causes that no grant could mend. With packages, the defaults give way in those.
func (r *Rights) decidePathIn(kind Kind, name string, test func(glob, []string) bool, packages bool) Decision {
	d := r.question(kind, name)
	if !checkable(name) {
		return d.refuse(Malformed, "", "")
	}
	rules := r.paths()
	a, p := rules.access(kind), locate(rules.workspace, name)
	d = rules.checkDenies(d, p, a.literal.find(p, test) != nil, false)
	if !d.Allowed && (packages && r.isPackaged(kind, p) || r.git.checksOut(kind, p)) {
		d = rules.checkDenies(r.question(kind, name), p, true, true)
	}
	if !d.Allowed {
		return d
	}
	if decided, settled := r.git.decide(d, p, r.Grant.Origin); settled {
		return decided
	}
	for _, ceiling := range a.ceilings {
		if ceiling.patterns.find(p, test) == nil {
			return d.refuse(AboveCeiling, "", ceiling.origin)
		}
	}
	rule := a.typed.find(p, test)
	if rule == nil {
		rule = a.granted.find(p, test)
		if rule == nil {
			return d.refuse(NotGranted, "", r.Grant.Origin)
		}
		if a.request != nil && a.request.patterns.find(p, test) == nil {
			return d.refuse(NotRequested, "", a.request.origin)
		}
	}
	return d.allow(rule.Pattern, rule.Origin)
}

func (rules *pathRules) checkDenies(d Decision, exact place, lifted, packaged bool) Decision {
	folded := exact
	if name := fold(d.Target); name != d.Target || rules.foldedWorkspace != rules.workspace {
		folded = locate(rules.foldedWorkspace, name)
	}
	if d.Kind == Write {
		for i := range rules.protected {
			if pp := &rules.protected[i]; (!pp.Liftable || !packaged) && pp.denies(&exact, &folded) {
				return d.refuse(Protected, pp.Pattern, pp.Origin)
			}
		}
	}
	d = d.allow("", "")
	for i := range rules.deny {
		switch pp := &rules.deny[i]; {
		case pp.Liftable && lifted || !pp.denies(&exact, &folded):
		case !pp.Liftable:
			return d.refuse(Denied, pp.Pattern, pp.Origin)
		case d.Allowed:
			d = d.refuse(DeniedDefault, pp.Pattern, pp.Origin)
		}
	}
	return d
}
