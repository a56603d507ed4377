package nofollow

import (
	"io/fs"
	"os"
	"strconv"

	"golang.org/x/sys/unix"
)

// Why a second kind of Dir? An os.Root needs the right to list its folder, which
// one of mode 0711 withholds. Such a folder is held by an O_PATH descriptor, and
// its entries are reached through /proc, which no rename can redirect. Its Root
// is a closed one, so every method that is not defined here fails.

// subUnlisted is Sub for a folder that may be passed through but not listed.
func (d Dir) subUnlisted(name string, seen fs.FileInfo) (Dir, error) {
	parent := d.unlisted
	if parent == nil {
		var err error
		if parent, err = d.Open("."); err != nil {
			return Dir{}, err
		}
		defer parent.Close()
	}
	folder, err := os.OpenFile(entryOf(parent, name), unix.O_PATH|unix.O_NOFOLLOW|unix.O_DIRECTORY, 0)
	if err != nil {
		return Dir{}, err
	}
	if now, err := folder.Stat(); err != nil || !os.SameFile(seen, now) {
		folder.Close()
		return Dir{}, ErrSwapped
	}
	closed, err := os.OpenRoot("/")
	if err != nil {
		folder.Close()
		return Dir{}, err
	}
	closed.Close()
	return Dir{Root: closed, unlisted: folder}, nil
}

func entryOf(folder *os.File, name string) string {
	return "/proc/self/fd/" + strconv.Itoa(int(folder.Fd())) + "/" + name
}

// Lstat describes the entry name.
func (d Dir) Lstat(name string) (fs.FileInfo, error) {
	if d.unlisted == nil {
		return d.Root.Lstat(name)
	}
	return os.Lstat(entryOf(d.unlisted, name))
}

// Readlink returns the target of the link name.
func (d Dir) Readlink(name string) (string, error) {
	if d.unlisted == nil {
		return d.Root.Readlink(name)
	}
	return os.Readlink(entryOf(d.unlisted, name))
}

// Open opens the entry name for reading.
func (d Dir) Open(name string) (*os.File, error) { return d.OpenFile(name, os.O_RDONLY, 0) }

// OpenFile opens the entry name.
func (d Dir) OpenFile(name string, flag int, perm fs.FileMode) (*os.File, error) {
	if d.unlisted == nil {
		return d.Root.OpenFile(name, flag, perm)
	}
	return os.OpenFile(entryOf(d.unlisted, name), flag|unix.O_NOFOLLOW, perm)
}

// OpenRoot opens the folder name. It may follow a link: see [Dir.Sub].
func (d Dir) OpenRoot(name string) (*os.Root, error) {
	if d.unlisted == nil {
		return d.Root.OpenRoot(name)
	}
	return os.OpenRoot(entryOf(d.unlisted, name))
}

// Close closes the folder.
func (d Dir) Close() error {
	if d.unlisted == nil {
		return d.Root.Close()
	}
	return d.unlisted.Close()
}
