package overlay

import (
	"bytes"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"

	"golang.org/x/sys/unix"

	"cordon/runtime/internal/vfs"
)

// maxPath leaves room below the system's limit for the journal's own names.
const maxPath = unix.PathMax - 256

// A Change is what a command left at one path. Its Path is an absolute host path.
type Change struct {
	vfs.Change
	// Replaces is the kind of what the command found there, if Existed.
	Existed  bool
	Replaces fs.FileMode
	// InOldFolder marks a path whose folder was there before the command.
	InOldFolder bool
	// Rewritten marks a file that was written again just as it was.
	Rewritten bool
	// TooDeep marks a path that is too long to be judged. Nothing below it is listed.
	TooDeep bool
}

// reader gathers the changes of one root.
type reader struct {
	*Root
	changes []Change
	// copies is a folder for the content of a command that is still running, or "".
	copies string
}

// Changes compares the upper layer with view, folders before their entries. If
// the command is still running, copies must be an empty folder: the content is
// copied there, and the same changes are not returned again.
func (r *Root) Changes(view View, copies string) ([]Change, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.view = view
	rd := &reader{Root: r, copies: copies}
	top := view.Find(r.Path)
	if err := rd.readFolder(top, false); err != nil {
		return nil, err
	}
	for path := r.Path; len(rd.changes) > 0 && view.Find(path).Info == nil; path = filepath.Dir(path) {
		rd.changes = append([]Change{{Change: vfs.Change{Path: path, Folder: true}}}, rd.changes...)
	}
	return rd.changes, nil
}

// readFolder reads one folder of the upper layer. An opaque one hides all that lies under it.
func (rd *reader) readFolder(under Entry, opaque bool) error {
	upper, err := rd.list(under.Path)
	if err != nil {
		return err
	}
	named := make(map[string]bool, len(upper))
	for _, name := range upper {
		named[filepath.Join(under.Path, name)] = true
		if err := rd.readEntry(rd.view.Child(under, name), opaque); err != nil {
			return err
		}
	}
	if !opaque {
		return nil
	}
	return rd.removeBelow(under, named)
}

func (rd *reader) list(path string) ([]string, error) {
	folder, err := rd.openUpper(path)
	if err != nil {
		return nil, err
	}
	defer folder.Close()
	return folder.Readdirnames(-1)
}

// openUpper follows no link, which a running command could swap in.
func (rd *reader) openUpper(path string) (*os.File, error) {
	top, err := unix.Open(rd.Upper, unix.O_PATH|unix.O_CLOEXEC, 0)
	if err != nil {
		return nil, err
	}
	defer unix.Close(top)
	how := unix.OpenHow{Flags: unix.O_RDONLY | unix.O_NONBLOCK | unix.O_CLOEXEC, Resolve: unix.RESOLVE_NO_SYMLINKS}
	fd, err := unix.Openat2(top, rd.in(".", path), &how)
	if err != nil {
		return nil, &fs.PathError{Op: "open", Path: path, Err: err}
	}
	return os.NewFile(uintptr(fd), path), nil
}

func (rd *reader) readEntry(old Entry, opaque bool) error {
	upper := rd.in(rd.Upper, old.Path)
	if max(len(upper), len(old.Path)) > maxPath {
		rd.changes = append(rd.changes, Change{Change: vfs.Change{Path: old.Path}, TooDeep: true})
		return nil
	}
	info := lstat(upper)
	if info == nil {
		return nil // a running command has just removed it
	}
	settled := rd.isSettled(old.Path, info)
	if rd.copies != "" {
		defer rd.settle(old.Path, info)
	}
	switch {
	case info.IsDir():
		return rd.readSubfolder(old, info, !settled && (opaque || isOpaque(upper)))
	case settled:
		return nil
	case info.Mode().Type() == fs.ModeSymlink:
		return rd.readLink(old, readLink(upper))
	case info.Mode().IsRegular():
		return rd.readFile(old, info)
	}
	return rd.remove(old) // a whiteout, or a socket or pipe, which ends with the command
}

func isOpaque(folder string) bool {
	value := make([]byte, 1)
	_, err := unix.Lgetxattr(folder, "user.overlay.opaque", value)
	return err == nil && value[0] == 'y'
}

func (rd *reader) readSubfolder(old Entry, info fs.FileInfo, opaque bool) error {
	mode := info.Mode() & modeBits
	if !old.IsDir() || old.Info.Mode()&modeBits != mode {
		rd.add(old, Change{Change: vfs.Change{Folder: true, HasPerm: true, Perm: mode}})
	}
	if mode&0o700 != 0o700 && rd.copies == "" {
		upper := rd.in(rd.Upper, old.Path)
		_ = os.Chmod(upper, mode|0o700)
		opaque = opaque || isOpaque(upper) // which could not be read before
	}
	return rd.readFolder(old, opaque)
}

