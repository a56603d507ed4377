package nofollow

import (
	"io/fs"
	"path/filepath"
	"strings"
)

// Walker reaches many paths through no link. It keeps the folders on the way to
// the last one open, so that paths in tree order cost one step each. It does not
// notice that such a folder has moved: use one for a single pass, then close it.
type Walker struct {
	// Base is the trusted folder that relative paths start from.
	Base string

	top   string
	names []string // of open[1:]
	open  []Dir
}

// Parent returns the folder that holds the slash-separated path p, and p's name
// in it. The folder is open until the Walker is next used.
func (w *Walker) Parent(p string) (dir Dir, base string, err error) {
	top := w.Base
	if strings.HasPrefix(p, "/") || filepath.IsAbs(p) {
		top = filepath.VolumeName(p) + "/"
		p = p[len(top):]
	}
	if top != w.top || len(w.open) == 0 {
		w.Close()
		root, err := Open(top)
		if err != nil {
			return Dir{}, "", err
		}
		w.top, w.open = top, []Dir{root}
	}
	for depth := 0; ; depth++ {
		name, rest, isFolder := strings.Cut(p, "/")
		if !isFolder {
			w.leave(depth)
			return w.open[depth], name, nil
		}
		if depth == len(w.names) || w.names[depth] != name {
			w.leave(depth)
			next, err := w.open[depth].Descend(name)
			if err != nil {
				return Dir{}, "", err
			}
			w.names, w.open = append(w.names, name), append(w.open, next)
		}
		p = rest
	}
}

// Folder is Parent for the folder at p itself.
func (w *Walker) Folder(p string) (Dir, error) {
	dir, _, err := w.Parent(strings.TrimSuffix(p, "/") + "/.")
	return dir, err
}

// Entry is what a Walker found at a path. Info is nil if nothing is there.
type Entry struct {
	Info fs.FileInfo
	dir  Dir
	base string
}

// Find looks at p. The result can be read until the Walker is next used.
func (w *Walker) Find(p string) (e Entry, err error) {
	if e.dir, e.base, err = w.Parent(p); err == nil {
		e.Info, err = e.dir.Lstat(e.base)
	}
	if Missing(err) {
		return Entry{}, nil
	}
	return e, err
}

// Open opens an entry that is a regular file.
func (e Entry) Open() (fs.File, error) {
	if e.Info == nil {
		return nil, fs.ErrNotExist
	}
	file, _, err := e.dir.OpenRegular(e.base, e.Info)
	if err != nil {
		return nil, err
	}
	return file, nil
}

// Readlink reads an entry that is a link.
func (e Entry) Readlink() (string, error) { return e.dir.Readlink(e.base) }

// Names lists the folder at p.
func (w *Walker) Names(p string) ([]string, error) {
	dir, err := w.Folder(p)
	if err != nil {
		return nil, err
	}
	listing, err := dir.Open(".")
	if err != nil {
		return nil, err
	}
	defer listing.Close()
	return listing.Readdirnames(-1)
}

func (w *Walker) leave(depth int) {
	for _, dir := range w.open[depth+1:] {
		dir.Close()
	}
	w.names, w.open = w.names[:depth], w.open[:depth+1]
}

// Close closes the folders. The Walker can be used again.
func (w *Walker) Close() {
	for _, dir := range w.open {
		dir.Close()
	}
	w.names, w.open = nil, nil
}
