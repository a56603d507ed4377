package bundle

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
)

const maxLinks = 40 // on the way to one file

// Node is a file, link or folder of a repository or an archive. It is read only
// when asked for, so that one skill costs little in a large repository.
type Node struct {
	Mode fs.FileMode
	// Read returns a file's content or a link's target, or ErrTooLarge past limit.
	Read func(limit int64) ([]byte, error)
	// List returns a folder's entries by name.
	List func() (map[string]*Node, error)
}

// Find returns what is at name below root. It follows links, but none out of root.
func (root *Node) Find(name string) (*Node, error) {
	trail, ahead, links := []*Node{root}, strings.Split(name, "/"), 0
	for len(ahead) > 0 {
		part, here := ahead[0], trail[len(trail)-1]
		ahead = ahead[1:]
		switch {
		case part == "" || part == ".":
			continue
		case !here.Mode.IsDir():
			return nil, fs.ErrNotExist
		case part == ".." && len(trail) == 1:
			return nil, errOutside
		case part == "..":
			trail = trail[:len(trail)-1]
			continue
		}
		entries, err := here.List()
		if err != nil {
			return nil, err
		}
		next := entries[part]
		if next == nil || Ignored(part) {
			return nil, fs.ErrNotExist
		}
		if next.Mode&fs.ModeSymlink == 0 {
			trail = append(trail, next)
			continue
		}
		links++
		target, err := next.Read(maxPathSize)
		switch {
		case err != nil || links > maxLinks:
			return nil, errors.New("its target is too long, or a loop")
		case path.IsAbs(string(target)):
			return nil, errOutside
		}
		ahead = append(strings.Split(string(target), "/"), ahead...)
	}
	return trail[len(trail)-1], nil
}

var errOutside = errors.New("it leads out of the repository")

// Collect reads the skill at name below root: a folder, or a command's markdown
// file. A link becomes a copy of what it leads to.
func (root *Node) Collect(name string) (Bundle, error) {
	node, err := root.Find(name)
	if errors.Is(err, fs.ErrNotExist) || err == nil && !node.Mode.IsDir() && !IsCommand(name) {
		return Bundle{}, fmt.Errorf("it has no folder %q", name)
	} else if err != nil {
		return Bundle{}, fmt.Errorf("%q: %w", name, err)
	}
	b := NewBuilder()
	if node.Mode.IsDir() {
		err = b.addFolder(root, node, name, "")
	} else {
		err = b.addNode(DocFile, node)
	}
	return b.Bundle(), err
}

// addFolder adds folder, which lies at top/dir below root. The limit on links
// ends a link to a folder above itself.
func (b *Builder) addFolder(root, folder *Node, top, dir string) error {
	entries, err := folder.List()
	if err != nil {
		return err
	}
	for _, base := range slices.Sorted(maps.Keys(entries)) {
		name, node := strings.TrimPrefix(dir+"/"+base, "/"), entries[base]
		if Ignored(base) || folder.isBuildInput(name) {
			continue
		}
		if node.Mode&fs.ModeSymlink != 0 {
			if node, err = root.Find(top + "/" + name); err != nil {
				return fmt.Errorf("%.80q is a link that cannot be followed: %w", name, err)
			}
		}
		if err := b.addNode(name, node); err != nil {
			return err
		}
		if node.Mode.IsDir() {
			if err := b.addFolder(root, node, top, name); err != nil {
				return err
			}
		}
	}
	return nil
}

func (b *Builder) addNode(name string, node *Node) error {
	if !node.Mode.IsRegular() {
		return b.Add(name, node.Mode, 0, nil)
	}
	data, err := node.Read(MaxSize - b.size)
	if err != nil {
		return err
	}
	return b.Add(name, node.Mode, int64(len(data)), strings.NewReader(string(data)))
}

// Tree returns what was added, links included.
func (b *Builder) Tree() *Node {
	folders := map[string]map[string]*Node{".": {}}
	folderAt := func(dir string) *Node {
		return &Node{Mode: fs.ModeDir, List: func() (map[string]*Node, error) { return folders[dir], nil }}
	}
	place := func(name string, mode fs.FileMode, data []byte) {
		node := &Node{Mode: mode, Read: func(limit int64) ([]byte, error) {
			if int64(len(data)) > limit {
				return nil, ErrTooLarge
			}
			return data, nil
		}}
		for ; name != "."; name, node = path.Dir(name), folderAt(path.Dir(name)) {
			if folders[path.Dir(name)] == nil {
				folders[path.Dir(name)] = map[string]*Node{}
			}
			folders[path.Dir(name)][path.Base(name)] = node
		}
	}
	for name, data := range b.files {
		place(name, b.modes[name], data)
	}
	return folderAt(".")
}

// OnDisk returns the folder dir as a tree.
func OnDisk(dir string) *Node { return diskNode(dir, fs.ModeDir) }

func diskNode(name string, mode fs.FileMode) *Node {
	read := func(limit int64) ([]byte, error) {
		if mode&fs.ModeSymlink != 0 {
			target, err := os.Readlink(name)
			return []byte(filepath.ToSlash(target)), err
		}
		if info, err := os.Stat(name); err == nil && info.Size() > limit {
			return nil, ErrTooLarge
		}
		return os.ReadFile(name)
	}
	list := func() (map[string]*Node, error) {
		entries, err := os.ReadDir(name)
		nodes := map[string]*Node{}
		for _, entry := range entries {
			info, err := entry.Info()
			if err != nil {
				return nil, err
			}
			nodes[entry.Name()] = diskNode(filepath.Join(name, entry.Name()), info.Mode())
		}
		return nodes, err
	}
	return &Node{Mode: mode, Read: read, List: list}
}
