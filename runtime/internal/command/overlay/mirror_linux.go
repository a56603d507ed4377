package overlay

import (
	"bytes"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"syscall"
	"time"
)

// A mounted overlay need not see what happens to its lower layers, and a file
// watcher in it hears only of what passes through the mount. So an outside change
// is made again through the mount, and noted as none of the command's own.

// Past these, a change is not copied. The caller remounts instead.
const (
	maxMirroredPaths = 500
	maxMirroredBytes = 32 << 20
)

// settlement is one state of an entry of the upper layer.
type settlement struct {
	mark mark
	at   time.Time
}

type mark struct {
	mode        fs.FileMode
	inode       uint64
	size, mtime int64
}

func markOf(info fs.FileInfo) mark {
	switch {
	case info == nil:
		return mark{}
	case info.Mode()&fs.ModeCharDevice != 0: // whiteouts share an inode
		return mark{mode: fs.ModeCharDevice}
	case info.IsDir():
		return mark{mode: fs.ModeDir, inode: info.Sys().(*syscall.Stat_t).Ino}
	}
	return mark{info.Mode(), info.Sys().(*syscall.Stat_t).Ino, info.Size(), info.ModTime().UnixNano()}
}

func (r *Root) settle(path string, upper fs.FileInfo) {
	r.settled[path] = settlement{markOf(upper), time.Now()}
}

func (r *Root) isSettled(path string, upper fs.FileInfo) bool {
	s, ok := r.settled[path]
	return ok && s.mark == markOf(upper)
}

// IsStale reports whether the host's entry at path has changed since the command was shown it.
func (r *Root) IsStale(path string, host fs.FileInfo) bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.isStale(path, host)
}

func (r *Root) isStale(path string, host fs.FileInfo) bool {
	shown := r.started
	if s, ok := r.settled[path]; ok {
		shown = s.at
	}
	return time.Unix(host.Sys().(*syscall.Stat_t).Ctim.Unix()).After(shown)
}

// A Sight is what a command may see of one entry.
type Sight struct {
	Hidden bool
	// StandIn, if not nil, is shown in place of a file's content.
	StandIn []byte
}

// Mirror brings paths up to date with view, but for those that the command has
// changed itself. It reports whether it left some to a remount. With all, it leaves none.
func (r *Root) Mirror(view View, paths []string, sight func(Entry) Sight, all bool) (remount bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.view = view
	merged, err := os.OpenRoot(r.Merged)
	if err != nil {
		return true
	}
	defer merged.Close()
	slices.Sort(paths)
	for _, path := range paths {
		e, name := view.Find(path), r.in(".", path)
		upper, seen := lstat(r.in(r.Upper, path)), sight(e)
		_, inMirrored := r.settled[filepath.Dir(path)]
		large := len(paths) > maxMirroredPaths || e.Info != nil && e.Info.Size() > maxMirroredBytes
		switch {
		case e.Info != nil && seen.Hidden:
			_ = errors.Join(r.Hide(path), r.imitateFolders()) // for a folder that only a remount will show
			hide(merged, name)
		case upper != nil && !upper.IsDir() && !r.isSettled(path, upper):
			continue
		case large && !all && upper == nil && !inMirrored && seen.StandIn == nil && !r.Has(path):
			remount = true
			r.settled[path] = settlement{at: time.Now()}
			continue
		case e.Info == nil:
			_ = merged.RemoveAll(name)
		default:
			r.show(merged, name, e, seen.StandIn)
		}
		r.settle(path, lstat(r.in(r.Upper, path)))
	}
	return remount
}

// hide leaves a whiteout. The overlay may remember that nothing had the name, and would then make none.
func hide(merged *os.Root, name string) {
	_ = merged.Mkdir(name, 0)
	_ = merged.RemoveAll(name)
}

// show fails quietly: the command may be changing the same names.
func (r *Root) show(merged *os.Root, name string, e Entry, standIn []byte) {
	mode := e.Info.Mode()
	if now, err := merged.Lstat(name); err == nil && (now.Mode().Type() != mode.Type() || mode.Type() == fs.ModeSymlink) {
		_ = merged.RemoveAll(name)
	}
	_ = merged.MkdirAll(filepath.Dir(name), 0o755)
	switch {
	case mode.IsDir():
		_ = merged.Mkdir(name, 0o700)
		_ = merged.Chmod(name, mode&modeBits)
	case mode.Type() == fs.ModeSymlink:
		_ = merged.Symlink(readLink(r.view.Source(e)), name)
	case standIn != nil:
		overwrite(merged, name, bytes.NewReader(standIn), e.Info)
	case mode.IsRegular():
		if content, err := r.view.Open(e); err == nil {
			overwrite(merged, name, content, e.Info)
			content.Close()
		}
	}
}

// overwrite keeps the file where it can, since a watcher may hold on to it.
func overwrite(merged *os.Root, name string, content io.Reader, like fs.FileInfo) {
	const flags = os.O_WRONLY | os.O_CREATE | os.O_TRUNC | syscall.O_NONBLOCK
	file, err := merged.OpenFile(name, flags, 0o600)
	if err != nil { // it is read-only, or running
		_ = merged.Remove(name)
		if file, err = merged.OpenFile(name, flags, 0o600); err != nil {
			return
		}
	}
	_, _ = io.Copy(file, content)
	_ = file.Chmod(like.Mode().Perm())
	_ = merged.Chtimes(name, time.Time{}, like.ModTime())
	file.Close()
}
