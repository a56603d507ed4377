// Package nofollow reaches host files one name at a time without ever following
// a link. An os.Root keeps a path inside a folder but follows links within it,
// so by itself it cannot promise that the file opened is the one whose name was
// checked.
package nofollow

import (
	"errors"
	"io/fs"
	"os"
	"strings"
	"syscall"
)

// ErrSwapped reports a name that is not the plain file or folder it was taken
// for: it is a link, a pipe or a device, or was replaced while being opened.
var ErrSwapped = errors.New("not a plain file or folder")

// Dir is an open folder. Pass the methods of its Root single names only.
type Dir struct {
	*os.Root
	// unlisted is set for a folder that may only be passed through.
	unlisted *os.File
}

// Open opens a folder by a path that the caller trusts, links and all.
func Open(path string) (Dir, error) {
	// The final "." makes a FIFO fail instead of block.
	root, err := os.OpenRoot(strings.TrimSuffix(path, "/") + "/.")
	return Dir{Root: root}, err
}

// Sub opens the folder name, which Lstat described as seen.
func (d Dir) Sub(name string, seen fs.FileInfo) (Dir, error) {
	if !seen.IsDir() {
		return Dir{}, ErrSwapped
	}
	root, err := d.OpenRoot(name + "/.")
	if errors.Is(err, fs.ErrPermission) {
		return d.subUnlisted(name, seen)
	} else if err != nil {
		return Dir{}, err
	}
	if now, err := root.Lstat("."); err != nil || !os.SameFile(seen, now) {
		root.Close()
		return Dir{}, ErrSwapped
	}
	return Dir{Root: root}, nil
}

// Descend opens the folder at a slash-separated path below d. "." opens d anew.
func (d Dir) Descend(path string) (Dir, error) {
	current := d
	for name := range strings.SplitSeq(path, "/") {
		var next Dir
		info, err := current.Lstat(name)
		if err == nil {
			next, err = current.Sub(name, info)
		}
		if current != d {
			current.Close()
		}
		if err != nil {
			return Dir{}, err
		}
		current = next
	}
	return current, nil
}

// OpenRegular opens for reading the regular file name, which Lstat described as
// seen, and describes what it opened.
func (d Dir) OpenRegular(name string, seen fs.FileInfo) (*os.File, fs.FileInfo, error) {
	if !seen.Mode().IsRegular() {
		return nil, nil, ErrSwapped
	}
	file, err := d.OpenFile(name, os.O_RDONLY|noBlocking, 0)
	if err != nil {
		return nil, nil, err
	}
	now, err := file.Stat()
	if err != nil || !now.Mode().IsRegular() || !os.SameFile(seen, now) {
		file.Close()
		return nil, nil, ErrSwapped
	}
	return file, now, nil
}

// Missing reports whether err says that nothing is at a name, or that no plain
// folder is above it.
func Missing(err error) bool {
	return errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR) || errors.Is(err, ErrSwapped)
}
