package draft

import (
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strconv"
	"strings"

	"cordon/runtime/internal/journal"
	"cordon/runtime/internal/nofollow"
	"cordon/runtime/internal/vfs"
)

// besideSuffix ends the name that the draft's side of a conflict gets.
const besideSuffix = ".draft"

// standing is how an entry relates to what the host has now.
type standing int

const (
	fits standing = iota
	alreadySo
	conflicts
)

// reconciled is the draft as changes that fit the host as it is now.
type reconciled struct {
	changes []vfs.Change
	// entries holds the entry behind each change, by the change's path.
	entries map[string]*entry
	// conflicts has a sentence for each, and heldBack the git folders that have one.
	conflicts []string
	heldBack  map[string]bool
}

// reconcile overwrites nothing that was changed meanwhile: the draft's version
// goes beside it, a removal is left out, and so is all of a git folder.
func (d *Draft) reconcile() (reconciled, error) {
	r := reconciled{entries: map[string]*entry{}, heldBack: map[string]bool{}}
	host := &nofollow.Walker{Base: d.workspace}
	defer host.Close()
	entries := d.withLostFolders(host)
	standings, stamps := map[string]standing{}, map[string]vfs.Stamp{}
	for _, e := range slices.Backward(entries) { // a folder's standing rests on its entries'
		found, err := host.Find(e.name())
		if err != nil {
			return r, err
		}
		stamps[e.name()] = vfs.StampOf(found.Info)
		s := d.standingOf(e, found)
		if s == fits && e.Kind != folder && e.Before.Mode.IsDir() && d.holdsMore(host, e.name(), standings) {
			s = conflicts
		}
		standings[e.name()] = s
		if repository := journal.GitFolder(e.name()); s == conflicts && repository != "" && !r.heldBack[repository] {
			r.heldBack[repository] = true
			r.conflicts = append(r.conflicts, fmt.Sprintf("%s was changed meanwhile, so the draft's changes to %s cannot be applied", e.Path, repository))
		}
	}

	var from, to string // a folder that goes beside its place
	for _, e := range entries {
		path, before := e.name(), stamps[e.name()]
		rest, moved := strings.CutPrefix(path, from+"/")
		switch moved = moved && from != ""; {
		case r.heldBack[journal.GitFolder(path)], standings[path] == alreadySo, moved && e.Kind == removed:
			continue
		case moved:
			path, before = to+"/"+rest, vfs.Stamp{}
		case standings[path] == conflicts && e.Kind == removed:
			r.conflicts = append(r.conflicts, path+" was changed meanwhile, so it is not removed")
			continue
		case standings[path] == conflicts:
			from, to = path, d.freeName(host, path)
			path, before = to, vfs.Stamp{}
			r.conflicts = append(r.conflicts, fmt.Sprintf("%s was changed meanwhile, so the draft's version goes to %s", from, to))
		}
		c, err := d.changeOf(e, path, before)
		if err != nil {
			return r, err
		}
		r.changes, r.entries[path] = append(r.changes, c), e
	}
	return r, nil
}

// withLostFolders returns the entries, and one for each folder above them that
// the host no longer has.
func (d *Draft) withLostFolders(host *nofollow.Walker) []*entry {
	entries, checked := d.all(), map[string]bool{}
	for _, e := range entries {
		for dir := parentOf(e.name()); e.Kind != removed && dir != "" && !checked[dir]; dir = parentOf(dir) {
			checked[dir] = true
			if d.get(dir) != nil {
				continue
			}
			if _, err := host.Folder(dir); nofollow.Missing(err) {
				entries = append(entries, &entry{Path: vfs.StoredName(dir), Kind: folder, Before: vfs.Stamp{Exists: true, Mode: fs.ModeDir}})
			}
		}
	}
	slices.SortFunc(entries, byPath)
	return entries
}

func (d *Draft) standingOf(e *entry, found nofollow.Entry) standing {
	now, stamp := hostFile(found), vfs.StampOf(found.Info)
	if stamp == e.Before {
		return fits
	}
	same := false
	switch e.Kind {
	case removed:
		same = !stamp.Exists
	case folder:
		same = stamp.Mode.IsDir()
	case link:
		if stamp.Mode.Type() == fs.ModeSymlink {
			theirs, err := found.Readlink()
			ours, _ := os.Readlink(d.contentPath(e.name()))
			same = err == nil && theirs == ours
		}
	case file:
		ours, _ := plainFile(d.contentPath(e.name()))
		same = ours.equals(now)
	}
	if same {
		return alreadySo
	}
	base, _ := plainFile(d.basePath(e.name()))
	if stamp.Mode == e.Before.Mode && (base.sameBytes(now) || sameIndex(e.name(), base, now)) {
		return fits
	}
	return conflicts
}

// sameIndex reports whether a git index has only been refreshed.
func sameIndex(name string, was, is content) bool {
	if !journal.IsGitIndex(name) || was.info == nil || is.info == nil || is.info.Size() > maxBaseBytes {
		return false
	}
	a, _ := was.read()
	b, _ := is.read()
	return journal.IndexDigest(a) != "" && journal.IndexDigest(a) == journal.IndexDigest(b)
}

// holdsMore reports whether something would be left in a folder that is to go.
func (d *Draft) holdsMore(host *nofollow.Walker, dir string, standings map[string]standing) bool {
	names, err := host.Names(dir)
	return err != nil || slices.ContainsFunc(names, func(base string) bool {
		e := d.folders[dir][base]
		return e == nil || standings[e.name()] == conflicts
	})
}

func (d *Draft) freeName(host *nofollow.Walker, name string) string {
	free := name + besideSuffix
	for n := 2; ; n++ {
		if found, _ := host.Find(free); found.Info == nil && d.get(free) == nil {
			return free
		}
		free = name + besideSuffix + strconv.Itoa(n)
	}
}

// changeOf returns the change that puts e at path.
func (d *Draft) changeOf(e *entry, path string, before vfs.Stamp) (c vfs.Change, err error) {
	c = vfs.Change{Path: path, Before: before}
	switch e.Kind {
	case folder:
		c.Folder, c.HasPerm, c.Perm = true, e.Perm != 0, e.Perm
	case link:
		c.Link, err = os.Readlink(d.contentPath(e.name()))
	case file:
		c.Source = d.contentPath(e.name())
		info, err := os.Lstat(c.Source)
		if err != nil || info.Size() != e.Size {
			return c, fmt.Errorf("the draft's copy of %s is damaged; take what you need from %s, then run `cordon draft discard`", e.Path, d.dir)
		}
		c.HasPerm, c.Perm = true, info.Mode().Perm()
		if e.OwnTime {
			c.ModTime = info.ModTime()
		}
	}
	return c, err
}
