package rights

// CouldDeny reports whether a deny might cover an entry called base of a folder
// that is itself covered whole. If not, the entry needs no decision of its own.
// It is many times faster than one.
func (r *Rights) CouldDeny(base string) bool {
	last, name := &r.paths().lastParts, fold(base)
	if last.literals[name] || !checkable(base) {
		return true
	}
	endings := ending(name)
	for _, p := range last.others {
		if p.ending&^endings == 0 && p.matches(name) {
			return true
		}
	}
	return false
}

// lastParts holds, of each deny, the last part that is not **. If a deny covers
// an entry and not its folder, that part matches the entry's name.
type lastParts struct {
	literals map[string]bool
	others   []lastPart
}

type lastPart struct {
	part
	ending uint64
}

func newLastParts(denies pathPatterns) lastParts {
	last := lastParts{literals: map[string]bool{}}
	for _, pp := range denies {
		p := part{kind: anyParts}
		for _, next := range pp.glob {
			if next.kind != anyParts {
				p = next
			}
		}
		if p.kind == literalPart {
			last.literals[fold(p.text)] = true
		} else if pp.folded {
			last.others = append(last.others, lastPart{p, ending(p.literalEnd())})
		} else {
			last.others = append(last.others, lastPart{part: part{kind: anyParts}})
		}
	}
	return last
}
