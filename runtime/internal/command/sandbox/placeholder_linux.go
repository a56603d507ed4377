package sandbox

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"golang.org/x/sys/unix"

	"cordon/runtime/rights"
)

// placeholderMode marks a folder as a placeholder, so that any Cordon can share
// it, and remove one that a killed Cordon left.
const placeholderMode = fs.ModeDir | fs.ModeSticky | 0o700

func isPlaceholder(info fs.FileInfo) bool { return info.Mode()&^fs.ModeSetgid == placeholderMode }

// isVacantPlaceholder also looks inside, since a command can imitate the mode.
func isVacantPlaceholder(path string, info fs.FileInfo) bool {
	if !isPlaceholder(info) {
		return false
	}
	entries, err := os.ReadDir(path)
	return err == nil && !slices.ContainsFunc(entries, func(entry fs.DirEntry) bool {
		inner, err := entry.Info()
		return err == nil && !isVacantPlaceholder(filepath.Join(path, entry.Name()), inner)
	})
}

// placeholder is an empty folder made on the host because only a name that
// exists can be mounted on. It is a folder even in place of a file, since git
// and most other tools pass over an empty one.
//
// Removing it would unmount it in every sandbox, so each command that relies on
// it holds a shared lock, and the last one removes it.
type placeholder struct {
	path string
	// parent is open so that no link can redirect the removal.
	parent, folder *os.File
}

// holdPlaces makes the protected names that a command could otherwise create,
// and the granted folders that it could otherwise not. It returns what it holds
// even with an error.
func holdPlaces(ctx context.Context, files *rights.Rights) (held []*placeholder, err error) {
	var places []string
	for _, root := range absolute(files, files.Roots(rights.Write)) {
		if files.Covers(rights.Write, root) {
			places = append(places, root)
		}
	}
	for _, place := range files.ProtectedPlaces() {
		if files.Covers(rights.Write, filepath.Dir(place)) {
			places = append(places, place)
		}
	}
	for _, place := range places {
		path := ""
		for name := range strings.SplitSeq(place[1:], "/") {
			path += "/" + name
			if slices.ContainsFunc(held, func(p *placeholder) bool { return p.path == path }) {
				continue
			}
			p, descend, err := holdPlace(ctx, path)
			if err != nil {
				return held, fmt.Errorf("cannot confine the command: %s: %w", path, err)
			}
			if p != nil {
				held = append(held, p)
			}
			if !descend {
				break
			}
		}
	}
	return held, nil
}

// holdPlace returns the placeholder at path, or nil if something else is there.
// It also reports whether path is a folder.
func holdPlace(ctx context.Context, path string) (_ *placeholder, folder bool, err error) {
	for ; ctx.Err() == nil; time.Sleep(time.Millisecond) {
		info, err := os.Lstat(path)
		if err == nil && !isPlaceholder(info) {
			return nil, info.IsDir(), nil
		}
		p := &placeholder{path: path}
		switch err := p.lock(); {
		case err == nil:
			return p, true, nil
		case errors.Is(err, unix.EROFS), errors.Is(err, fs.ErrPermission) && !ownedByUser(filepath.Dir(path)):
			return nil, false, nil // nor can the command make it
		case !errors.Is(err, errBeingRemoved):
			return nil, false, err
		}
	}
	return nil, false, ctx.Err()
}

// ownedByUser reports whether a command could change the mode of path.
func ownedByUser(path string) bool {
	var stat unix.Stat_t
	return unix.Lstat(path, &stat) != nil || int(stat.Uid) == os.Geteuid()
}

var errBeingRemoved = errors.New("the placeholder is being removed")

func (p *placeholder) lock() (err error) {
	if p.parent, err = openExactly(filepath.Dir(p.path)); err != nil {
		return err
	}
	defer func() {
		if err != nil {
			p.close()
		}
	}()
	parent, name := int(p.parent.Fd()), filepath.Base(p.path)
	if err := unix.Mkdirat(parent, name, unix.S_ISVTX|0o700); err != nil && err != unix.EEXIST {
		return err
	}
	fd, err := unix.Openat(parent, name, unix.O_RDONLY|unix.O_DIRECTORY|unix.O_NOFOLLOW|unix.O_CLOEXEC, 0)
	if err == nil {
		p.folder = os.NewFile(uintptr(fd), p.path)
		err = unix.Flock(fd, unix.LOCK_SH|unix.LOCK_NB)
	}
	if errors.Is(err, unix.ENOENT) || errors.Is(err, unix.EWOULDBLOCK) || err == nil && !p.inPlace() {
		return errBeingRemoved
	}
	return err
}

// inPlace reports whether the open folder still has its name.
func (p *placeholder) inPlace() bool {
	opened, err := p.folder.Stat()
	named, missing := os.Lstat(p.path)
	return err == nil && missing == nil && os.SameFile(opened, named)
}

// release removes the folder if no other command needs it. If it has been
// filled meanwhile, it becomes an ordinary folder.
func (p *placeholder) release() {
	defer p.close()
	if unix.Flock(int(p.folder.Fd()), unix.LOCK_EX|unix.LOCK_NB) != nil || !p.inPlace() {
		return
	}
	if unix.Unlinkat(int(p.parent.Fd()), filepath.Base(p.path), unix.AT_REMOVEDIR) != nil {
		if info, err := p.parent.Stat(); err == nil {
			_ = p.folder.Chmod(info.Mode().Perm()&0o755 | 0o700)
		}
	}
}

func (p *placeholder) close() {
	p.parent.Close()
	if p.folder != nil {
		p.folder.Close()
	}
}