func (rd *reader) readLink(old Entry, target string) error {
	if old.Info != nil && old.Info.Mode().Type() == fs.ModeSymlink && readLink(rd.view.Source(old)) == target {
		return nil
	}
	rd.add(old, Change{Change: vfs.Change{Link: target}})
	return rd.removeBelow(old, nil)
}

func (rd *reader) readFile(old Entry, info fs.FileInfo) error {
	source, err := rd.take(old.Path, info)
	if err != nil {
		return err
	}
	c := Change{Change: vfs.Change{Source: source, HasPerm: true, Perm: info.Mode().Perm(), ModTime: info.ModTime()}}
	if old.Info != nil && old.Info.Mode() == info.Mode() && old.Info.Size() == info.Size() && rd.sameContent(old, source) {
		if old.Info.ModTime().Equal(info.ModTime()) || rd.changedMeanwhile(old) {
			return nil
		}
		// touch sets both times at once, and is meant.
		stat := info.Sys().(*syscall.Stat_t)
		c.Rewritten = stat.Atim != stat.Mtim
	}
	rd.add(old, c)
	return rd.removeBelow(old, nil)
}

// take returns a file with the command's content that the journal may use up.
func (rd *reader) take(path string, info fs.FileInfo) (string, error) {
	if rd.copies != "" {
		content, err := rd.openUpper(path)
		if err != nil {
			return "", err
		}
		defer content.Close()
		copied := filepath.Join(rd.copies, strconv.Itoa(len(rd.changes))+"-"+strconv.FormatUint(info.Sys().(*syscall.Stat_t).Ino, 10))
		return copied, writeLike(copied, io.LimitReader(content, info.Size()), nil)
	}
	upper := rd.in(rd.Upper, path)
	if info.Mode()&0o600 != 0o600 {
		_ = os.Chmod(upper, info.Mode().Perm()|0o600)
	}
	// No diff would show attributes, such as an access list.
	names := make([]byte, 4096)
	size, err := unix.Llistxattr(upper, names)
	if errors.Is(err, unix.ERANGE) {
		names = make([]byte, 64<<10)
		size, _ = unix.Llistxattr(upper, names)
	}
	for name := range strings.SplitSeq(string(names[:max(size, 0)]), "\x00") {
		if name != "" {
			_ = unix.Lremovexattr(upper, name)
		}
	}
	return upper, nil
}

func (rd *reader) sameContent(old Entry, source string) bool {
	a, err := rd.view.Open(old)
	if err != nil {
		return false
	}
	defer a.Close()
	b, err := os.Open(source)
	if err != nil {
		return false
	}
	defer b.Close()
	size := min(old.Info.Size()+1, 64<<10)
	bufferA, bufferB := make([]byte, size), make([]byte, size)
	for {
		n, errA := io.ReadFull(a, bufferA)
		m, errB := io.ReadFull(b, bufferB)
		if !bytes.Equal(bufferA[:n], bufferB[:m]) {
			return false
		}
		if errA != nil || errB != nil {
			return errors.Is(errA, errB)
		}
	}
}

func (rd *reader) remove(old Entry) error {
	if old.Info == nil {
		return nil
	}
	rd.add(old, Change{})
	return rd.removeBelow(old, nil)
}

// removeBelow removes what a folder held, but for the paths to keep.
func (rd *reader) removeBelow(old Entry, keep map[string]bool) error {
	children, err := rd.view.Children(old)
	for i := 0; i < len(children) && err == nil; i++ {
		if !keep[children[i].Path] {
			err = rd.remove(children[i])
		}
	}
	return err
}

func (rd *reader) add(old Entry, c Change) {
	c.Path, c.Before, c.InOldFolder = old.Path, vfs.StampOf(old.host), old.inFolder
	if old.Info != nil {
		c.Existed, c.Replaces = true, old.Info.Mode().Type()
	}
	if rd.changedMeanwhile(old) {
		c.Before = vfs.Stamp{Exists: true, Mode: fs.ModeIrregular} // which no file has, so it is a conflict
	}
	rd.changes = append(rd.changes, c)
}

// changedMeanwhile reports whether the host's file is newer than the one that the command was shown.
func (rd *reader) changedMeanwhile(old Entry) bool {
	return old.host != nil && old.drafted == nil && !old.host.IsDir() && rd.isStale(old.Path, old.host)
}
