package gitrepo

import (
	"maps"
	"slices"
	"strings"
)

const maxPackedRefsBytes = 128 << 20

// refs reads the references of a git folder.
type refs struct {
	tree   *tree
	dir    string
	packed map[string]string
}

func (t *tree) refs(gitDir string) refs {
	r := refs{t, gitDir, map[string]string{}}
	data, _ := t.read(gitDir+"/packed-refs", maxPackedRefsBytes)
	for line := range strings.SplitSeq(string(data), "\n") {
		if id, name, _ := strings.Cut(line, " "); strings.HasPrefix(name, "refs/") {
			r.packed[name] = id
		}
	}
	return r
}

// value returns an object's name in hexadecimal, "ref: " and another reference, or "".
func (r refs) value(name string) string {
	if loose := resolve(r.dir, name); isWithin(r.dir, loose) && r.tree.kind(loose) == file {
		return r.tree.line(loose)
	}
	return r.packed[name]
}

// commit returns the object that a reference's value leads to, or "".
func (r refs) commit(value string) string {
	if name, symbolic := strings.CutPrefix(value, "ref: "); symbolic {
		value = r.value(name)
	}
	return decodeID(value)
}

// moved returns the references that differ in now, given the names that changed in its folder.
func (r refs) moved(now refs, changed []string) []string {
	var names []string
	for _, name := range changed {
		if strings.HasPrefix(name, "refs/") {
			names = append(names, name)
		} else if name == "packed-refs" {
			names = slices.AppendSeq(slices.AppendSeq(names, maps.Keys(r.packed)), maps.Keys(now.packed))
		}
	}
	slices.Sort(names)
	return slices.DeleteFunc(slices.Compact(names), func(name string) bool { return r.value(name) == now.value(name) })
}

// walk returns the commits that tips lead to, nearest first, up to limit and
// stopping at those for which skip holds. whole is false if some were left out.
func (s *store) walk(tips []string, limit int, skip func(id string) bool) (commits []commit, whole bool) {
	seen := map[string]bool{"": true}
	whole = true
	for queue := slices.Clone(tips); len(queue) > 0; queue = queue[1:] {
		id := queue[0]
		if seen[id] || skip(id) {
			continue
		}
		if len(seen) > limit {
			return commits, false
		}
		seen[id] = true
		c, err := s.commit(id)
		if err != nil {
			whole = false
			continue
		}
		commits, queue = append(commits, c), append(queue, c.parents...)
	}
	return commits, whole
}
