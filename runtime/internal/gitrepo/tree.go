package gitrepo

import (
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"

	"cordon/internal/base/hostpath"
	"cordon/runtime/internal/nofollow"
	"cordon/runtime/internal/vfs"
)

// maxTextBytes bounds git's small files: pointers, settings and lists of steps.
const maxTextBytes = 4 << 20

type kind uint8

const (
	absent kind = iota
	file
	folder
	// special is a link, a pipe or a device.
	special
)

// A tree is the host's files, or another tree with changes laid over it. Its
// paths are absolute and slash-separated, and lead through no link.
type tree struct {
	below   *tree
	changes map[string]vfs.Change
	// names holds the changed names in each folder.
	names map[string][]string
	kinds map[string]kind
	// draft is a host folder that mirrors the paths of more changes, and drafted looks into it.
	draft   string
	drafted *tree
}

func hostTree() *tree { return &tree{kinds: map[string]kind{}} }

func (t *tree) with(workspace string, changes []vfs.Change) *tree {
	above := &tree{below: t, changes: make(map[string]vfs.Change, len(changes)), names: map[string][]string{}, kinds: map[string]kind{}}
	for _, c := range changes {
		name := resolve(workspace, c.Path)
		above.changes[name] = c
		above.names[path.Dir(name)] = append(above.names[path.Dir(name)], path.Base(name))
	}
	return above
}

// draftTree lays a draft over the host's files.
func draftTree(dir string, removed []string) *tree {
	removals := make([]vfs.Change, len(removed))
	for i, name := range removed {
		removals[i].Path = name
	}
	t := hostTree().with("/", removals)
	if dir != "" {
		t = t.with("/", nil)
		t.draft, t.drafted = hostpath.Resolved(dir), hostTree()
	}
	return t
}

func (t *tree) isDrafted(name string) bool {
	return t.drafted != nil && t.drafted.kind(t.draft+name) != absent
}

// resolve takes name from dir unless it is absolute.
func resolve(dir, name string) string {
	if path.IsAbs(name) || filepath.IsAbs(name) {
		return path.Clean(name)
	}
	return path.Join(dir, name)
}

// within returns name relative to dir, which is "" for dir itself.
func within(dir, name string) (rest string, ok bool) {
	if name == dir {
		return "", true
	}
	return strings.CutPrefix(name, strings.TrimSuffix(dir, "/")+"/")
}

func isWithin(dir, name string) bool {
	_, ok := within(dir, name)
	return ok
}

func isRoot(name string) bool { return name == "/" || !strings.Contains(name, "/") }

func kindOf(c vfs.Change) kind {
	switch {
	case c.Folder:
		return folder
	case c.Link != "":
		return special
	case c.Content != nil || c.Source != "":
		return file
	}
	return absent
}

func (t *tree) kind(name string) kind {
	k, known := t.kinds[name]
	if !known {
		k = t.look(name)
		t.kinds[name] = k
	}
	return k
}

func (t *tree) look(name string) kind {
	if c, changed := t.changes[name]; changed {
		return kindOf(c)
	}
	switch {
	case isRoot(name):
		return folder
	case t.kind(path.Dir(name)) != folder:
		return absent
	case t.isDrafted(name):
		return t.drafted.kind(t.draft + name)
	case t.below != nil:
		return t.below.kind(name)
	}
	switch info, err := os.Lstat(name); {
	case err != nil:
		return absent
	case info.IsDir():
		return folder
	case info.Mode().IsRegular():
		return file
	}
	return special
}

// list returns the sorted names in a folder.
func (t *tree) list(dir string) []string {
	if t.kind(dir) != folder {
		return nil
	}
	if t.below == nil {
		entries, _ := os.ReadDir(dir)
		names := make([]string, len(entries))
		for i, e := range entries {
			names[i] = e.Name()
		}
		return names
	}
	names := slices.Concat(t.below.list(dir), t.names[dir])
	if t.isDrafted(dir) {
		names = append(names, t.drafted.list(t.draft+dir)...)
	}
	slices.Sort(names)
	return slices.DeleteFunc(slices.Compact(names), func(name string) bool { return t.kind(dir+"/"+name) == absent })
}

// content is an open file.
type content struct {
	*io.SectionReader
	// host is nil for content that is held in memory.
	host *os.File
}

func (c content) close() {
	if c.host != nil {
		c.host.Close()
	}
}

func (t *tree) open(name string) (content, error) {
	if t.kind(name) != file {
		return content{}, fs.ErrNotExist
	}
	c, changed := t.changes[name]
	switch {
	case c.Content != nil:
		return content{SectionReader: io.NewSectionReader(c.Content, 0, c.Content.Size())}, nil
	case changed:
		return openHost(c.Source)
	case t.isDrafted(name):
		return openHost(t.draft + name)
	case t.below != nil:
		return t.below.open(name)
	}
	return openHost(name)
}

func openHost(name string) (content, error) {
	dir, err := nofollow.Open(filepath.Dir(name))
	if err != nil {
		return content{}, err
	}
	defer dir.Close()
	seen, err := dir.Lstat(filepath.Base(name))
	if err != nil {
		return content{}, err
	}
	host, info, err := dir.OpenRegular(filepath.Base(name), seen)
	if err != nil {
		return content{}, err
	}
	return content{io.NewSectionReader(host, 0, info.Size()), host}, nil
}

func (t *tree) read(name string, limit int64) ([]byte, error) {
	c, err := t.open(name)
	if err != nil {
		return nil, err
	}
	defer c.close()
	if c.Size() > limit {
		return nil, fmt.Errorf("it is larger than %s", humanize.IBytes(uint64(limit)))
	}
	data := make([]byte, c.Size())
	_, err = io.ReadFull(c, data)
	return data, err
}

// line returns a small file without its last line end, or "".
func (t *tree) line(name string) string {
	data, _ := t.read(name, maxTextBytes)
	return strings.TrimRight(string(data), "\r\n")
}
