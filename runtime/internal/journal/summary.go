package journal

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"

	"cordon/runtime/internal/call"
	"cordon/runtime/rights"
)

// maxListed is how many changes of one kind a folder may hold before one line
// stands for them all.
const maxListed = 50

// item is some steps that a person is shown as one.
type item struct {
	call.Item
	steps []*step
	// folded says that the steps' own diffs are left out.
	folded bool
}

// repository is a git folder, and what the changes below it come to.
type repository struct {
	folder name
	lines  []string
}

func (st *step) action() call.Action {
	switch {
	case st.Before.Kind == absent:
		return call.Create
	case st.After.Kind == absent:
		return call.Delete
	}
	return call.Modify
}

func (st *step) isFolder() bool {
	return st.After.Kind == folder || st.After.Kind == absent && st.Before.Kind == folder
}

func (st *step) newlyExecutable() bool {
	is, was := st.After, st.Before
	return is.Kind == file && !is.Umask && is.Perm&0o111 != 0 && (was.Kind != file || was.Perm&0o111 == 0)
}

func atOrBelow(dir, p name) bool {
	return strings.HasPrefix(string(p), string(dir)) && (len(p) == len(dir) || p[len(dir)] == '/')
}

// summarize sorts the steps of r into items, in the order of their paths.
func (r *record) summarize(repositories []repository) (items []item) {
	steps := r.shown()
	for _, repo := range repositories {
		it := item{Item: call.Item{Text: "git " + string(repo.folder) + "/", Notes: repo.lines}, folded: true}
		steps = slices.DeleteFunc(steps, func(st *step) bool {
			inside := atOrBelow(repo.folder, st.Path)
			if inside {
				it.steps = append(it.steps, st)
			}
			return inside
		})
		if len(it.steps) > 0 {
			items = append(items, it)
		}
	}
	// Whole trees go first, so that one does not draw its neighbours in with it.
	steps = fold(steps, &items, r.wholeTrees())
	steps = fold(steps, &items, func(st *step) name {
		if dir := path.Dir(string(st.Path)); path.IsAbs(dir) || dir == "." {
			return name(dir)
		}
		top, _, _ := strings.Cut(string(st.Path), "/")
		return name(top)
	})
	for _, st := range steps {
		items = append(items, item{Item: call.Item{Text: st.line()}, steps: []*step{st}})
	}
	slices.SortFunc(items, func(a, b item) int { return byPath(*a.steps[0], *b.steps[0]) })
	return items
}

// wholeTrees gives the top of the new or removed tree that holds a step, or "".
func (r *record) wholeTrees() func(*step) name {
	tops := map[*step]name{}
	for _, u := range r.units() {
		for i := range u.steps {
			tops[&u.steps[i]] = u.top().Path
		}
	}
	return func(st *step) name { return tops[st] }
}

// fold makes an item of each large group of steps, and returns the other steps.
// It leaves alone what only a person may approve, and what changes its kind.
func fold(steps []*step, items *[]item, folderOf func(*step) name) (rest []*step) {
	type key struct {
		folder name
		action call.Action
	}
	groups := map[key][]*step{}
	for _, st := range steps {
		k := key{folderOf(st), st.action()}
		replaced := k.action == call.Modify && st.Before.Kind != st.After.Kind
		if k.folder == "" || replaced || rights.NeedsPerson(string(st.Path)) {
			rest = append(rest, st)
		} else {
			groups[k] = append(groups[k], st)
		}
	}
	for _, group := range groups {
		if len(group) <= maxListed {
			rest = append(rest, group...)
			continue
		}
		slices.SortFunc(group, func(a, b *step) int { return byPath(*a, *b) })
		*items = append(*items, item{Item: describeGroup(group), steps: group, folded: true})
	}
	return rest
}

// line describes a step that stands alone.
func (st *step) line() string {
	text := string(st.action()) + " " + string(st.Path)
	switch {
	case st.isFolder():
		return text + "/"
	case st.After.Kind == link:
		return text + " (" + st.After.String() + ")"
	case st.newlyExecutable():
		return text + " (executable)"
	}
	return text
}

// describeGroup counts steps of one action. It names each new executable and
// link, and each removal but those inside a removed folder.
func describeGroup(group []*step) call.Item {
	var files, bytes int64
	var removed, executables, links []string
	var gone name
	for _, st := range group {
		if !st.isFolder() {
			files++
			bytes += max(st.After.Size, st.Before.Size)
		}
		switch p := string(st.Path); {
		case st.After.Kind == link:
			links = append(links, fmt.Sprintf("link %s to %q", p, st.After.Target))
		case st.newlyExecutable():
			executables = append(executables, "executable "+p)
		case st.action() == call.Delete && (gone == "" || !atOrBelow(gone, st.Path)):
			gone = st.Path
			removed = append(removed, st.line())
		}
	}
	first, last := group[0], group[len(group)-1]
	dir, where := first.Path, ""
	if !first.isFolder() || !atOrBelow(dir, last.Path) || first.action() == call.Modify {
		where = "in "
		for dir = parentOf(dir); dir != parentOf(dir) && !atOrBelow(dir, last.Path); {
			dir = parentOf(dir)
		}
	} else {
		removed = nil // the line itself names it
	}
	text := fmt.Sprintf("%s %s%s/: %s files, %s", first.action(), where, dir, humanize.Comma(files), humanize.IBytes(uint64(bytes)))
	return call.Item{Text: text, Notes: slices.Concat(removed, executables, links)}
}

func parentOf(p name) name { return name(path.Dir(string(p))) }

// headlines is the short form of a summary that the history keeps.
func headlines(items []item) (lines []string) {
	const most = 8
	for _, it := range items[:min(most, len(items))] {
		if GitFolder(string(it.steps[0].Path)) != "" && len(it.Notes) > 0 {
			it.Text += ": " + it.Notes[0]
		}
		lines = append(lines, it.Text)
	}
	if len(items) > most {
		lines = append(lines, fmt.Sprintf("and %d more", len(items)-most))
	}
	return lines
}
